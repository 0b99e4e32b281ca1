#include "report/calls/wakeup_callers.h"

#include "table/stack_text.h"

#include <inttypes.h>

enum { MOST_DEEDS = 64, SHOWN_DEEDS = 3, RARE_SHARE = 5 };
enum { CALLER, WAITER, WORDS };

/* One function's calls of one kind. */
struct deed {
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
    struct wakeup_callers *work;
    UT_hash_handle hh;
};

void wakeup_callers_free(struct wakeup_callers *work)
{
    vector_free(&work->deeds);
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
                  struct wakeup_callers *work)
{
    struct worker *worker = find_worker(workers, wait->task);

    if (!worker) {
        worker = memory_zeroed(1, sizeof *worker);
        worker->task = wait->task->serial;
        HASH_ADD(hh, workers->by_task, task, sizeof worker->task, worker);
    }
    worker->wakeup = ++workers->wakeups;
    worker->waiter = stack_caller(wait->stack);
    worker->work = work;
    caller_vote_add(&work->waiter, worker->waiter, 1);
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
    struct deed *deeds = worker->work->deeds.items;
    size_t count = worker->work->deeds.count;

    for (size_t i = 0; i < count; i++) {
        if (deeds[i].row == call->row && is_same_function(deeds[i].caller, caller)) {
            deeds[i].wakeups += deeds[i].last_wakeup != worker->wakeup;
            deeds[i].last_wakeup = worker->wakeup;
            return;
        }
    }
    struct deed deed = {caller, call->row, 1, worker->wakeup,
                        is_same_function(caller, worker->waiter) || caller->flags & FRAME_WRAPPER ||
                            call->row->classes & (CLASS_POLL | CLASS_CLOCK)};

    if (count < MOST_DEEDS)
        vector_add(&worker->work->deeds, deed);
}

void wakeup_callers_set_columns(struct column columns[WAKEUP_CALLER_COLUMNS])
{
    columns[CALLER] = (struct column){"caller", NULL, CELL_TEXT, 0};
    columns[WAITER] = (struct column){"waiter", NULL, CELL_TEXT, 0};
    columns[WORDS] = (struct column){"work", "work", CELL_REMARK, 0};
}

/* What the loop does for itself, such as reading the clock, counts for little. */
static uint64_t interest_of(const struct deed *deed)
{
    enum { ROUTINE_DISCOUNT = 4 };

    return deed->wakeups * (deed->is_routine ? 1 : ROUTINE_DISCOUNT);
}

/* The next after `previous`, which is null at first, by interest and then by order. */
static const struct deed *next_deed(const struct wakeup_callers *work, const struct deed *previous)
{
    const struct deed *best = NULL;

    FOR_EACH (each, &work->deeds) {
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

void wakeup_callers_set_cells(const struct wakeup_callers *work, enum stack_level stacks,
                              struct cell cells[WAKEUP_CALLER_COLUMNS])
{
    const struct deed *deed = next_deed(work, NULL);
    bool with_line = stacks == STACKS_LINES;

    if (!work->waiter.frame)
        return;
    set_label(&cells[CALLER], deed ? deed->caller : work->waiter.frame, with_line);
    set_label(&cells[WAITER], work->waiter.frame, with_line);
    cell_set_text(&cells[WORDS], "Waits in ");
    struct buffer *words = cells[WORDS].data;

    frame_add_caller(work->waiter.frame, with_line, words);
    if (!deed)
        buffer_add_text(words, ", and makes no call between wake-ups");
    uint64_t least = deed ? deed->wakeups / RARE_SHARE : 0;

    for (int i = 0; deed && deed->wakeups > least && i < SHOWN_DEEDS;
         i++, deed = next_deed(work, deed)) {
        buffer_add_format(words, "%s %s in ", i ? "," : "; then", deed->row->name);
        frame_add_caller(deed->caller, with_line, words);
        buffer_add_format(words, " (%" PRIu64 ")", deed->wakeups);
    }
    buffer_add_char(words, '.');
}
