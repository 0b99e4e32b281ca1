/* What threads do after they wake. A wait's own stack shows only the event loop, so the code that a
 * wake-up is for is told by the calls between it and the next. */
#ifndef REPORT_CALLS_WAKEUP_CALLERS_H
#define REPORT_CALLS_WAKEUP_CALLERS_H

#include "base/vector.h"
#include "report/common/callers.h"

enum { WAKEUP_CALLER_COLUMNS = 3 };

/* After one kind of wake-up. Zeroed, it is empty and ready. */
struct wakeup_callers {
    struct caller_vote waiter;
    VECTOR(struct call_site) call_sites;
};

/* The latest wake-up of each thread. Zeroed, it is empty and ready. */
struct workers {
    struct worker *by_task;
    uint64_t wakeups;
};

void wakeup_callers_free(struct wakeup_callers *callers);
void workers_free(struct workers *workers);

/* `callers` is kept by address, and so must not move. */
void workers_wake(struct workers *workers, const struct observation *wait,
                  struct wakeup_callers *callers);
/* For a call that was no wake-up. */
void workers_add_call(struct workers *workers, const struct observation *call);
void workers_forget(struct workers *workers, const struct task *task);

void wakeup_callers_set_columns(struct column columns[WAKEUP_CALLER_COLUMNS]);
void wakeup_callers_set_cells(const struct wakeup_callers *callers, enum stack_level stacks,
                              struct cell cells[WAKEUP_CALLER_COLUMNS]);

#endif
