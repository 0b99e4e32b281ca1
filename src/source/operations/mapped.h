/* Files of data that a program has mapped. No call shows their bytes, so we count the pages that
 * it has touched, just before each mapping goes. */
#ifndef SOURCE_OPERATIONS_MAPPED_H
#define SOURCE_OPERATIONS_MAPPED_H

#include "source/operations/pending.h"

struct mapped_file {
    struct address_range range; /* as far as the file reaches, or is likely to */
    uint64_t present_before;    /* in bytes, when we came */
    struct operation *operation;
};

/* These two add to a list of them. The first is for the exit of an mmap. */
void mapped_add(struct trace *trace, struct tracee *tracee, struct buffer *list);
void mapped_add_existing(struct trace *trace, const struct tracee *tracee, struct buffer *list);

/* Reports and forgets what lies in the range. */
void mapped_end(struct trace *trace, const struct tracee *tracee, struct buffer *list,
                struct address_range range);
void mapped_free(struct buffer *list);

#endif
