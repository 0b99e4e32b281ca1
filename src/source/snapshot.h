/* The snapshot source: what each thread of some processes and their descendants is waiting for.
 * It only reads /proc and memory, because attaching can dissolve the very hang in question. */
#ifndef SOURCE_SNAPSHOT_H
#define SOURCE_SNAPSHOT_H

#include "base/buffer.h"
#include "base/diagnostic.h"

#include <sys/types.h>

/* Adds a whole stream of events to the buffer. */
bool snapshot_take(const pid_t *pids, size_t count, uint32_t string_limit, struct buffer *events,
                   struct error *error);

#endif
