/* --leaks: what was opened or mapped during the trace and is still held, by the stack that made it.
 */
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
    return options->leak_kinds ?: (1U << HOLDING_KINDS) - 1;
}

static uint32_t leaks_wants(const struct report_options *options)
{
    (void)options;
    return HOLDINGS_WANTS | WANT_STACKS;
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

/* Descriptors come before any mapping. */
static uint64_t weigh_site(struct keyed_row *row)
{
    const uint64_t most_bytes = UINT64_C(1) << 44;
    const struct holding_site *site = keyed_row_figures(row);

    if (!site->count)
        return 0;
    return site->kind == HOLDING_DESCRIPTOR ? most_bytes + site->count
                                            : MIN(site->bytes, most_bytes);
}

static void name_stack(struct cell *row, const struct stack *stack, bool with_lines)
{
    const struct frame *caller = stack_caller(stack);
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

static struct cell *add_row(struct table *table, const struct holding_site *site,
                            const struct report_options *options)
{
    struct cell *row = table_add_row(table, table->section_count - 1, ROW_DATA);
    SCOPED_BUFFER what = {0};

    cell_set_text(&row[KIND], site->kind == HOLDING_DESCRIPTOR ? "descriptor" : "mapping");
    cell_set_number(&row[COUNT], site->count);
    cell_set_number(&row[BYTES], site->bytes);
    name_stack(row, site->stack, options->stacks == STACKS_LINES);
    buffer_add_format(&what, "%s%s", site->path ?: site->call->name,
                      site->has_other_paths ? ", ..." : "");
    cell_set_text(&row[WHAT], buffer_text(&what));
    if (site->path)
        cell_set_text(&row[PATH], site->path);
    cell_set_text(&row[CALL], site->call->name);
    if (options->at_intervals)
        set_growth(row, site);
    return row;
}

static void add_sites(void *context, struct ranking ranking)
{
    struct filling *filling = context;
    const struct report_options *options = filling->leaks->options;
    const struct owners *owners = &filling->leaks->holdings.owners;
    SCOPED_BUFFER room = {0};
    size_t held = 0;

    while (held < ranking.count && ranking.items[held].weight)
        held++;
    size_t shown = ranking_shown(options, held);

    if (held)
        table_add_section(filling->table, owners_title(owners, ranking.owner, &room), NULL);
    for (size_t i = 0; i < ranking.count; i++) {
        struct holding_site *site = keyed_row_figures(ranking.items[i].row);

        if (i < shown)
            owners_name_row(owners, ranking.owner, &add_row(filling->table, site, options)[OWNER]);
        site->shown_count = site->count;
        site->shown_bytes = site->bytes;
    }
    filling->left_out += held - shown;
}

static void leaks_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct leaks *leaks = state;
    const struct holdings *holdings = &leaks->holdings;

    report_add_title(sheet, model, "Descriptors and mappings", false);
    struct filling filling = {leaks, sheet_add_table(sheet, "rows", leaks->columns, COLUMNS), 0};

    ranking_visit(&holdings->sites, weigh_site, add_sites, &filling);
    report_add_rows_left_out(sheet, filling.left_out);
    if (filling.table->row_count == 0)
        sheet_add_text(sheet, ITEM_LINE, "Nothing that was opened or mapped is still held.");
    else
        sheet_add_text(sheet, ITEM_NOTE,
                       "what is held need not be lost; look for what keeps growing.");
    sheet_add_text(sheet, ITEM_NOTE, "blocks on the heap are not followed.");
    if (holdings->unfollowed)
        sheet_add_text(sheet, ITEM_NOTE,
                       "to save memory, %" PRIu64 " were not followed, so counts may be low.",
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
    .wants = leaks_wants,
    .create = leaks_create,
    .destroy = leaks_destroy,
    .observe = leaks_observe,
    .fill = leaks_fill,
};
