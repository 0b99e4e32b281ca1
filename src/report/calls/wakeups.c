/* --wakeups: who wakes, how often and why. */
#include "base/array.h"
#include "base/clock.h"
#include "base/histogram.h"
#include "event/event.h"
#include "model/waiting.h"
#include "report/calls/wakeup_callers.h"
#include "report/common/actor.h"
#include "report/common/ranking.h"
#include "report/common/report.h"

#include <inttypes.h>

enum { MOST_RHYTHMS = 4096 };

enum {
    COLUMN_ACTOR,
    COLUMN_CALL = 3,
    COLUMN_WHY,
    COLUMN_WAKEUPS,
    COLUMN_RATE,
    COLUMN_PERIOD,
    COLUMN_TIMEOUT,
    COLUMN_WORK,
    COLUMN_COUNT = COLUMN_WORK + WAKEUP_CALLER_COLUMNS
};

/* The wake-ups of one actor from one call for one reason. The call's name is the row's path. */
struct rhythm {
    struct actor actor;
    enum waker waker;
    uint64_t count;
    struct histogram gaps;
    struct histogram timeouts; /* the relative ones */
    struct wakeup_callers callers;
};

/* A thread's last wake-up in a rhythm: threads that share one keep their own time. */
struct beat {
    uint64_t time_ns;
    uint64_t deadline; /* or 0 */
};

struct wakeups {
    const struct report_options *options;
    enum grouping grouping;
    struct column columns[COLUMN_COUNT];
    struct keyed_table rhythms;
    struct keyed_table beats;
    struct workers workers;
    uint64_t total;
    uint64_t unlisted;
    uint64_t instant;
};

static const char *wakeups_calls(const struct report_options *options)
{
    /* Any call may be the work after a wake-up. */
    return options->stacks ? "all"
                           : "%poll,read,readv,recv,accept,wait,pause,sigsuspend,semop,"
                             "io_getevents,io_pgetevents,restart_syscall";
}

static uint32_t wakeups_wants(const struct report_options *options)
{
    return WANT_CALLS | WANT_ARGUMENTS | WANT_TRAFFIC | WANT_FILE_KINDS | callers_wants(options);
}

static void *wakeups_create(const struct report_options *options, struct error *error)
{
    struct wakeups *wakeups = memory_zeroed(1, sizeof *wakeups);

    (void)error;
    *wakeups = (struct wakeups){
        .options = options,
        .grouping = options->grouping == GROUP_NONE ? GROUP_THREAD : options->grouping,
        .columns[COLUMN_CALL] = {"call", "call", CELL_TEXT, 0},
        .columns[COLUMN_WHY] = {"why", "woken by", CELL_TEXT, 0},
        .columns[COLUMN_WAKEUPS] = {"count", "count", CELL_COUNT, 0},
        .columns[COLUMN_RATE] = {"per_second", "a second", CELL_RATE, 0},
        .columns[COLUMN_PERIOD] = {"period_ns", "period", CELL_DURATION, 0},
        .columns[COLUMN_TIMEOUT] = {"timeout_ns", NULL, CELL_DURATION, 0},
        .rhythms.figures_size = sizeof(struct rhythm),
        .beats.figures_size = sizeof(struct beat),
    };
    actor_set_columns(wakeups->grouping, wakeups->columns);
    wakeup_callers_set_columns(&wakeups->columns[COLUMN_WORK]);
    return wakeups;
}

static void wakeups_destroy(void *state)
{
    struct wakeups *wakeups = state;

    for (size_t i = 0; i < wakeups->rhythms.count; i++) {
        struct rhythm *rhythm = keyed_row_figures(wakeups->rhythms.rows[i]);

        histogram_free(&rhythm->gaps);
        histogram_free(&rhythm->timeouts);
        wakeup_callers_free(&rhythm->callers);
    }
    keyed_table_free(&wakeups->rhythms);
    keyed_table_free(&wakeups->beats);
    workers_free(&wakeups->workers);
    free(wakeups);
}

/* Deadlines give the period that was meant, however late the thread was woken. */
static void keep_time(struct rhythm *rhythm, struct beat *last, const struct event_call *call,
                      const struct waiting *waiting)
{
    struct beat now = {call->head.time_ns,
                       waiting->limit == LIMIT_ABSOLUTE ? waiting->limit_ns : 0};

    if (last->deadline && now.deadline > last->deadline)
        histogram_add(&rhythm->gaps, now.deadline - last->deadline);
    else if (last->time_ns && now.time_ns > last->time_ns)
        histogram_add(&rhythm->gaps, now.time_ns - last->time_ns);
    if (waiting->limit == LIMIT_RELATIVE && !(call->head.flags & CALL_AT_ATTACH))
        histogram_add(&rhythm->timeouts, waiting->limit_ns);
    *last = now;
}

