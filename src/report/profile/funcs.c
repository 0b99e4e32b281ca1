/* --funcs: how often each function was called. */
#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"
#include "report/common/ranking.h"
#include "report/common/report.h"

#include <inttypes.h>

enum { COLUMN_CALLS, COLUMN_RATE, COLUMN_SYMBOL, COLUMN_OBJECT, COLUMN_PATH, COLUMN_OWNER };

enum { MOST_NAMED = 5 };

struct funcs {
    const struct report_options *options;
    struct owners owners;
    struct keyed_table counts; /* by owner, and by the object's path, a NUL and the symbol */
    struct buffer states;      /* a byte for each frame, with a bit for each enum probe_state */
    struct buffer key;
    uint64_t total;
    uint64_t unlisted;
};

struct filling {
    const struct funcs *funcs;
    struct table *table;
    double seconds;
    size_t left_out;
};

static const struct column columns[] = {
    {"calls", "calls", CELL_COUNT, 0},    {"per_second", "a second", CELL_RATE, EXPENDABLE(1)},
    {"symbol", "function", CELL_PATH, 0}, {"object", "object", CELL_TEXT, 0},
    {"path", NULL, CELL_PATH, 0},         OWNER_COLUMNS,
};

static const struct column omission_columns[] = {
    {"symbol", NULL, CELL_TEXT, 0}, {"object", NULL, CELL_TEXT, 0}, {"reason", NULL, CELL_TEXT, 0}};

static const char *const reasons[PROBE_STATES] = {
    [PROBE_UNSAFE] = "the first instruction cannot be run in another place",
    [PROBE_NO_ROOM] = "the process could not be given memory to step in",
    [PROBE_OVER_LIMIT] = "the process had reached the limit of functions",
};

static uint32_t funcs_wants(const struct report_options *options)
{
    (void)options;
    return WANT_FUNCTIONS;
}

static void *funcs_create(const struct report_options *options, struct error *error)
{
    struct funcs *funcs = memory_zeroed(1, sizeof *funcs);

    (void)error;
    funcs->options = options;
    funcs->owners.grouping = options->grouping;
    funcs->counts.figures_size = sizeof(uint64_t);
    return funcs;
}

static void funcs_destroy(void *state)
{
    struct funcs *funcs = state;

    owners_free(&funcs->owners);
    keyed_table_free(&funcs->counts);
    buffer_free(&funcs->states);
    buffer_free(&funcs->key);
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

static void count(struct funcs *funcs, const struct observation *observation, bool takes_back)
{
    const struct frame *frame = observation->function;
    struct buffer *key = &funcs->key;

    key->size = 0;
    buffer_add(key, frame->object, strlen(frame->object) + 1);
    buffer_add_text(key, frame->symbol);
    struct keyed_row *row = keyed_table_get(
        &funcs->counts, owners_tag(owners_find(&funcs->owners, observation->task), 0), key->data,
        key->size);
    uint64_t *calls = row == funcs->counts.other ? &funcs->unlisted : keyed_row_figures(row);
    uint64_t change = takes_back ? -(uint64_t)(*calls != 0) : 1;

    *calls += change;
    funcs->total += change;
}

static void funcs_observe(void *state, const struct observation *observation)
{
    struct funcs *funcs = state;
    const struct event *event = observation->event;

    if (!observation->function || !observation->selected)
        return;
    if (event->kind == EVENT_PROBE)
        note_state(funcs, EVENT_AS(event_probe, event));
    else if (!(event->flags & (FUNCTION_RETURNED | FUNCTION_UNWOUND)))
        count(funcs, observation, event->flags & FUNCTION_UNDONE);
}

static uint64_t calls_of(struct keyed_row *row)
{
    return *(const uint64_t *)keyed_row_figures(row);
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
        uint64_t calls = ranking.items[i].weight;
        struct cell *cells =
            table_add_row(filling->table, filling->table->section_count - 1, ROW_DATA);

        cell_set_number(&cells[COLUMN_CALLS], calls);
        cell_set_real(&cells[COLUMN_RATE], (double)calls / filling->seconds);
        cell_set_text(&cells[COLUMN_SYMBOL], path + strlen(path) + 1);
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

static void funcs_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct funcs *funcs = state;
    struct filling filling = {funcs, .seconds = (double)MAX(model->time_ns, 1) / (double)SECOND};

    report_add_title(sheet, model, "Function calls", false);
    filling.table = sheet_add_table(sheet, "rows", columns, ARRAY_LENGTH(columns));
    ranking_visit(&funcs->counts, calls_of, add_rows, &filling);
    if (!funcs->total)
        sheet_add_text(sheet, ITEM_LINE, "No matching function was called.");
    report_add_rows_left_out(sheet, filling.left_out);
    sheet_add_number(sheet, "calls", "calls", CELL_COUNT, funcs->total);
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
    add_coverage(funcs, model, sheet);
    if (funcs->unlisted)
        sheet_add_text(sheet, ITEM_NOTE, "%" PRIu64 " calls are in no row; try --by command.",
                       funcs->unlisted);
    owners_add_note(&funcs->owners, sheet);
    report_add_gaps(sheet, model);
}

const struct report funcs_report = {
    .type = "funcs",
    .name = "Funcs",
    .takes = TAKES_ROWS | TAKES_GROUPING,
    .calls = "!all",
    .wants = funcs_wants,
    .create = funcs_create,
    .destroy = funcs_destroy,
    .observe = funcs_observe,
    .fill = funcs_fill,
};
