#include "report/profile/spot_tables.h"

#include "base/array.h"
#include "base/memory.h"
#include "base/units.h"
#include "report/common/ranking.h"
#include "report/common/report.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CALLERS_SHOWN = 4 };

/* Text has columns of its own for names, which it cuts to fit. */
enum {
    COLUMN_SYMBOL,
    COLUMN_OBJECT,
    COLUMN_PATH,
    COLUMN_CALLER,
    COLUMN_CALLER_OBJECT,
    COLUMN_SOURCE,
    COLUMN_LINE,
    COLUMN_STATE,
    COLUMN_CALL,
    COLUMN_PERCENT,
    COLUMN_SELF,
    COLUMN_TOTAL,
    COLUMN_TIME,
    COLUMN_EVENTS,
    COLUMN_SAMPLES,
    COLUMN_DOING_TEXT,
    COLUMN_LINE_TEXT,
    COLUMN_SYMBOL_TEXT,
    COLUMN_OBJECT_TEXT,
    COLUMN_OWNER,
    COLUMN_COUNT = COLUMN_OWNER + 3
};

_Static_assert((int)COLUMN_COUNT <= (int)SPOT_COLUMN_COUNT, "the columns fit");

static const struct column usual_columns[COLUMN_COUNT] = {
    {"symbol", NULL, CELL_TEXT, 0},
    {"object", NULL, CELL_TEXT, 0},
    {"path", NULL, CELL_TEXT, 0},
    {"caller", NULL, CELL_TEXT, 0},
    {"caller_object", NULL, CELL_TEXT, 0},
    {"source", NULL, CELL_TEXT, 0},
    {"line", NULL, CELL_COUNT, 0},
    {"state", NULL, CELL_TEXT, 0},
    {"call", NULL, CELL_TEXT, 0},
    {"percent", "share", CELL_PERCENT, 0},
    {"self_percent", NULL, CELL_PERCENT, 0},
    {"total_percent", NULL, CELL_PERCENT, 0},
    {"time_ns", NULL, CELL_DURATION, 0},
    {"events", NULL, CELL_COUNT, 0},
    {"samples", NULL, CELL_COUNT, EXPENDABLE(2)},
    {NULL, NULL, CELL_TEXT, 0},
    {NULL, NULL, CELL_WORDS, 0},
    {NULL, "function", CELL_WORDS, 0},
    {NULL, "object", CELL_WORDS, EXPENDABLE(1)},
    OWNER_COLUMNS,
};

struct entry {
    const struct spot *spot;
    uint32_t owner;
    uint32_t order;
    uint64_t owner_weight;
};

struct entries {
    struct entry *items;
    size_t count;
};

static int descending(uint64_t first, uint64_t second)
{
    return (first < second) - (first > second);
}

static int compare_by_weight(const void *left, const void *right)
{
    const struct entry *first = left;
    const struct entry *second = right;

    return descending(first->owner_weight, second->owner_weight)
               ?: descending(second->owner, first->owner)
               ?: descending(first->spot->weight, second->spot->weight)
               ?: descending(second->order, first->order);
}

static int compare_functions(const struct entry *first, const struct entry *second)
{
    return descending(first->owner, second->owner)
               ?: descending((uintptr_t)first->spot->key.function,
                             (uintptr_t)second->spot->key.function);
}

static int compare_by_function(const void *left, const void *right)
{
    return compare_functions(left, right) ?: compare_by_weight(left, right);
}

static struct entries list_entries(const struct spot_tables *tables, enum spot_table kind,
                                   int (*compare)(const void *, const void *))
{
    const struct keyed_table *rows = &tables->spots->tables[kind];
    struct entries entries = {memory_zeroed(rows->count + 1, sizeof *entries.items), rows->count};

    for (size_t i = 0; i < rows->count; i++) {
        struct keyed_row *row = rows->rows[i];

        entries.items[i] = (struct entry){keyed_row_figures(row), (uint32_t)row->tag, row->order,
                                          tables->owner_weights[row->tag]};
    }
    qsort(entries.items, entries.count, sizeof *entries.items, compare);
    return entries;
}

static double percent_of(const struct spot_tables *tables, uint64_t weight)
{
    return 100 * (double)weight / (double)MAX(tables->spots->weight, 1);
}

static void set_joined(struct cell *cell, const char *first, const char *second)
{
    SCOPED_BUFFER text = {0};

    buffer_add_format(&text, "%s%s", first, second);
    cell_set_bytes(cell, text.data, text.size);
}

