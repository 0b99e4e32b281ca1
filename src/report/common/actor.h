/* Whose figures a row holds, as --by asks, for the reports that name a thread, process or command
 * in each row of one table. Those that give each a table of its own use owners.h. */
#ifndef REPORT_COMMON_ACTOR_H
#define REPORT_COMMON_ACTOR_H

#include "report/common/reports.h"
#include "table/table.h"

struct actor {
    uint64_t key; /* the same for tasks that belong together; it leaves the top 16 bits free */
    int32_t tid;  /* each id is 0 where it does not apply */
    int32_t pid;
    char name[EVENT_NAME_SIZE];
};

enum { ACTOR_KEY_BITS = 48 };

struct actor actor_of(const struct task *task, enum grouping grouping);

/* Fills three cells in a row: the name, the pid and the tid. */
void actor_set_cells(const struct actor *actor, struct cell *cells);

/* Their columns, for each grouping. Text shows only those that tell rows apart. */
void actor_set_columns(enum grouping grouping, struct column *columns);

#endif
