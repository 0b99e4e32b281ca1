/* One lock at length: who waited, who released it, and how long the waits were. */
#ifndef REPORT_LOCKS_LOCK_DETAIL_H
#define REPORT_LOCKS_LOCK_DETAIL_H

#include "report/common/keyed_table.h"
#include "report/locks/lock_queue.h"

/* For people. `owner` is the title that --by gives, or null. */
void lock_detail_add_text(struct sheet *sheet, struct keyed_row *row, const char *owner,
                          bool with_stacks);

/* For programs: one table has the callers of all locks. */
struct table *lock_detail_add_table(struct sheet *sheet);
void lock_detail_add_rows(struct table *table, struct keyed_row *row, size_t index,
                          bool with_stacks);

/* The function with the largest share; null in JSON if none is known. */
void lock_detail_set_chief(struct cell *cell, struct lock *lock, enum lock_role role);

#endif
