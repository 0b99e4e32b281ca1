/* --counters: performance counters, in total and for each thread or CPU. */
#include "event/event.h"
#include "report/common/ranking.h"
#include "report/common/report.h"
#include "report/profile/counter_rows.h"

static const struct column usual_columns[COLUMN_COUNT] = {
    [COLUMN_EVENT] = {"event", "event", CELL_TEXT, 0},
    [COLUMN_CPU] = {"cpu", NULL, CELL_COUNT, 0},
    [COLUMN_CPU_TEXT] = {NULL, NULL, CELL_FIGURE_TEXT, 0},
    [COLUMN_RECENT] = {"interval_value", NULL, CELL_COUNT, 0},
    [COLUMN_RECENT_TEXT] = {NULL, NULL, CELL_FIGURE_TEXT, 0},
    [COLUMN_VALUE] = {"value", NULL, CELL_COUNT, 0},
    [COLUMN_VALUE_TEXT] = {NULL, "total", CELL_FIGURE_TEXT, 0},
    [COLUMN_UNIT] = {"unit", NULL, CELL_TEXT, 0},
    [COLUMN_RATE] = {NULL, "a second", CELL_FIGURE_TEXT, EXPENDABLE(1)},
    [COLUMN_RATIO] = {"ratio", NULL, CELL_RATE, 0},
    [COLUMN_COVERAGE] = {"counted_percent", NULL, CELL_PERCENT, 0},
    [COLUMN_SOURCE] = {"source", NULL, CELL_TEXT, 0},
    [COLUMN_USER_ONLY] = {"user_only", NULL, CELL_FLAG, 0},
    [COLUMN_REASON] = {"reason", NULL, CELL_TEXT, 0},
    [COLUMN_REMARK] = {NULL, "", CELL_REMARK, 0},
};

static uint32_t counters_wants(const struct report_options *options)
{
    (void)options;
    return WANT_COUNTERS;
}

static void *counters_create(const struct report_options *options, struct error *error)
{
    struct counters *counters = memory_zeroed(1, sizeof *counters);
    const struct buffer *names = options->counter_names;

    (void)error;
    counters->options = options;
    for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1) {
        counters->items = memory_extend(counters->items, counters->count, sizeof *counters->items);
        counters->items[counters->count++] = (struct counter){.name = names->data + at};
    }
    counters->shares.figures_size = sizeof(struct share);
    memcpy(counters->total_columns, usual_columns, sizeof usual_columns);
    if (options->at_intervals)
        counters->total_columns[COLUMN_RECENT_TEXT].heading = "this interval";
    memcpy(counters->share_columns, counters->total_columns, sizeof usual_columns);
    actor_set_columns(options->grouping, &counters->share_columns[COLUMN_ACTOR]);
    return counters;
}

static void counters_destroy(void *state)
{
    struct counters *counters = state;

    for (size_t i = 0; i < counters->count; i++)
        free(counters->items[i].reason);
    free(counters->items);
    keyed_table_free(&counters->shares);
    free(counters);
}

static void define(struct counters *counters, const struct event_counter *event)
{
    const char *reason = event->text + strlen(event->text) + 1;

    for (size_t i = 0; i < counters->count; i++) {
        struct counter *counter = &counters->items[i];

        if (counter->reason || strcmp(counter->name, event->text) != 0)
            continue;
        counter->id = event->id;
        counter->reason = memory_copy_text(reason, strlen(reason));
        counter->flags = event->head.flags;
    }
}

static void add_reading(struct counters *counters, const struct event_reading *reading,
                        const struct task *task)
{
    struct actor actor = task ? actor_of(task, counters->options->grouping) : (struct actor){0};
    uint32_t index = 0;

    while (index < counters->count &&
           (!counters->items[index].reason || counters->items[index].id != reading->counter))
        index++;
    if (index == counters->count)
        return;
    count_add_reading(&counters->items[index].total.now, reading);
    if (reading->cpu < 0 && (!task || counters->options->grouping == GROUP_NONE))
        return;
    counters->by_cpu |= reading->cpu >= 0;
    struct share *share = keyed_row_figures(
        keyed_table_get(&counters->shares, reading->cpu < 0 ? actor.key : (uint32_t)reading->cpu,
                        (const char *)&index, sizeof index));

    share->actor = actor;
    share->cpu = reading->cpu;
    share->counter = index;
    count_add_reading(&share->tally.now, reading);
}

static void counters_observe(void *state, const struct observation *observation)
{
    struct counters *counters = state;
    const struct event *event = observation->event;

    if (event->kind == EVENT_COUNTER)
        define(counters, EVENT_AS(event_counter, event));
    else if (event->kind == EVENT_READING)
        add_reading(counters, EVENT_AS(event_reading, event), observation->task);
    losses_observe(&counters->losses, event);
}

