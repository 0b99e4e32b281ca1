/* Writes events in the format of sctrace/recording.h. */
#ifndef OUTPUT_RECORDER_H
#define OUTPUT_RECORDER_H

#include "base/writer.h"
#include "sctrace/event.h"

struct recorder;

struct recorder *recorder_create(struct writer *out);
void recorder_add(struct recorder *recorder, const struct event *event);
/* Hands all that was added so far to the writer. */
void recorder_flush(struct recorder *recorder);
void recorder_free(struct recorder *recorder);

#endif
