/* Files of data that a program has mapped. No call shows their bytes, so we count the pages that
 * it has touched, just before each mapping goes. */
#ifndef TRACER_OPERATIONS_MAPPED_H
#define TRACER_OPERATIONS_MAPPED_H

#include "base/vector.h"
#include "tracer/operations/pending.h"
#include "tracer/operations/state.h"

struct mapped_file {
    struct code_range range; /* as far as the file reaches, or is likely to */
    uint64_t present_before; /* in bytes, when we came */
    bool is_written;         /* shared and writable */
    struct operation *operation;
};

struct mapped_files VECTOR_OF(struct mapped_file);

/* These two add to a list of them. The first is for the exit of an mmap. */
void mapped_add(struct operations *operations, struct tracee *tracee, struct mapped_files *list);
void mapped_add_existing(struct operations *operations, const struct tracee *tracee,
                         struct mapped_files *list);

/* For the child of a fork, which starts with none of their pages. */
void mapped_inherit(const struct mapped_files *parents, struct mapped_files *list);
/* At the exit of an mremap. */
void mapped_move(const struct tracee *tracee, struct mapped_files *list);
/* Leaves a gap for those in the range, whose pages go before they can be counted. */
void mapped_lose(struct operations *operations, const struct mapped_files *list,
                 struct code_range range);

/* Reports and forgets what lies in the range. */
void mapped_end(struct operations *operations, const struct tracee *tracee,
                struct mapped_files *list, struct code_range range);
void mapped_free(struct mapped_files *list);

#endif
