/* What --by means: the thread, process or command whose figures a row holds, and how it is named.
 * owners.h numbers actors for keyed tables, and groups.h keeps tallies of calls for each. */
#ifndef REPORT_COMMON_ACTOR_H
#define REPORT_COMMON_ACTOR_H

#include "report/common/input.h"
#include "table/table.h"

struct actor {
    uint64_t key; /* the same for tasks that belong together; it leaves the top 16 bits free */
    int32_t tid;  /* each id is 0 where it does not apply */
    int32_t pid;
    char name[EVENT_NAME_SIZE];
    char title[EVENT_TITLE_SIZE]; /* only of a process, and only if it has set one */
};

enum { ACTOR_KEY_BITS = 48 };

struct actor actor_of(const struct task *task, enum grouping grouping);
/* Likewise, but only its key. */
uint64_t actor_key(const struct task *task, enum grouping grouping);

/* For a table of its own. A null actor stands for all that have none. Null without --by. */
const char *actor_title(const struct actor *actor, enum grouping grouping, struct buffer *room);
/* "threads", "processes" or "commands". */
const char *actor_plural(enum grouping grouping);

/* Three columns for JSON, where each actor has a table of its own in text. */
#define OWNER_COLUMNS                                           \
    {"tid", NULL, CELL_COUNT, 0}, {"pid", NULL, CELL_COUNT, 0}, \
    {                                                           \
        "command", NULL, CELL_TEXT, 0                           \
    }
void actor_set_owner_cells(const struct actor *actor, struct cell cells[3]);

/* Where all share one table: fills three cells in a row, the name, the pid and the tid. */
void actor_set_cells(const struct actor *actor, struct cell *cells);

/* Their columns, for each grouping. Text shows only those that tell rows apart. */
void actor_set_columns(enum grouping grouping, struct column *columns);

#endif