static void add_wakeup(struct wakeups *wakeups, const struct observation *observation,
                       const struct waiting *waiting)
{
    struct actor actor = actor_of(observation->task, wakeups->grouping);
    uint64_t reason = (uint64_t)waiting->waker << ACTOR_KEY_BITS;
    const char *name = observation->row->name;
    struct keyed_row *row =
        wakeups->rhythms.count < MOST_RHYTHMS
            ? keyed_table_get(&wakeups->rhythms, reason | actor.key, name, strlen(name))
            : keyed_table_find(&wakeups->rhythms, reason | actor.key, name, strlen(name));

    wakeups->total++;
    if (!row) {
        wakeups->unlisted++;
        return;
    }
    struct rhythm *rhythm = keyed_row_figures(row);
    struct keyed_row *beat =
        keyed_table_get(&wakeups->beats, reason | observation->task->serial, name, strlen(name));

    rhythm->actor = actor;
    rhythm->waker = waiting->waker;
    rhythm->count++;
    if (wakeups->options->stacks)
        workers_wake(&wakeups->workers, observation, &rhythm->callers);
    if (beat != wakeups->beats.other)
        keep_time(rhythm, keyed_row_figures(beat), EVENT_AS(event_call, observation->event),
                  waiting);
}

static void wakeups_observe(void *state, const struct observation *observation)
{
    struct wakeups *wakeups = state;

    if (observation->event->kind == EVENT_EXIT)
        workers_forget(&wakeups->workers, observation->task);
    if (observation->event->kind != EVENT_CALL || !observation->selected)
        return;
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    struct evidence evidence = evidence_of_call(call);
    struct waiting waiting = waiting_of(call, observation->row, &evidence);

    wakeups->instant += waiting.instant;
    if (waiting.waker != WAKER_NONE)
        add_wakeup(wakeups, observation, &waiting);
    else if (wakeups->options->stacks)
        workers_add_call(&wakeups->workers, observation);
}

static uint64_t period_of(const struct rhythm *rhythm)
{
    const struct histogram *gaps = &rhythm->gaps;
    uint64_t gap = histogram_percentile(gaps, 50);
    uint64_t timeout = histogram_percentile(&rhythm->timeouts, 50);

    if (rhythm->waker == WAKER_EVENT || rhythm->waker == WAKER_SIGNAL) {
        uint64_t histogram = histogram_percentile(gaps, 75) - histogram_percentile(gaps, 25);

        return gaps->count >= 4 && histogram <= gap / 5 ? gap : 0;
    }
    /* What little is left over is the cost of waking, and of our watching. */
    if (gap && timeout && gap >= timeout - timeout / 20 &&
        gap <= timeout + timeout / 20 + 300 * MICROSECOND)
        return timeout;
    return gap;
}

static uint64_t count_of(struct keyed_row *row)
{
    return ((const struct rhythm *)keyed_row_figures(row))->count;
}

static double per_second(const struct model *model, uint64_t count)
{
    return (double)count * (double)SECOND / (double)MAX(model->time_ns, 1);
}

static void add_row(struct table *table, struct keyed_row *row, const struct model *model,
                    enum stack_level stacks)
{
    const struct rhythm *rhythm = keyed_row_figures(row);
    struct cell *cells = table_add_row(table, 0, ROW_DATA);

    actor_set_cells(&rhythm->actor, &cells[COLUMN_ACTOR]);
    cell_set_text(&cells[COLUMN_CALL], row->path);
    cell_set_text(&cells[COLUMN_WHY], waker_name(rhythm->waker));
    cell_set_number(&cells[COLUMN_WAKEUPS], rhythm->count);
    cell_set_real(&cells[COLUMN_RATE], per_second(model, rhythm->count));
    cell_set_number(&cells[COLUMN_PERIOD], period_of(rhythm));
    cell_set_number(&cells[COLUMN_TIMEOUT], histogram_percentile(&rhythm->timeouts, 50));
    wakeup_callers_set_cells(&rhythm->callers, stacks, &cells[COLUMN_WORK]);
}

static void wakeups_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct wakeups *wakeups = state;
    struct keyed_table *rhythms = &wakeups->rhythms;
    size_t shown = ranking_shown(wakeups->options, rhythms->count);

    report_add_title(sheet, model, "Wake-ups", false);
    struct table *table = sheet_add_table(sheet, "rows", wakeups->columns, COLUMN_COUNT);

    keyed_table_sort(rhythms, count_of);
    if (rhythms->count == 0)
        sheet_add_text(sheet, ITEM_LINE, "No thread woke up.");
    for (size_t i = 0; i < shown; i++)
        add_row(table, rhythms->rows[i], model, wakeups->options->stacks);
    report_add_rows_left_out(sheet, rhythms->count - shown);
    sheet_add_number(sheet, "wakeups", "wake-ups", CELL_COUNT, wakeups->total);
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
    sheet_add_number(sheet, "zero_timeouts", wakeups->instant ? "polls that did not sleep" : NULL,
                     CELL_COUNT, wakeups->instant);
    if (wakeups->unlisted)
        sheet_add_text(sheet, ITEM_NOTE,
                       "%" PRIu64 " wake-ups are left out to save memory; try --by command.",
                       wakeups->unlisted);
    report_add_gaps(sheet, model);
}

const struct report wakeups_report = {
    .type = "wakeups",
    .name = "Wake-ups",
    .option = "--wakeups",
    .help = "which threads wake, how often and why",
    .tab = 4,
    .is_on_page = true,
    .takes = TAKES_FILTERS | TAKES_STACKS | TAKES_ROWS | TAKES_GROUPING,
    .choose_calls = wakeups_calls,
    .unaffected_by = GAPS_BESIDE_CALLS,
    .wants = wakeups_wants,
    .create = wakeups_create,
    .destroy = wakeups_destroy,
    .observe = wakeups_observe,
    .fill = wakeups_fill,
};