static uint64_t weigh_share(struct keyed_row *row)
{
    const struct share *share = keyed_row_figures(row);

    /* CPUs keep their order. */
    return share->cpu < 0 ? share->tally.now.raw : 0;
}

static void add_shares(struct counters *counters, const struct model *model, struct sheet *sheet)
{
    struct table *table = sheet_add_table(sheet, counters->by_cpu ? "cpus" : "rows",
                                          counters->share_columns, COLUMN_COUNT);
    size_t left_out = 0;

    if (counters->by_cpu) {
        actor_set_columns(GROUP_NONE, &counters->share_columns[COLUMN_ACTOR]);
        counters->share_columns[COLUMN_CPU_TEXT].heading = "CPU";
    }
    keyed_table_sort(&counters->shares, weigh_share);
    for (uint32_t id = 0; id < counters->count; id++) {
        size_t room = ranking_shown(counters->options, counters->shares.count);

        for (size_t i = 0; i < counters->shares.count; i++) {
            struct keyed_row *row = counters->shares.rows[i];
            struct share *share = keyed_row_figures(row);

            left_out += share->counter == id && !room;
            if (share->counter != id || !room)
                continue;
            struct cell *cells = table_add_row(table, 0, ROW_DATA);

            room--;
            counter_row_fill(counters, &counters->items[id], &share->tally, row, model->time_ns,
                             cells);
            actor_set_cells(&share->actor, &cells[COLUMN_ACTOR]);
            if (share->cpu >= 0) {
                SCOPED_BUFFER cpu = {0};

                buffer_add_signed(&cpu, share->cpu);
                cell_set_number(&cells[COLUMN_CPU], (uint32_t)share->cpu);
                cell_set_text(&cells[COLUMN_CPU_TEXT], buffer_text(&cpu));
            }
        }
    }
    report_add_rows_left_out(sheet, left_out);
    if (counters->shares.other)
        sheet_add_text(sheet, ITEM_NOTE, "some threads are only in the totals; try --by command.");
}

static void note_flagged(const struct counters *counters, enum counter_flag flag, const char *what,
                         struct sheet *sheet)
{
    enum { LONGEST_NOTE = 74 };
    SCOPED_BUFFER names = {0};

    for (size_t i = 0; i <= counters->count; i++) {
        const struct counter *counter = i < counters->count ? &counters->items[i] : NULL;

        if (counter && !(counter->flags & flag))
            continue;
        if (names.size &&
            (!counter ||
             strlen(what) + names.size + strlen(counter->name) + strlen(": , .") > LONGEST_NOTE)) {
            sheet_add_text(sheet, ITEM_NOTE, "%s: %s.", what, buffer_text(&names));
            names.size = 0;
        }
        if (counter)
            buffer_add_format(&names, "%s%s", names.size ? ", " : "", counter->name);
    }
}

static void counters_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct counters *counters = state;
    bool has_shares = counters->shares.count;

    report_add_title(sheet, model, "Counters", false);
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
    struct table *table =
        sheet_add_table(sheet, has_shares && !counters->by_cpu ? "totals" : "rows",
                        counters->total_columns, COLUMN_COUNT);

    for (size_t i = 0; i < counters->count; i++)
        counter_row_fill(counters, &counters->items[i], &counters->items[i].total, NULL,
                         model->time_ns, table_add_row(table, 0, ROW_DATA));
    if (has_shares)
        add_shares(counters, model, sheet);
    else if (counters->options->grouping != GROUP_NONE && model->start->engine == ENGINE_PERF)
        sheet_add_text(sheet, ITEM_NOTE, "only totals were recorded; record with --by for more.");
    for (size_t i = 0; i < counters->count; i++)
        counters->items[i].total.printed = counters->items[i].total.now;
    for (size_t i = 0; i < counters->shares.count; i++) {
        struct share *share = keyed_row_figures(counters->shares.rows[i]);

        share->tally.printed = share->tally.now;
    }
    note_flagged(counters, COUNTER_USER_ONLY, "in user mode only, for lack of privilege", sheet);
    note_flagged(counters, COUNTER_FROM_PROC, "from /proc, not from perf events", sheet);
    losses_add_notes(&counters->losses, false, sheet);
    report_add_calls_stopped(sheet, model);
}

const struct report counters_report = {
    .type = "counters",
    .on_machine = &counters_report,
    .name = "Counters",
    .takes = TAKES_ROWS | TAKES_GROUPING,
    .calls = "none",
    .wants = counters_wants,
    .create = counters_create,
    .destroy = counters_destroy,
    .observe = counters_observe,
    .fill = counters_fill,
};
