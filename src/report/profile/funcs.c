/* --funcs: how often each function was called, for how long, and from where. */
#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"
#include "report/common/callers.h"
#include "report/common/ranking.h"
#include "report/common/report.h"
#include "report/profile/losses.h"

#include <inttypes.h>

enum {
    COLUMN_CALLS,
    COLUMN_RATE,
    COLUMN_TOTAL,
    COLUMN_SELF,
    COLUMN_MEAN,
    COLUMN_SYMBOL,
    COLUMN_OBJECT,
    COLUMN_PATH,
    COLUMN_RETURNS,
    COLUMN_OWNER,
    COLUMNS = COLUMN_OWNER + 3
};

enum { MOST_NAMED = 5, RECENT_ROWS = 256 };
/* Two hooks take about a tenth of this. */
enum { BRIEF_CALL_NS = 1000 };

struct figures {
    uint64_t calls;
    uint64_t returns;
    uint64_t total_ns;
    uint64_t self_ns;
    uint64_t durations_ns; /* in which recursion counts many times */
};

struct recent_row {
    const struct frame *frame;
    struct keyed_row *row;
};

struct funcs {
    const struct report_options *options;
    struct owners owners;
    struct keyed_table counts; /* by owner, and by the object's path, a NUL and the symbol */
    struct buffer states;      /* a byte for each frame, with a bit for each enum probe_state */
    struct buffer key;
    struct recent_row recent[RECENT_ROWS];
    struct callers callers;
    struct losses losses;
    struct column columns[COLUMNS];
    uint64_t total;
    uint64_t returns;
    uint64_t self_ns;
};

struct filling {
    const struct funcs *funcs;
    struct table *table;
    double seconds;
    size_t left_out;
};

static const struct column columns[COLUMNS] = {
    [COLUMN_CALLS] = {"calls", "calls", CELL_COUNT, 0},
    [COLUMN_RATE] = {"per_second", "a second", CELL_RATE, EXPENDABLE(1)},
    [COLUMN_SYMBOL] = {"symbol", "function", CELL_PATH, 0},
    [COLUMN_OBJECT] = {"object", "object", CELL_TEXT, 0},
    [COLUMN_PATH] = {"path", NULL, CELL_PATH, 0},
    [COLUMN_OWNER] = OWNER_COLUMNS,
};

static const struct column timed_columns[COLUMNS] = {
    [COLUMN_TOTAL] = {"total_ns", "total", CELL_DURATION, 0},
    [COLUMN_SELF] = {"self_ns", "self", CELL_DURATION, 0},
    [COLUMN_MEAN] = {"mean_ns", "mean", CELL_DURATION, EXPENDABLE(2)},
    [COLUMN_RETURNS] = {"returns", NULL, CELL_COUNT, 0},
};

static const struct column omission_columns[] = {
    {"symbol", NULL, CELL_TEXT, 0}, {"object", NULL, CELL_TEXT, 0}, {"reason", NULL, CELL_TEXT, 0}};

static const char *const reasons[PROBE_STATES] = {
    [PROBE_UNSAFE] = "no jump fits in the first bytes",
    [PROBE_NO_ROOM] = "the process had no room for the hooks",
    [PROBE_OVER_LIMIT] = "the object has more than the limit of functions",
};

static uint32_t funcs_wants(const struct report_options *options)
{
    return WANT_FUNCTIONS | (options->times ? WANT_RETURNS : 0) |
           (options->stacks ? WANT_STACKS | WANT_CALLERS : 0);
}

static void *funcs_create(const struct report_options *options, struct error *error)
{
    struct funcs *funcs = memory_zeroed(1, sizeof *funcs);

    (void)error;
    funcs->options = options;
    funcs->owners.grouping = options->grouping;
    funcs->counts.figures_size = sizeof(struct figures);
    funcs->callers.options = options;
    memcpy(funcs->columns, columns, sizeof columns);
    for (size_t i = 0; options->times && i < COLUMNS; i++)
        if (timed_columns[i].key)
            funcs->columns[i] = timed_columns[i];
    return funcs;
}

static void funcs_destroy(void *state)
{
    struct funcs *funcs = state;

    owners_free(&funcs->owners);
    keyed_table_free(&funcs->counts);
    buffer_free(&funcs->states);
    buffer_free(&funcs->key);
    callers_free(&funcs->callers);
    free(funcs);
}

static void note_state(struct funcs *funcs, const struct event_probe *probe)
{
    struct buffer *states = &funcs->states;

    if (probe->frame >= states->size)
        buffer_add_repeated(states, 0, probe->frame - states->size + 1);
    if (probe->state < PROBE_STATES)
        ((uint8_t *)states->data)[probe->frame] |= (uint8_t)(1U << probe->state);
}

static struct figures *find_figures(struct funcs *funcs, const struct observation *observation)
{
    const struct frame *frame = observation->function;
    uint64_t tag = owners_tag(owners_find(&funcs->owners, observation->task), 0);
    struct recent_row *recent = &funcs->recent[frame->id % RECENT_ROWS];
    struct buffer *key = &funcs->key;

