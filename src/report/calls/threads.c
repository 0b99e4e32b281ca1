/* A row for each thread, for the live view. It has no option, since -c --by thread says more. */
#include "base/array.h"
#include "event/event.h"
#include "report/common/groups.h"
#include "report/common/report.h"

struct threads {
    const struct report_options *options;
    struct groups groups;
};

enum { TID, PID, NAME, CALLS, ERRORS, WORK, WAITING, NAMES, COLUMNS };

static const struct column columns[COLUMNS] = {
    [TID] = {"tid", "tid", CELL_COUNT, COLUMN_IS_ID},
    [PID] = {"pid", NULL, CELL_COUNT, 0},
    [NAME] = {"thread", "thread", CELL_TEXT, 0},
    [CALLS] = {"calls", "calls", CELL_COUNT, 0},
    [ERRORS] = {"errors", "errors", CELL_FAILURES, 0},
    [WORK] = {"work_ns", "work", CELL_DURATION, EXPENDABLE(1)},
    [WAITING] = {"waiting_ns", "waiting", CELL_DURATION, EXPENDABLE(2)},
    [NAMES] = {"names", "mostly", CELL_PARTS, 0},
};

static uint32_t threads_wants(const struct report_options *options)
{
    (void)options;
    return WANT_CALLS;
}

static void *threads_create(const struct report_options *options, struct error *error)
{
    struct threads *threads = memory_zeroed(1, sizeof *threads);

    (void)error;
    threads->options = options;
    threads->groups.grouping = GROUP_THREAD;
    return threads;
}

static void threads_destroy(void *state)
{
    groups_free(&((struct threads *)state)->groups);
    free(state);
}

static void threads_observe(void *state, const struct observation *observation)
{
    struct groups *groups = &((struct threads *)state)->groups;

    /* A thread that sleeps through the whole trace has a row too. */
    if (observation->event->kind == EVENT_TASK)
        groups_find(groups, observation->task);
    if (observation->event->kind != EVENT_CALL)
        groups_observe(groups, observation);
    else if (observation->selected)
        tallies_add(groups_find(groups, observation->task),
                    EVENT_AS(event_call, observation->event), observation->row);
}

static void add_row(struct table *table, const struct group *group)
{
    const struct tallies *tallies = &group->tallies;
    struct cell *row = table_add_row(table, 0, ROW_DATA);
    uint64_t sums[COLUMNS] = {
        [TID] = (uint32_t)group->actor.tid, [PID] = (uint32_t)group->actor.pid};
    char room[CALL_NAME_SIZE];

    cell_set_text(&row[NAME], group->actor.name);
    cell_set_parts(&row[NAMES]);
    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = &tallies->items[i];

        sums[CALLS] += tally->calls;
        sums[ERRORS] += tally->errors;
        sums[tally_waits(tally) ? WAITING : WORK] += tally->times.sum;
        cell_add_part(&row[NAMES], tally_name(tally, room), tally->calls);
    }
    for (size_t j = 0; j < COLUMNS; j++)
        if (cell_type_is_figure(columns[j].type))
            cell_set_number(&row[j], sums[j]);
}

static void threads_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct threads *threads = state;
    size_t most = threads->options->rows ?: SIZE_MAX;

    report_add_title(sheet, model, "Threads", true);
    struct table *table = sheet_add_table(sheet, "rows", columns, COLUMNS);

    groups_sort(&threads->groups);
    for (const struct group *group = threads->groups.named; group && table->row_count < most;
         group = group->hh.next)
        add_row(table, group);
    report_add_rows_left_out(sheet, HASH_COUNT(threads->groups.named) - table->row_count);
    if (threads->groups.rest.tallies.count)
        sheet_add_text(sheet, ITEM_NOTE, "the quietest threads that have ended are left out.");
    report_add_gaps(sheet, model);
}

const struct report threads_report = {
    .type = "threads",
    .name = "Threads",
    .tab = 3,
    .takes = TAKES_FILTERS | TAKES_ROWS,
    .unaffected_by = GAPS_BESIDE_CALLS,
    .wants = threads_wants,
    .create = threads_create,
    .destroy = threads_destroy,
    .observe = threads_observe,
    .fill = threads_fill,
};
