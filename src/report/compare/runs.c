/* What each of several merged recordings adds to the totals. */
#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"
#include "report/common/ranking.h"
#include "report/common/report.h"
#include "report/common/scoring.h"

struct run {
    const char *path;
    char command[EVENT_NAME_SIZE]; /* the latest name of its first process */
    uint64_t first_process;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t calls;
    uint64_t errors;
    struct scoring scoring;
};

struct runs {
    const struct report_options *options;
    struct run items[];
};

enum { CALLS, ERRORS, BYTES, SCORE, ELAPSED, COMMAND, FILE_NAME, START, FIRST_KEY };

static const struct column columns[] = {
    [CALLS] = {"calls", "calls", CELL_COUNT, 0},
    [ERRORS] = {"errors", "errors", CELL_FAILURES, 0},
    [BYTES] = {"bytes", "bytes", CELL_BYTES, 0},
    [SCORE] = {"score", "score", CELL_COUNT, 0},
    [ELAPSED] = {"elapsed_ns", "elapsed", CELL_DURATION, 0},
    [COMMAND] = {"command", "command", CELL_TEXT, EXPENDABLE(1)},
    [FILE_NAME] = {"file", "recording", CELL_PATH, 0},
    [START] = {"start_ns", NULL, CELL_DURATION, 0},
    [FIRST_KEY + SCORE_SYSCALLS] = {"syscalls", NULL, CELL_COUNT, 0},
    [FIRST_KEY + SCORE_KERNEL_TICKS] = {"kernel_ticks", NULL, CELL_COUNT, 0},
    [FIRST_KEY + SCORE_USER_TICKS] = {"user_ticks", NULL, CELL_COUNT, 0},
    [FIRST_KEY + SCORE_READ_BYTES] = {"read_bytes", NULL, CELL_BYTES, 0},
    [FIRST_KEY + SCORE_WRITTEN_BYTES] = {"written_bytes", NULL, CELL_BYTES, 0},
    [FIRST_KEY + SCORE_TRANSMITTED_BYTES] = {"transmitted_bytes", NULL, CELL_BYTES, 0},
    [FIRST_KEY + SCORE_RECEIVED_BYTES] = {"received_bytes", NULL, CELL_BYTES, 0},
    [FIRST_KEY + SCORE_POLLING] = {"polling", NULL, CELL_COUNT, 0},
};

static void *runs_create(const struct report_options *options, struct error *error)
{
    struct runs *runs =
        memory_zeroed(1, sizeof *runs + options->recording_count * sizeof *runs->items);

    (void)error;
    runs->options = options;
    for (size_t i = 0; i < options->recording_count; i++)
        runs->items[i].path = options->recordings[i];
    return runs;
}

static void runs_observe(void *state, const struct observation *observation)
{
    const struct event *event = observation->event;

    if (!observation->task)
        return;
    struct run *run = &((struct runs *)state)->items[serial_run(event->task)];
    const struct process *process = observation->task->process;

    if (!run->first_process) {
        run->first_process = process->serial;
        run->start_ns = event->time_ns;
    }
    run->end_ns = MAX(run->end_ns, event->time_ns);
    scoring_observe(&run->scoring, observation);
    if (event->kind != EVENT_CALL && process->serial == run->first_process)
        memcpy(run->command, process->name, sizeof run->command);
    if (event->kind != EVENT_CALL || !observation->selected)
        return;
    run->calls++;
    run->errors += event_call_errno(EVENT_AS(event_call, event)) &&
                   !(observation->row && observation->row->traits & NEVER_FAILS);
}

static int compare_runs(const void *left, const void *right)
{
    const struct run *first = *(const struct run *const *)left;
    const struct run *second = *(const struct run *const *)right;

    if (first->calls != second->calls)
        return first->calls > second->calls ? -1 : 1;
    return first < second ? -1 : 1;
}

static void add_run(struct table *table, const struct run *run,
                    const struct report_options *options)
{
    struct cell *cells = table_add_row(table, 0, ROW_DATA);
    uint64_t bytes = 0;

    cell_set_text(&cells[FILE_NAME], run->path);
    cell_set_text(&cells[COMMAND], run->command);
    cell_set_number(&cells[CALLS], run->calls);
    cell_set_number(&cells[ERRORS], run->errors);
    cell_set_number(&cells[START], run->start_ns);
    cell_set_number(&cells[ELAPSED], run->end_ns - run->start_ns);
    if (!options->has_every_call && !options->chosen[REPORT_SCORE])
        return;
    for (enum score_key key = 0; key < SCORE_TOTAL; key++) {
        uint64_t figure = scoring_figure(&run->scoring, key, options->formula);

        cell_set_number(&cells[FIRST_KEY + key], figure);
        bytes += score_key_counts_bytes(key) ? figure : 0;
    }
    cell_set_number(&cells[BYTES], bytes);
    cell_set_number(&cells[SCORE], scoring_figure(&run->scoring, SCORE_TOTAL, options->formula));
}

static void runs_fill(void *state, const struct model *model, struct sheet *sheet)
{
    const struct runs *runs = state;
    size_t count = runs->options->recording_count;
    size_t shown = ranking_shown(runs->options, count);
    const struct run **order = memory_zeroed(count, sizeof(struct run *));

    sheet_add_text(sheet, ITEM_TITLE, "The %zu recordings%s", count, sheet->final ? "" : " so far");
    struct table *table = sheet_add_table(sheet, "rows", columns, ARRAY_LENGTH(columns));

    for (size_t i = 0; i < count; i++)
        order[i] = &runs->items[i];
    qsort(order, count, sizeof(struct run *), compare_runs);
    for (size_t i = 0; i < shown; i++)
        add_run(table, order[i], runs->options);
    report_add_rows_left_out(sheet, count - shown);
    report_add_gaps(sheet, model);
    free(order);
}

const struct report runs_report = {
    .type = "recordings",
    .name = "Recordings",
    .takes = TAKES_FORMULA,
    .wants = scoring_wants,
    .create = runs_create,
    .destroy = free,
    .observe = runs_observe,
    .fill = runs_fill,
};