static void set_function_text(struct cell *cell, const char *before,
                              const struct function *function)
{
    SCOPED_BUFFER text = {0};

    buffer_add_text(&text, before);
    hot_spots_add_name(&text, function);
    cell_set_bytes(cell, text.data, text.size);
}

static void set_state(const struct spot_key *key, struct cell *cells)
{
    static const char *const keys[] = {"running", "queued", "asleep"};
    static const char *const words[] = {"running", "waiting for a CPU", "blocked or stopped"};
    char room[CALL_NAME_SIZE];

    cell_set_text(&cells[COLUMN_STATE], keys[key->state]);
    if (key->number < 0) {
        cell_set_text(&cells[COLUMN_DOING_TEXT], words[key->state]);
        return;
    }
    const char *call =
        call_name(&(struct event_call){.number = key->number, .abi = (uint16_t)key->abi}, room);

    cell_set_text(&cells[COLUMN_CALL], call);
    set_joined(&cells[COLUMN_DOING_TEXT], key->state == SPOT_RUNNING ? "running " : "in ", call);
}

static void set_line(const struct spot_key *key, struct cell *cells)
{
    SCOPED_BUFFER text = {0};

    cell_set_text(&cells[COLUMN_SOURCE], key->source);
    cell_set_number(&cells[COLUMN_LINE], key->line);
    buffer_add_format(&text, "%s:%" PRIu32, script_names_find(key->function->scripts, key->source),
                      key->line);
    cell_set_bytes(&cells[COLUMN_LINE_TEXT], text.data, text.size);
}

static void fill_row(const struct spot_tables *tables, enum spot_table kind,
                     const struct entry *entry, struct cell *cells)
{
    const struct spot *spot = entry->spot;
    const struct function *function = spot->key.function;

    if (kind != SPOTS_OBJECTS) {
        cell_set_text(&cells[COLUMN_SYMBOL], function->symbol);
        set_function_text(&cells[COLUMN_SYMBOL_TEXT], "", function);
    }
    cell_set_text(&cells[COLUMN_OBJECT], function->object);
    cell_set_text(&cells[COLUMN_OBJECT_TEXT], script_names_find(function->scripts, function->path));
    cell_set_text(&cells[COLUMN_PATH], function->path);
    cell_set_real(&cells[COLUMN_PERCENT], percent_of(tables, spot->weight));
    cell_set_number(&cells[tables->timed ? COLUMN_TIME : COLUMN_EVENTS], spot->weight);
    cell_set_number(&cells[COLUMN_SAMPLES], spot->count);
    owners_name_row(tables->owners, entry->owner, &cells[COLUMN_OWNER]);
    if (kind == SPOTS_SELF && tables->wall)
        set_state(&spot->key, cells);
    if (kind == SPOTS_LINES)
        set_line(&spot->key, cells);
    if (kind == SPOTS_CALLERS) {
        cell_set_text(&cells[COLUMN_CALLER], spot->key.caller->symbol);
        cell_set_text(&cells[COLUMN_CALLER_OBJECT], spot->key.caller->object);
    }
    const struct spot *node = hot_spots_find(tables->spots, SPOTS_GRAPH, entry->owner,
                                             (struct spot_key){.function = function});

    if (node && (kind == SPOTS_SELF || kind == SPOTS_GRAPH)) {
        cell_set_real(&cells[COLUMN_SELF], percent_of(tables, node->self));
        cell_set_real(&cells[COLUMN_TOTAL], percent_of(tables, node->weight));
    }
}

static struct table *add_table(struct spot_tables *tables, enum spot_table kind,
                               struct sheet *sheet)
{
    static const char *const keys[] = {"rows", "objects", "graph", "callers", "lines"};
    struct column *columns = tables->columns[kind];

