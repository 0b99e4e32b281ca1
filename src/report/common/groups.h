/* Tallies for each thread, process or command, as --by asks. Memory is bounded by the tasks that
 * are alive: when those that have ended hold too much, the ones with the fewest calls are merged.
 */
#ifndef REPORT_COMMON_GROUPS_H
#define REPORT_COMMON_GROUPS_H

#include "report/common/actor.h"
#include "report/common/tally.h"

enum { GROUPS_ENDED_BUDGET = 4 << 20, GROUPS_MAX_COMMANDS = 1024 };

struct group {
    struct actor actor; /* under its latest name */
    uint64_t order;     /* of first appearance */
    struct tallies tallies;
    uint64_t calls;    /* as of the last sorting */
    size_t ended_size; /* the memory that it holds, or 0 while it is alive */
    UT_hash_handle hh;
};

/* Zeroed but for the grouping, it is empty and ready. */
struct groups {
    enum grouping grouping;
    struct group *named;
    struct group *recent;
    struct group rest; /* the calls that are in no named group: all of them for GROUP_NONE */
    uint64_t made;
    size_t ended_size;
};

void groups_free(struct groups *groups);

/* Where the task's calls go, until the next event. */
struct tallies *groups_find(struct groups *groups, const struct task *task);
/* Takes the events that are not calls. */
void groups_observe(struct groups *groups, const struct observation *observation);

/* Puts the list of named groups in order, most calls first. */
void groups_sort(struct groups *groups);

#endif
