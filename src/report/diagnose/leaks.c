/* --leaks: what was opened, allocated or mapped during the trace and is still held, by the stack
 * that made it. */
#include "base/array.h"
#include "report/common/ranking.h"
#include "report/common/report.h"
#include "report/diagnose/holdings.h"
#include "table/stack_text.h"

#include <inttypes.h>

enum { SHOWN_FRAMES = 4 };
enum {
    KIND,
    COUNT,
    BYTES,
    GROWTH,
    CALLER,
    WHAT,
    FROM,
    PATH,
    CALL,
    STACK,
    COUNT_GROWTH,
    BYTES_GROWTH,
    OWNER,
    COLUMNS = OWNER + 3
};

struct leaks {
    const struct report_options *options;
    struct holdings holdings;
    struct column columns[COLUMNS];
};

struct filling {
    struct leaks *leaks;
    struct table *table;
    size_t left_out;
};

static unsigned kinds_of(const struct report_options *options)
{
    return options->leak_kinds
               ?: ((1U << HOLDING_KINDS) - 1) &
                      ~((unsigned)options->leaves_out_heap << HOLDING_HEAP);
}

static uint32_t leaks_wants(const struct report_options *options)
{
    unsigned kinds = kinds_of(options);

    return WANT_STACKS | (kinds & 1U << HOLDING_HEAP ? WANT_HEAP : 0) |
           (kinds == 1U << HOLDING_HEAP ? 0 : HOLDINGS_WANTS);
}

static void leaks_add_calls(const struct report_options *options, struct selection *calls)
{
    holdings_add_calls(kinds_of(options), calls);
}

static void *leaks_create(const struct report_options *options, struct error *error)
{
    static const struct column columns[COLUMNS] = {
        [KIND] = {"kind", "kind", CELL_TEXT, 0},
        [COUNT] = {"count", "held", CELL_COUNT, 0},
        [BYTES] = {"bytes", "bytes", CELL_BYTES, 0},
        [GROWTH] = {NULL, NULL, CELL_FORMATTED, 0},
        [CALLER] = {"caller", "caller", CELL_PATH, 0},
        [WHAT] = {NULL, "file or call", CELL_PATH, 0},
        [FROM] = {NULL, "from", CELL_REMARK, 0},
        [PATH] = {"path", NULL, CELL_PATH, 0},
        [CALL] = {"call", NULL, CELL_TEXT, 0},
        [STACK] = {"stack", NULL, CELL_WORDS, 0},
        [COUNT_GROWTH] = {"count_growth", NULL, CELL_SIGNED, 0},
        [BYTES_GROWTH] = {"bytes_growth", NULL, CELL_SIGNED, 0},
        [OWNER] = OWNER_COLUMNS,
    };

    if (!holdings_can_be_followed(options)) {
        error_set(error, "--leaks must see every call that gives something back, so no filter may "
                         "leave calls out");
        return NULL;
    }
    struct leaks *leaks = memory_zeroed(1, sizeof *leaks);

    leaks->options = options;
    leaks->holdings.kinds = kinds_of(options);
    leaks->holdings.owners.grouping = options->grouping;
    memcpy(leaks->columns, columns, sizeof columns);
    leaks->columns[GROWTH].heading = options->at_intervals ? "growth" : NULL;
    return leaks;
}

static void leaks_destroy(void *state)
{
    holdings_free(&((struct leaks *)state)->holdings);
    free(state);
}

static void leaks_observe(void *state, const struct observation *observation)
{
    holdings_observe(&((struct leaks *)state)->holdings, observation);
}

static const struct holding_site *site_at(struct ranking ranking, size_t index)
{
    return keyed_row_figures(ranking.items[index].row);
}

static uint64_t weigh_site(struct keyed_row *row)
{
    const struct holding_site *site = keyed_row_figures(row);

    return site->count ? MAX(site->bytes, site->count) : 0;
}

static void name_stack(struct cell *row, const struct holding_site *site, bool with_lines)
{
    const struct stack *stack = site->stack;
    const struct frame *caller = (site->call ? stack_caller : stack_caller_of_entry)(stack);
    SCOPED_BUFFER name = {0};
    SCOPED_BUFFER all = {0};
    SCOPED_BUFFER from = {0};
    size_t shown = 0;
    bool is_above = false;

    if (caller)
        frame_add_caller(caller, with_lines, &name);
    cell_set_text(&row[CALLER], caller ? buffer_text(&name) : "unknown");
    for (size_t i = 0; caller && i < stack->depth; i++) {
        const struct frame *frame = stack->frames[i];

        frame_add_label(frame, with_lines, &all);
        buffer_add_char(&all, '\0');
        if (is_above && !(frame->flags & FRAME_WRAPPER) && shown++ < SHOWN_FRAMES) {
            buffer_add_text(&from, from.size ? " < " : "from ");
            frame_add_label(frame, with_lines, &from);
        }
        is_above |= frame == caller;
    }
    cell_set_bytes(&row[STACK], all.data, all.size);
    if (from.size)
        cell_set_bytes(&row[FROM], from.data, from.size);
}

static void set_growth(struct cell *row, const struct holding_site *site)
{
    int64_t growth = (int64_t)(site->count - site->shown_count);
    SCOPED_BUFFER text = {0};

    cell_set_number(&row[COUNT_GROWTH], (uint64_t)growth);
    cell_set_number(&row[BYTES_GROWTH], site->bytes - site->shown_bytes);
    buffer_add_format(&text, growth ? "%+" PRId64 : "%" PRId64, growth);
    cell_set_text(&row[GROWTH], buffer_text(&text));
}