    if (recent->frame != frame || recent->row->tag != tag) {
        key->size = 0;
        buffer_add(key, frame->object, strlen(frame->object) + 1);
        buffer_add_text(key, frame->symbol);
        *recent =
            (struct recent_row){frame, keyed_table_get(&funcs->counts, tag, key->data, key->size)};
    }
    return keyed_row_figures(recent->row);
}

static void count(struct funcs *funcs, const struct observation *observation)
{
    const struct event_function *event = EVENT_AS(event_function, observation->event);
    const struct function_visit *visit = &observation->model->visit;
    struct figures *figures = find_figures(funcs, observation);
    bool has_returned = event->head.flags & FUNCTION_RETURNED;
    uint64_t calls = event->head.flags & FUNCTION_UNDONE  ? -(uint64_t)(figures->calls != 0)
                     : event->head.flags & FUNCTION_TALLY ? event->values[0]
                                                          : function_event_is_entry(&event->head);

    figures->calls += calls;
    funcs->total += calls;
    figures->returns += has_returned;
    funcs->returns += has_returned;
    figures->total_ns += visit->total_ns;
    figures->self_ns += visit->self_ns;
    funcs->self_ns += visit->self_ns;
    figures->durations_ns += has_returned ? event->duration_ns : 0;
    if (funcs->options->stacks)
        callers_add_frame(&funcs->callers, stack_caller_of_entry(visit->stack),
                          observation->function->symbol, strlen(observation->function->symbol),
                          (struct caller_share){.calls = calls, .time_ns = visit->total_ns});
}

static void funcs_observe(void *state, const struct observation *observation)
{
    losses_observe(&((struct funcs *)state)->losses, observation->event);
    if (!observation->function || !observation->selected)
        return;
    if (observation->event->kind == EVENT_PROBE)
        note_state(state, EVENT_AS(event_probe, observation->event));
    else
        count(state, observation);
}

static uint64_t calls_of(struct keyed_row *row)
{
    return ((const struct figures *)keyed_row_figures(row))->calls;
}

static uint64_t time_of(struct keyed_row *row)
{
    return calls_of(row) ? ((const struct figures *)keyed_row_figures(row))->total_ns + 1 : 0;
}

static void set_times(struct cell *cells, const struct figures *figures)
{
    cell_set_number(&cells[COLUMN_RETURNS], figures->returns);
    if (!figures->returns) {
        for (int column = COLUMN_TOTAL; column <= COLUMN_MEAN; column++)
            cell_set_null(&cells[column]);
        return;
    }
    cell_set_number(&cells[COLUMN_TOTAL], figures->total_ns);
    cell_set_number(&cells[COLUMN_SELF], figures->self_ns);
    cell_set_number(&cells[COLUMN_MEAN], figures->durations_ns / figures->returns);
}

static void add_rows(void *context, struct ranking ranking)
{
    struct filling *filling = context;
    const struct funcs *funcs = filling->funcs;
    SCOPED_BUFFER room = {0};

    while (ranking.count && !ranking.items[ranking.count - 1].weight)
        ranking.count--;
    size_t shown = ranking_shown(funcs->options, ranking.count);

    if (shown)
        table_add_section(filling->table, owners_title(&funcs->owners, ranking.owner, &room), NULL);
    for (size_t i = 0; i < shown; i++) {
        const char *path = ranking.items[i].row->path;
        uint64_t calls = calls_of(ranking.items[i].row);
        struct cell *cells =
            table_add_row(filling->table, filling->table->section_count - 1, ROW_DATA);

        cell_set_number(&cells[COLUMN_CALLS], calls);
        cell_set_real(&cells[COLUMN_RATE], (double)calls / filling->seconds);
        set_times(cells, keyed_row_figures(ranking.items[i].row));
        cell_set_text(&cells[COLUMN_SYMBOL], ranking.items[i].row == funcs->counts.other
                                                 ? "other"
                                                 : path + strlen(path) + 1);
        cell_set_text(&cells[COLUMN_OBJECT], basename(path));
        cell_set_text(&cells[COLUMN_PATH], path);
        owners_name_row(&funcs->owners, ranking.owner, &cells[COLUMN_OWNER]);
    }
    filling->left_out += ranking.count - shown;
}

/* Returns how many functions are in that state. */
static size_t add_omissions(const struct funcs *funcs, const struct model *model,
                            enum probe_state state, struct table *table, struct buffer *names)
{
    const uint8_t *states = (const void *)funcs->states.data;
    size_t found = 0;

