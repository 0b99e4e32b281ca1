/* Puts the rows of a keyed table in the order of reading: the heaviest owner's first, and each
 * owner's by weight. Ties keep the order of first appearance. */
#ifndef REPORT_COMMON_RANKING_H
#define REPORT_COMMON_RANKING_H

#include "report/common/owners.h"

struct ranked {
    struct keyed_row *row;
    uint64_t weight;
    uint64_t owner_weight;
};

/* The rows of one owner. */
struct ranking {
    uint32_t owner;
    struct ranked *items;
    size_t count;
};

/* Visits each owner that has rows. "Other" is among those of owner 0. */
void ranking_visit(const struct keyed_table *table, uint64_t (*weigh)(struct keyed_row *row),
                   void (*visit)(void *context, struct ranking ranking), void *context);

/* After the weights have been changed. */
void ranking_sort(struct ranking ranking);

/* How many of a list's rows to show. On a terminal a long list is cut, unless --rows is given. */
size_t ranking_shown(const struct report_options *options, size_t count);
/* Labels the row that sums those that are not shown. */
void ranking_name_rest(struct cell *cell, size_t count);

#endif
