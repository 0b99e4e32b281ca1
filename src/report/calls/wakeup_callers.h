/* What threads do after they wake. A wait's own stack shows only the event loop, so the code that a
 * wake-up is for is told by the calls between it and the next. */
#ifndef REPORT_CALLS_WAKEUP_CALLERS_H
#define REPORT_CALLS_WAKEUP_CALLERS_H

#include "report/common/callers.h"

enum { WORK_COLUMNS = 3 };

/* After one kind of wake-up. Zeroed, it is empty and ready. */
struct work {
    struct caller_vote waiter;
    struct buffer deeds;
};

/* Which work each thread is at. Zeroed, it is empty and ready. */
struct workers {
    struct worker *by_task;
    uint64_t wakeups;
};

void work_free(struct work *work);
void workers_free(struct workers *workers);

/* The work must stay where it is. */
void workers_wake(struct workers *workers, const struct observation *wait, struct work *work);
/* For a call that was no wake-up. */
void workers_add_call(struct workers *workers, const struct observation *call);
void workers_forget(struct workers *workers, const struct task *task);

void work_set_columns(struct column columns[WORK_COLUMNS]);
void work_set_cells(const struct work *work, enum stack_level stacks,
                    struct cell cells[WORK_COLUMNS]);

#endif
