/* --stalls: each time that an event loop stayed away from its wait for too long. */
#include "base/array.h"
#include "report/common/generated_code.h"
#include "report/common/ranking.h"
#include "report/common/report.h"
#include "report/diagnose/loop_watch.h"
#include "table/stack_text.h"

enum { MOST_KEPT = 10000, FRAMES_WITHOUT_K = 12 };

enum { DURATION, START, TID, THREAD, CALL, CALLER, PID, IS_OPEN, FRAMES, COLUMNS };

struct stalls {
    const struct report_options *options;
    struct loop_watch watch;
    struct stalls_list longest;
    uint64_t count;
    uint64_t total_ns;
    struct generated_code generated;
};

static uint32_t stalls_wants(const struct report_options *options)
{
    (void)options;
    return WANT_CALLS | WANT_STALLS;
}

static int compare_stalls(const void *left, const void *right)
{
    const struct stall *first = left;
    const struct stall *second = right;

    if (first->duration_ns != second->duration_ns)
        return first->duration_ns > second->duration_ns ? -1 : 1;
    return (first->start_ns > second->start_ns) - (first->start_ns < second->start_ns);
}

static void keep_longest(struct stalls *stalls)
{
    vector_sort(&stalls->longest, compare_stalls);
    stalls->longest.count = MIN(stalls->longest.count, (size_t)MOST_KEPT);
}

static void take_stall(void *state, const struct stall *stall, const struct task *task)
{
    struct stalls *stalls = state;

    stalls->count++;
    stalls->total_ns += stall->duration_ns;
    generated_code_add(&stalls->generated, task, stall->stack, stall->duration_ns);
    vector_add(&stalls->longest, *stall);
    if (stalls->longest.count == 2 * (size_t)MOST_KEPT)
        keep_longest(stalls);
}

static void *stalls_create(const struct report_options *options, struct error *error)
{
    if (options->calls_chosen || options->calls_sifted) {
        error_set(error, "--stalls cannot go with a filter of calls: a wait that is left out would "
                         "look like a stall");
        return NULL;
    }
    struct stalls *stalls = memory_zeroed(1, sizeof *stalls);

    stalls->options = options;
    stalls->watch =
        (struct loop_watch){loop_watch_limit(options), .take_stall = take_stall, .context = stalls};
    return stalls;
}

static void stalls_destroy(void *state)
{
    struct stalls *stalls = state;

    loop_watch_free(&stalls->watch);
    vector_free(&stalls->longest);
    free(stalls);
}

static void stalls_observe(void *state, const struct observation *observation)
{
    loop_watch_observe(&((struct stalls *)state)->watch, observation);
}

static void add_row(const struct stalls *stalls, struct table *table, const struct stall *stall)
{
    struct cell *cells = table_add_row(table, 0, ROW_DATA);
    const struct frame *caller = stack_script_caller(stall->stack);

    cell_set_number(&cells[DURATION], stall->duration_ns);
    cell_set_number(&cells[START], stall->start_ns);
    cell_set_number(&cells[TID], (uint32_t)stall->thread.tid);
    cell_set_number(&cells[PID], (uint32_t)stall->thread.pid);
    cell_set_text(&cells[THREAD], stall->thread.name);
    cell_set_number(&cells[IS_OPEN], stall->is_open);
    if (stall->call)
        cell_set_text(&cells[CALL], stall->call->name);
    cell_set_text(&cells[CALLER], caller ? "" : "unknown");
    if (!caller)
        return;
    frame_add_caller(caller, stalls->options->stacks == STACKS_LINES, cells[CALLER].data);
    if (!stalls->options->json)
        return;
    cell_set_bytes(&cells[FRAMES], "", 0);
    for (size_t i = 0; i < stall->stack->depth; i++) {
        frame_add_label(stall->stack->frames[i], true, cells[FRAMES].data);
        buffer_add_char(cells[FRAMES].data, '\0');
    }
}

static void add_stack(struct sheet *sheet, const struct stall *stall, size_t limit)
{
    const struct stack *stack = stall->stack;
    SCOPED_BUFFER text = {0};

    frame_add_caller(stack_script_caller(stack), false, &text);
    sheet_add_text(sheet, ITEM_TITLE, "The longest stall in %s", buffer_text(&text));
    for (size_t i = 0; i < stack_shown_depth(stack, limit); i++) {
        text.size = 0;
        frame_add_text(stack->frames[i], true, &text);
        sheet_add_text(sheet, ITEM_CODE, " > %s", buffer_text(&text));
    }
    if (stack_ending(stack, limit))
        sheet_add_text(sheet, ITEM_CODE, " > %s", stack_ending(stack, 0) ?: "-k shows the rest");
}

