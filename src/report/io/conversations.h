/* Finds the socket that each call deals with, its role and its peer's row, and follows its turns.
 */
#ifndef REPORT_IO_CONVERSATIONS_H
#define REPORT_IO_CONVERSATIONS_H

#include "report/common/owners.h"
#include "report/io/roles.h"
#include "report/io/turns.h"

struct conversations {
    struct owners owners;
    struct keyed_table peers;
    struct roles roles;
    struct keyed_table loops;  /* of times */
    struct conversation *open; /* the oldest first */
    size_t histogram_bytes;
    struct buffer name;
};

void conversations_init(struct conversations *all, enum grouping grouping);
void conversations_free(struct conversations *all);
void conversations_observe(struct conversations *all, const struct observation *observation);

#endif