    memcpy(columns, usual_columns, sizeof usual_columns);
    if (kind == SPOTS_GRAPH) {
        columns[COLUMN_PERCENT].heading = "total";
        columns[COLUMN_SELF].heading = "self";
        columns[COLUMN_SYMBOL_TEXT].heading = "function, and its callers";
    } else if (tables->timed) {
        columns[COLUMN_TIME].heading = "time";
    } else {
        columns[COLUMN_EVENTS].heading = "events";
    }
    if (kind == SPOTS_SELF && tables->wall)
        columns[COLUMN_DOING_TEXT].heading = "state";
    else if (kind == SPOTS_SELF)
        columns[COLUMN_SAMPLES].heading = "samples";
    if (kind == SPOTS_LINES) {
        columns[COLUMN_LINE_TEXT].heading = "source line";
        columns[COLUMN_OBJECT_TEXT].heading = NULL;
    }
    if (kind == SPOTS_OBJECTS)
        columns[COLUMN_SYMBOL_TEXT].heading = NULL;
    for (size_t i = 0; kind == SPOTS_CALLERS && i < COLUMN_COUNT; i++)
        columns[i].heading = NULL;
    return sheet_add_table(sheet, keys[kind], columns, COLUMN_COUNT);
}

/* Text has a function's chief callers under it, and JSON has all in a table of their own. */
static void add_callers(const struct spot_tables *tables, struct entries callers,
                        const struct entry *node, struct table *graph, struct table *edges)
{
    size_t first = 0;

    for (size_t end = callers.count; first < end;) {
        size_t middle = first + (end - first) / 2;

        if (compare_functions(&callers.items[middle], node) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < callers.count && !compare_functions(&callers.items[i], node); i++) {
        const struct spot *edge = callers.items[i].spot;

        fill_row(tables, SPOTS_CALLERS, &callers.items[i], table_add_row(edges, 0, ROW_DATA));
        if (i - first >= CALLERS_SHOWN)
            continue;
        struct cell *cells = table_add_row(graph, graph->section_count - 1, ROW_DETAIL);
        SCOPED_BUFFER label = {0};

        buffer_add_text(&label, "  ");
        units_add_percent(&label, percent_of(tables, edge->weight));
        buffer_add_text(&label, " from ");
        set_function_text(&cells[COLUMN_SYMBOL_TEXT], buffer_text(&label), edge->key.caller);
        cell_set_null(&cells[COLUMN_PERCENT]);
        cell_set_null(&cells[COLUMN_SELF]);
    }
}

static size_t add_section(const struct spot_tables *tables, const struct entry *entry,
                          struct table *table)
{
    SCOPED_BUFFER title = {0};

    if (owners_title(tables->owners, entry->owner, &title)) {
        buffer_add_text(&title, ": ");
        units_add_percent(&title, percent_of(tables, entry->owner_weight));
    }
    return table_add_section(table, title.size ? buffer_text(&title) : NULL, NULL);
}

static void add_spots(struct spot_tables *tables, enum spot_table kind, struct sheet *sheet)
{
    struct entries entries = list_entries(tables, kind, compare_by_weight);
    struct entries callers = {0};
    struct table *table = add_table(tables, kind, sheet);
    struct table *edges = NULL;
    size_t left_out = 0;

    if (kind == SPOTS_GRAPH) {
        callers = list_entries(tables, SPOTS_CALLERS, compare_by_function);
        edges = add_table(tables, SPOTS_CALLERS, sheet);
    }
    for (size_t first = 0, end = 0; first < entries.count; first = end) {
        while (end < entries.count && entries.items[end].owner == entries.items[first].owner)
            end++;
        size_t shown = ranking_shown(tables->spots->options, end - first);
        size_t section = add_section(tables, &entries.items[first], table);

        left_out += end - first - shown;
        for (const struct entry *entry = &entries.items[first]; shown--; entry++) {
            fill_row(tables, kind, entry, table_add_row(table, section, ROW_DATA));
            if (edges)
                add_callers(tables, callers, entry, table, edges);
        }
    }
    report_add_rows_left_out(sheet, left_out);
    free(entries.items);
    free(callers.items);
}

void spot_tables_add(struct spot_tables *tables, struct sheet *sheet)
{
    const struct report_options *options = tables->spots->options;

    add_spots(tables, SPOTS_SELF, sheet);
    if (options->json || (!tables->wall && options->grouping == GROUP_NONE &&
                          tables->spots->tables[SPOTS_OBJECTS].count > 1))
        add_spots(tables, SPOTS_OBJECTS, sheet);
    /* Of some chosen functions, the question is who calls them. */
    if (options->stacks && options->as_text && !options->symbol_glob && !options->object_glob)
        call_tree_add_table(&tables->spots->tree, tables->owners, tables->spots->weight, options,
                            sheet);
    else if (options->stacks)
        add_spots(tables, SPOTS_GRAPH, sheet);
    if (options->stacks == STACKS_LINES)
        add_spots(tables, SPOTS_LINES, sheet);
}