static const char *allocator_of(const struct stack *stack)
{
    for (size_t i = 0; stack && i < stack->depth; i++)
        if (!(stack->frames[i]->flags & FRAME_INLINED))
            return stack->frames[i]->symbol;
    return "";
}

static struct cell *add_row(struct table *table, const struct holding_site *site,
                            const struct report_options *options)
{
    struct cell *row = table_add_row(table, table->section_count - 1, ROW_DATA);
    const char *call = site->call ? site->call->name : allocator_of(site->stack);
    SCOPED_BUFFER what = {0};

    cell_set_text(&row[KIND], holding_kind_names[site->kind]);
    cell_set_number(&row[COUNT], site->count);
    cell_set_number(&row[BYTES], site->bytes);
    name_stack(row, site, options->stacks == STACKS_LINES);
    buffer_add_format(&what, "%s%s", site->path ?: call, site->has_other_paths ? ", ..." : "");
    cell_set_text(&row[WHAT], buffer_text(&what));
    if (site->path)
        cell_set_text(&row[PATH], site->path);
    cell_set_text(&row[CALL], call);
    if (options->at_intervals)
        set_growth(row, site);
    return row;
}

static void add_kind(struct filling *filling, struct ranking ranking, enum holding_kind kind)
{
    const struct report_options *options = filling->leaks->options;
    size_t held = 0;

    for (size_t i = 0; i < ranking.count; i++)
        held += site_at(ranking, i)->count && site_at(ranking, i)->kind == kind;
    size_t shown = ranking_shown(options, held);

    filling->left_out += held - shown;
    for (size_t i = 0; shown; i++) {
        if (site_at(ranking, i)->kind != kind)
            continue;
        owners_name_row(&filling->leaks->holdings.owners, ranking.owner,
                        &add_row(filling->table, site_at(ranking, i), options)[OWNER]);
        shown--;
    }
}

/* Bytes of one kind say little against those of another, and a leak is the same thing over and
 * over. So the kind whose largest row has the highest count comes first. */
static void add_sites(void *context, struct ranking ranking)
{
    struct filling *filling = context;
    uint64_t counts[HOLDING_KINDS] = {0};
    SCOPED_BUFFER room = {0};

    for (size_t i = 0; i < ranking.count; i++)
        counts[site_at(ranking, i)->kind] =
            counts[site_at(ranking, i)->kind] ?: site_at(ranking, i)->count;
    if (ranking.count && ranking.items[0].weight)
        table_add_section(filling->table,
                          owners_title(&filling->leaks->holdings.owners, ranking.owner, &room),
                          NULL);
    for (int round = 0; round < HOLDING_KINDS; round++) {
        enum holding_kind first = 0;

        for (enum holding_kind kind = 0; kind < HOLDING_KINDS; kind++)
            first = counts[kind] > counts[first] ? kind : first;
        if (counts[first])
            add_kind(filling, ranking, first);
        counts[first] = 0;
    }
    for (size_t i = 0; i < ranking.count; i++) {
        struct holding_site *site = keyed_row_figures(ranking.items[i].row);

        site->shown_count = site->count;
        site->shown_bytes = site->bytes;
    }
}

/* Of the kinds that were followed. */
static const char *words_for_made(unsigned kinds, const struct model *model)
{
    bool opened = kinds & 1U << HOLDING_DESCRIPTOR;
    bool mapped = kinds & 1U << HOLDING_MAPPING;

    if (!(kinds & 1U << HOLDING_HEAP && model->start->wants & WANT_HEAP))
        return opened && mapped ? "opened or mapped" : opened ? "opened" : "mapped";
    if (opened)
        return mapped ? "opened, allocated or mapped" : "opened or allocated";
    return mapped ? "allocated or mapped" : "allocated";
}

static void leaks_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct leaks *leaks = state;
    const struct holdings *holdings = &leaks->holdings;

    report_add_title(sheet, model, "Possible leaks", false);
    struct filling filling = {leaks, sheet_add_table(sheet, "rows", leaks->columns, COLUMNS), 0};

    ranking_visit(&holdings->sites, weigh_site, add_sites, &filling);
    report_add_rows_left_out(sheet, filling.left_out);
    if (filling.table->row_count == 0)
        sheet_add_text(sheet, ITEM_LINE, "Nothing that was %s is still held.",
                       words_for_made(holdings->kinds, model));
    else
        sheet_add_text(sheet, ITEM_NOTE,
                       "what is held need not be lost; look for what keeps growing.");
    if (!(model->start->wants & WANT_HEAP) && holdings->kinds & 1U << HOLDING_HEAP)
        sheet_add_text(sheet, ITEM_NOTE,
                       "the heap was not recorded; record with --leaks to have it.");
    else if (leaks->options->leaves_out_heap)
        sheet_add_text(sheet, ITEM_NOTE,
                       "the heap needs hooks, so it is left out here; try --leaks=heap alone.");
    if (holdings->unfollowed)
        sheet_add_text(sheet, ITEM_NOTE,
                       "to save memory, %" PRIu64 " items are left out, so counts may be low.",
                       holdings->unfollowed);
    owners_add_note(&holdings->owners, sheet);
    report_add_gaps(sheet, model);
}

const struct report leaks_report = {
    .type = "leaks",
    .name = "Leaks",
    .takes = TAKES_STACKS | TAKES_ROWS | TAKES_GROUPING | TAKES_PATHS,
    .calls = "none",
    .add_calls = leaks_add_calls,
    .unaffected_by = GAPS_IN_BYTES,
    .wants = leaks_wants,
    .create = leaks_create,
    .destroy = leaks_destroy,
    .observe = leaks_observe,
    .fill = leaks_fill,
};