    for (uint32_t id = 1; id < funcs->states.size; id++) {
        const struct frame *frame = stacks_find_frame(&model->stacks, id);

        if (!(states[id] & 1U << state))
            continue;
        if (++found <= MOST_NAMED)
            buffer_add_format(names, "%s%s", found > 1 ? ", " : "", frame->symbol);
        if (!table || state == PROBE_WATCHED)
            continue;
        struct cell *cells = table_add_row(table, 0, ROW_DATA);

        cell_set_text(&cells[0], frame->symbol);
        cell_set_text(&cells[1], frame_object_name(frame));
        cell_set_text(&cells[2], reasons[state]);
    }
    if (found > MOST_NAMED)
        buffer_add_format(names, " and %zu more", found - MOST_NAMED);
    return found;
}

static void add_coverage(const struct funcs *funcs, const struct model *model, struct sheet *sheet)
{
    struct table *table =
        funcs->options->json
            ? sheet_add_table(sheet, "left_out", omission_columns, ARRAY_LENGTH(omission_columns))
            : NULL;

    for (enum probe_state state = 0; state < PROBE_STATES; state++) {
        SCOPED_BUFFER names = {0};
        size_t found = add_omissions(funcs, model, state, table, &names);

        if (state == PROBE_WATCHED)
            sheet_add_number(sheet, "watched", "functions watched", CELL_COUNT, found);
        else if (found)
            sheet_add_text(sheet, ITEM_NOTE, "calls of %s are left out: %s.", buffer_text(&names),
                           reasons[state]);
    }
}

static void add_time_notes(const struct funcs *funcs, const struct model *model,
                           struct sheet *sheet)
{
    uint64_t untimed = funcs->total - MIN(funcs->returns, funcs->total);

    if (funcs->returns && funcs->self_ns / funcs->returns < BRIEF_CALL_NS)
        sheet_add_text(sheet, ITEM_NOTE,
                       "hooks are a large part of these times, since the calls are so brief; "
                       "fewer functions give truer times.");
    if (!(model->start->wants & WANT_RETURNS))
        sheet_add_text(sheet, ITEM_NOTE, "times were not recorded; record with -T to have them.");
    else if (untimed)
        sheet_add_text(sheet, ITEM_NOTE,
                       "%" PRIu64 " call%s no time: still running, or left by exit, longjmp, an "
                       "exception or a jump through a pointer.",
                       untimed, untimed == 1 ? " has" : "s have");
}

/* ftrace has buffers of its own, so its losses are not those of the other reports. */
static void add_gaps(const struct funcs *funcs, struct model model, struct sheet *sheet)
{
    model.lost_records = funcs->losses.counts[LOSS_FUNCTIONS];
    if (model.lost_records)
        model.gaps |= 1U << GAP_LOST_RECORDS;
    report_add_gaps(sheet, &model);
}

static void funcs_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct funcs *funcs = state;
    struct filling filling = {funcs, .seconds = (double)MAX(model->time_ns, 1) / (double)SECOND};

    report_add_title(sheet, model, "Function calls", false);
    filling.table = sheet_add_table(sheet, "rows", funcs->columns, COLUMNS);
    ranking_visit(&funcs->counts, funcs->options->times ? time_of : calls_of, add_rows, &filling);
    if (!funcs->total)
        sheet_add_text(sheet, ITEM_LINE, "No matching function was called.");
    report_add_rows_left_out(sheet, filling.left_out);
    callers_add_table(&funcs->callers, sheet,
                      funcs->options->times ? CALLERS_BY_TIMED_FUNCTION : CALLERS_BY_FUNCTION);
    sheet_add_number(sheet, "calls", "calls", CELL_COUNT, funcs->total);
    report_add_elapsed(sheet, model);
    if (!sheet->is_interval)
        add_coverage(funcs, model, sheet);
    if (funcs->options->has_kernel_functions && model->start->engine != ENGINE_PERF)
        sheet_add_text(sheet, ITEM_NOTE,
                       "the program was traced too, and the kernel's work for that is counted.");
    if (funcs->options->times)
        add_time_notes(funcs, model, sheet);
    if (funcs->counts.other)
        sheet_add_text(sheet, ITEM_NOTE,
                       "%" PRIu64 " calls are in the row 'other'; try --by command.",
                       calls_of(funcs->counts.other));
    owners_add_note(&funcs->owners, sheet);
    add_gaps(funcs, *model, sheet);
}

static bool has_kernel_functions(const struct report_options *options)
{
    return options->has_kernel_functions;
}

const struct report funcs_report = {
    .type = "funcs",
    .name = "Funcs",
    .takes = TAKES_ROWS | TAKES_GROUPING | TAKES_TIMES | TAKES_STACKS,
    .calls = "!all",
    .unaffected_by =
        GAPS_IN_BYTES | GAPS_IN_OPERATIONS | GAPS_IN_MACHINE_CALLS | 1 << GAP_LOST_RECORDS,
    .on_machine = &funcs_report,
    .is_by_interval = has_kernel_functions,
    .wants = funcs_wants,
    .create = funcs_create,
    .destroy = funcs_destroy,
    .observe = funcs_observe,
    .fill = funcs_fill,
};
