#include "report/calls/wakeup_callers.h"

#include "table/stack_text.h"

#include <inttypes.h>

enum { MOST_CALL_SITES = 64, SHOWN_CALL_SITES = 3, RARE_SHARE = 5 };
enum { CALLER, WAITER, WORDS };

/* One function's calls of one kind. */
struct call_site {
    const struct frame *caller;
    const struct call_row *row;
    uint64_t wakeups; /* after which it made any */
    uint64_t last_wakeup;
    bool is_routine;
};

struct worker {
    uint64_t task;
    uint64_t wakeup;
    const struct frame *waiter;
    struct wakeup_callers *callers;
    UT_hash_handle hh;
};

void wakeup_callers_free(struct wakeup_callers *callers)
{
    vector_free(&callers->call_sites);
}

void workers_free(struct workers *workers)
{
    HASH_RELEASE(workers->by_task, free);
}

static struct worker *find_worker(const struct workers *workers, const struct task *task)
{
    struct worker *worker;

    HASH_FIND(hh, workers->by_task, &task->serial, sizeof task->serial, worker);
    return worker;
}

void workers_wake(struct workers *workers, const struct observation *wait,
                  struct wakeup_callers *callers)
{
    struct worker *worker = find_worker(workers, wait->task);

    if (!worker) {
        worker = memory_zeroed(1, sizeof *worker);
        worker->task = wait->task->serial;
        HASH_ADD(hh, workers->by_task, task, sizeof worker->task, worker);
    }
    worker->wakeup = ++workers->wakeups;
    worker->waiter = stack_caller(wait->stack);
    worker->callers = callers;
    caller_vote_add(&callers->waiter, worker->waiter, 1);
}

void workers_forget(struct workers *workers, const struct task *task)
{
    struct worker *worker = find_worker(workers, task);

    if (worker) {
        HASH_DEL(workers->by_task, worker);
        free(worker);
    }
}

static bool is_same_function(const struct frame *one, const struct frame *other)
{
    return one == other ||
           (one && other && *one->symbol && strcmp(one->symbol, other->symbol) == 0);
}

void workers_add_call(struct workers *workers, const struct observation *call)
{
    const struct worker *worker = find_worker(workers, call->task);
    const struct frame *caller = stack_caller(call->stack);

    if (!worker || !caller || !call->row || call->row->traits & NEVER_RETURNS)
        return;
    struct call_site *call_sites = worker->callers->call_sites.items;
    size_t count = worker->callers->call_sites.count;

    for (size_t i = 0; i < count; i++) {
        if (call_sites[i].row == call->row && is_same_function(call_sites[i].caller, caller)) {
            call_sites[i].wakeups += call_sites[i].last_wakeup != worker->wakeup;
            call_sites[i].last_wakeup = worker->wakeup;
            return;
        }
    }
    struct call_site call_site = {caller, call->row, 1, worker->wakeup,
                                  is_same_function(caller, worker->waiter) ||
                                      caller->flags & FRAME_WRAPPER ||
                                      call->row->classes & (CLASS_POLL | CLASS_CLOCK)};

    if (count < MOST_CALL_SITES)
        vector_add(&worker->callers->call_sites, call_site);
}

void wakeup_callers_set_columns(struct column columns[WAKEUP_CALLER_COLUMNS])
{
    columns[CALLER] = (struct column){"caller", NULL, CELL_TEXT, 0};
    columns[WAITER] = (struct column){"waiter", NULL, CELL_TEXT, 0};
    columns[WORDS] = (struct column){"work", "work", CELL_REMARK, 0};
}

/* What the loop does for itself, such as reading the clock, counts for little. */
static uint64_t interest_of(const struct call_site *call_site)
{
    enum { ROUTINE_DISCOUNT = 4 };

    return call_site->wakeups * (call_site->is_routine ? 1 : ROUTINE_DISCOUNT);
}

/* The next after `previous`, which is null at first, by interest and then by order. */
static const struct call_site *next_call_site(const struct wakeup_callers *callers,
                                              const struct call_site *previous)
{
    const struct call_site *best = NULL;

    FOR_EACH (each, &callers->call_sites) {
        uint64_t interest = interest_of(each);
        bool follows = !previous || interest < interest_of(previous) ||
                       (interest == interest_of(previous) && each > previous);

        if (follows && (!best || interest > interest_of(best)))
            best = each;
    }
    return best;
}

static void set_label(struct cell *cell, const struct frame *frame, bool with_line)
{
    cell_set_text(cell, "");
    frame_add_caller(frame, with_line, cell->data);
}

void wakeup_callers_set_cells(const struct wakeup_callers *callers, enum stack_level stacks,
                              struct cell cells[WAKEUP_CALLER_COLUMNS])
{
    const struct call_site *call_site = next_call_site(callers, NULL);
    bool with_line = stacks == STACKS_LINES;

    if (!callers->waiter.frame)
        return;
    set_label(&cells[CALLER], call_site ? call_site->caller : callers->waiter.frame, with_line);
    set_label(&cells[WAITER], callers->waiter.frame, with_line);
    cell_set_text(&cells[WORDS], "Waits in ");
    struct buffer *words = cells[WORDS].data;

    frame_add_caller(callers->waiter.frame, with_line, words);
    if (!call_site)
        buffer_add_text(words, ", and makes no call between wake-ups");
    uint64_t least = call_site ? call_site->wakeups / RARE_SHARE : 0;

    for (int i = 0; call_site && call_site->wakeups > least && i < SHOWN_CALL_SITES;
         i++, call_site = next_call_site(callers, call_site)) {
        buffer_add_format(words, "%s %s in ", i ? "," : "; then", call_site->row->name);
        frame_add_caller(call_site->caller, with_line, words);
        buffer_add_format(words, " (%" PRIu64 ")", call_site->wakeups);
    }
    buffer_add_char(words, '.');
}
