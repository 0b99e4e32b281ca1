/* The snapshot source: what each thread of some processes and their descendants is waiting for.
 * It only reads /proc and memory, because attaching can dissolve the very hang in question.
 * Stacks may need more: see snapshot/stack.h. */
#ifndef SOURCE_SNAPSHOT_SNAPSHOT_H
#define SOURCE_SNAPSHOT_SNAPSHOT_H

#include "base/buffer.h"
#include "base/diagnostic.h"

#include <sys/types.h>

struct snapshot_options {
    const pid_t *pids;
    size_t pid_count;
    uint32_t string_limit;
    uint32_t wants; /* enum want: only stacks and lines are a choice */
    size_t frame_limit;
};

/* Adds a whole stream of events to the buffer. */
bool snapshot_take(const struct snapshot_options *options, struct buffer *events,
                   struct error *error);

#endif
