/* The threads, processes or commands that --by sets apart, numbered so that a row of a keyed table
 * can belong to one. Number 0 stands for all the rest, which is everything without --by. */
#ifndef REPORT_COMMON_OWNERS_H
#define REPORT_COMMON_OWNERS_H

#include "report/common/actor.h"
#include "report/common/keyed_table.h"

enum { OWNERS_MAX = 4096 };

/* Zeroed but for the grouping, it is empty and ready. */
struct owners {
    enum grouping grouping;
    struct keyed_table named; /* of struct actor */
    bool overflowed;
};

void owners_free(struct owners *owners);

uint32_t owners_find_named(struct owners *owners, const struct task *task);

static inline uint32_t owners_find(struct owners *owners, const struct task *task)
{
    return owners->grouping == GROUP_NONE ? 0 : owners_find_named(owners, task);
}

/* The tag of an owner's row, with whatever else sets that row apart. */
static inline uint64_t owners_tag(uint32_t owner, uint32_t detail)
{
    return (uint64_t)owner << 32 | detail;
}

static inline uint32_t owners_of_row(const struct keyed_row *row)
{
    return (uint32_t)(row->tag >> 32);
}

/* Null without --by. */
const char *owners_title(const struct owners *owners, uint32_t owner, struct buffer *room);
void owners_name_row(const struct owners *owners, uint32_t owner, struct cell cells[3]);
/* Says so, if some have been merged for being too many. */
void owners_add_note(const struct owners *owners, struct sheet *sheet);

#endif
