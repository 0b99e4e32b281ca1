/* The operations of one io_uring. We read its queues at the calls that use it, and never map them,
 * since that would keep the ring alive after the program has closed it. */
#ifndef TRACER_OPERATIONS_URING_H
#define TRACER_OPERATIONS_URING_H

#include "tracer/operations/pending.h"
#include "tracer/operations/uring_layout.h"

struct uring {
    uint64_t inode;
    int fd; /* as it was last used; -1 if it has none */
    struct uring_layout layout;
    bool is_mapped;
    uint32_t submitted; /* these two count as the ring's tails do */
    uint32_t completed;
    struct pending pending;
    uint64_t renames;          /* the trace's count, when `fixed_files` was read */
    bool opens_directly;       /* an operation has put a file among the registered ones */
    struct buffer fixed_files; /* its fdinfo; empty if they may have changed */
};

/* Returns false if its operations cannot be followed. */
bool uring_locate(const struct tracee *tracee, struct uring *ring);
/* At the entry of io_uring_enter. */
void uring_submit(struct trace *trace, struct tracee *tracee, struct uring *ring, uint32_t most);
void uring_harvest(struct trace *trace, const struct tracee *tracee, struct uring *ring);
void uring_free(struct uring *ring);

#endif
