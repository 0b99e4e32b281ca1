/* The first event of a merged stream, which promises only what all of its recordings hold. */
#ifndef SOURCE_REPLAY_MERGE_START_H
#define SOURCE_REPLAY_MERGE_START_H

#include "base/buffer.h"
#include "base/diagnostic.h"
#include "sctrace/event.h"

/* Adds the event. Returns false if figures from these recordings cannot be put together. */
bool merge_start(const struct event_start *const *starts, const char *const *paths, size_t count,
                 struct buffer *event, struct error *error);

#endif
