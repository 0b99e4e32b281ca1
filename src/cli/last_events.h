/* --keep-last: holds the last events, and writes them as the recording when asked. */
#ifndef CLI_LAST_EVENTS_H
#define CLI_LAST_EVENTS_H

#include "cli/destination.h"
#include "sctrace/event.h"

struct last_events;

/* The destination has begun, and must outlive this. */
struct last_events *last_events_create(struct destination *destination, uint64_t size);
void last_events_add(struct last_events *last, const struct event *event);

/* Replaces the file in one step, so that a reader or a full disk never finds it half written. A
 * failure gets a notice, and the run goes on. */
void last_events_save(struct last_events *last);
/* The same for the last time, after which a failure is the destination's. Frees it. */
void last_events_close(struct last_events *last);

#endif