/* One for each caller; without -k, only the start of the first. */
static void add_stacks(const struct stalls *stalls, struct sheet *sheet, const struct stall *listed,
                       size_t shown)
{
    struct keyed_table seen = {0};

    for (size_t i = 0; i < shown && (stalls->options->stacks || !seen.count); i++) {
        const struct stall *stall = &listed[i];
        const struct frame *caller = stack_script_caller(stall->stack);

        if (!caller || keyed_table_find(&seen, 0, caller->symbol, strlen(caller->symbol)))
            continue;
        keyed_table_get(&seen, 0, caller->symbol, strlen(caller->symbol));
        add_stack(sheet, stall, stalls->options->stacks ? 0 : FRAMES_WITHOUT_K);
    }
    keyed_table_free(&seen);
}

static void stalls_fill(void *state, const struct model *model, struct sheet *sheet)
{
    static const struct column columns[COLUMNS] = {
        [DURATION] = {"duration_ns", "lasted", CELL_DURATION, 0},
        [START] = {"start_ns", "from", CELL_DURATION, 0},
        [TID] = {"tid", "tid", CELL_COUNT, COLUMN_IS_ID},
        [THREAD] = {"thread", "thread", CELL_TEXT, EXPENDABLE(1)},
        [CALL] = {"call", "blocked in", CELL_TEXT, 0},
        [CALLER] = {"caller", "caller", CELL_PATH, 0},
        [PID] = {"pid", NULL, CELL_COUNT, 0},
        [IS_OPEN] = {"unfinished", NULL, CELL_FLAG, 0},
        [FRAMES] = {"frames", NULL, CELL_WORDS, 0},
    };
    struct stalls *stalls = state;
    SCOPED struct stalls_list listed = {0};
    bool has_open = false;

    keep_longest(stalls);
    vector_copy(&listed, &stalls->longest);
    size_t ended = listed.count;
    uint64_t total_ns = stalls->total_ns;

    loop_watch_add_open(&stalls->watch, &listed);
    uint64_t count = stalls->count + listed.count - ended;

    for (size_t i = ended; i < listed.count; i++)
        total_ns += listed.items[i].duration_ns;
    vector_sort(&listed, compare_stalls);
    size_t shown = ranking_shown(stalls->options, listed.count);

    report_add_title(sheet, model, "Stalls", true);
    sheet_add_number(sheet, "stalls", "stalls", CELL_COUNT, count);
    sheet_add_number(sheet, "limit_ns", "each over", CELL_DURATION, stalls->watch.limit_ns);
    sheet_add_number(sheet, "total_ns", "in all", CELL_DURATION, total_ns);
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
    struct table *table = sheet_add_table(sheet, "rows", columns, COLUMNS);

    table->has_symbols = true;
    for (size_t i = 0; i < shown; i++) {
        add_row(stalls, table, &listed.items[i]);
        has_open |= listed.items[i].is_open;
    }
    if (!stalls->watch.has_seen_loop)
        sheet_add_text(sheet, ITEM_LINE,
                       "No thread was seen to wait in an event loop; see --stuck.");
    report_add_rows_left_out(sheet, listed.count - shown);
    add_stacks(stalls, sheet, listed.items, shown);
    if (has_open)
        sheet_add_text(sheet, ITEM_NOTE,
                       "a stall was still going on, so its time is only a lower bound.");
    if (stalls->count > ended)
        sheet_add_text(sheet, ITEM_NOTE, "only the %d longest are kept.", MOST_KEPT);
    if (shown && !(model->start->wants & WANT_STALLS))
        sheet_add_text(sheet, ITEM_NOTE, "callers were not recorded; record with --stalls.");
    generated_code_add_note(&stalls->generated, model, sheet);
    report_add_gaps(sheet, model);
}

const struct report stalls_report = {
    .type = "stalls",
    .name = "Stalls",
    .takes = TAKES_STACKS | TAKES_ROWS | TAKES_TIMES,
    .unaffected_by = GAPS_BESIDE_CALLS,
    .wants = stalls_wants,
    .create = stalls_create,
    .destroy = stalls_destroy,
    .observe = stalls_observe,
    .fill = stalls_fill,
};
