/* Where an io_uring has its queues in the tracee's memory. */
#ifndef TRACER_OPERATIONS_URING_LAYOUT_H
#define TRACER_OPERATIONS_URING_LAYOUT_H

#include "tracer/core/tracee.h"

#include <linux/io_uring.h>

/* Older headers lack these. */
enum {
    SETUP_NO_MMAP = 1 << 14,
    SETUP_REGISTERED_FD_ONLY = 1 << 15,
    SETUP_NO_SQARRAY = 1 << 16,
    SETUP_CQE_MIXED = 1 << 18,
    SETUP_SQE_MIXED = 1 << 19,
};

struct uring_layout {
    struct io_uring_params params;
    uint64_t submissions; /* these two rings are mostly one mapping */
    uint64_t completions;
    uint64_t entries;
};

/* Finds the ring's mappings, by the inode of its descriptor. If its `params` are zero, because it
 * was set up before we came, it works those out too. */
bool uring_layout_find(const struct tracee *tracee, int fd, uint64_t inode,
                       struct uring_layout *layout);

#endif
