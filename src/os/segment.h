/* System V shared memory, which a tracee can map without ever holding a descriptor. A segment is
 * marked for removal at once, so it goes when the last process unmaps it, however we end. */
#ifndef OS_SEGMENT_H
#define OS_SEGMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct segment {
    int id;
    void *memory; /* our own, writable view */
    size_t size;
};

bool segment_create(struct segment *segment, size_t size, mode_t mode);
void segment_release(struct segment *segment);

/* Whether the task may map it, and its id means this segment to that task. */
bool segment_offer(const struct segment *segment, pid_t tid);

/* Gives the whole pages in the range back to the system. They read as zeros afterwards. */
void segment_discard(void *start, size_t size);

#endif
