#include "ui/snapshot.h"

#include "base/array.h"
#include "base/memory.h"
#include "table/cell_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FLAT_SHEET_BUDGET = 768 << 10 };

/* Beside a table's own columns, a flat list needs these to say where each row stood. */
enum { FROM_HEADING = -1, FROM_TITLE = -2 };

struct column_choice {
    int sources[FLAT_SHEET_MAX_COLUMNS];
    size_t count;
};

static void put_number(struct buffer *snapshot, uint64_t number)
{
    buffer_add(snapshot, &number, sizeof number);
}

static void put_bytes(struct buffer *snapshot, const void *bytes, size_t size)
{
    put_number(snapshot, size);
    buffer_add(snapshot, bytes, size);
}

static void put_text(struct buffer *snapshot, const char *text)
{
    put_bytes(snapshot, text, strlen(text));
}

static uint64_t get_number(const char **at)
{
    uint64_t number;

    memcpy(&number, *at, sizeof number);
    *at += sizeof number;
    return number;
}

static const char *get_bytes(const char **at, size_t *size)
{
    *size = get_number(at);
    *at += *size;
    return *at - *size;
}

static void get_name(const char **at, char name[SNAPSHOT_NAME_SIZE])
{
    size_t size;
    const char *text = get_bytes(at, &size);

    snprintf(name, SNAPSHOT_NAME_SIZE, "%.*s", (int)size, text);
}

static void get_buffer(const char **at, struct buffer *out)
{
    size_t size;
    const char *bytes = get_bytes(at, &size);

    buffer_add(out, bytes, size);
}

void snapshot_begin(struct buffer *snapshot, const struct headline *headline)
{
    snapshot->size = 0;
    buffer_add(snapshot, headline, sizeof *headline);
}

struct headline snapshot_read_headline(const char **at)
{
    struct headline headline;

    memcpy(&headline, *at, sizeof headline);
    *at += sizeof headline;
    return headline;
}

/* The viewer works out rates of its own, beside which a mean over the whole run would mislead. */
static bool is_listed(const struct column *column)
{
    return column->heading && *column->heading && column->type != CELL_RATE &&
           !(column->flags & COLUMN_IS_RATE);
}

static bool has_listed_column(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (is_listed(&table->columns[i]))
            return true;
    return false;
}

/* A tab has room for one table: the one that JSON calls "rows", or else the first. */
static const struct table *find_main_table(const struct sheet *sheet)
{
    const struct table *first = NULL;

    for (size_t i = 0; i < sheet->item_count; i++) {
        const struct table *table = sheet->items[i].table;

        if (!table || !has_listed_column(table))
            continue;
        if (table->key && strcmp(table->key, "rows") == 0)
            return table;
        first = first ?: table;
    }
    return first;
}

static struct column_choice choose_columns(const struct table *table)
{
    struct column_choice choice = {0};
    bool headed = false;
    bool titled = false;

    for (size_t i = 0; i < table->section_count; i++) {
        headed |= table->sections[i].heading != NULL;
        titled |= table->sections[i].title != NULL;
    }
    if (titled)
        choice.sources[choice.count++] = FROM_TITLE;
    for (size_t i = 0; i <= table->column_count && choice.count < FLAT_SHEET_MAX_COLUMNS - 1; i++) {
        const struct column *column = i < table->column_count ? &table->columns[i] : NULL;

        if (column && !is_listed(column))
            continue;
        if (headed && (!column || column->type == CELL_PATH)) {
            choice.sources[choice.count++] = FROM_HEADING;
            headed = false;
        }
        if (column)
            choice.sources[choice.count++] = (int)i;
    }
    return choice;
}

static bool identifies(const struct column *column)
{
    return column->flags & COLUMN_IS_ID || column->type == CELL_TEXT || column->type == CELL_PATH ||
           column->type == CELL_WORDS;
}

static void put_column(struct buffer *snapshot, const struct table *table, int source)
{
    struct column column = {.heading = source == FROM_TITLE ? "group" : "kind", .type = CELL_TEXT};

    if (source >= 0)
        column = table->columns[source];
    put_text(snapshot, column.heading);
    put_number(snapshot, column.type);
    put_number(snapshot, column.flags);
    /* Over names, a heading only sorts the rows, and one may move. Over figures it says what they
     * count. */
    put_number(snapshot, source == FROM_HEADING ? cell_type_is_figure(table->columns[0].type)
                                                : identifies(&column));
}

/* A title stands over the first of the sections that it is for. */
static const char *label_of(const struct table *table, size_t section, int source)
{
    if (source == FROM_HEADING)
        return table->sections[section].heading ?: "";
    while (section && !table->sections[section].title)
        section--;
    return table->sections[section].title ?: "";
}

static void put_cell(struct buffer *snapshot, const struct table *table, const struct row *row,
                     int source)
{
    if (source < 0) {
        put_number(snapshot, CELL_HOLDS_DATA);
        put_text(snapshot, label_of(table, row->section, source));
        return;
    }
    const struct cell *cell = &row->cells[source];

    put_number(snapshot, cell->state);
    if (cell->state == CELL_HOLDS_DATA)
        put_bytes(snapshot, cell->data->data, cell->data->size);
    else if (cell->state == CELL_HOLDS_FIGURE)
        put_number(snapshot, cell->number);
}

static void put_table(struct buffer *snapshot, const struct table *table, size_t row_limit)
{
    struct column_choice choice = table ? choose_columns(table) : (struct column_choice){0};
    size_t size_limit = snapshot->size + FLAT_SHEET_BUDGET;
    size_t rows = 0;

    put_number(snapshot, choice.count);
    for (size_t j = 0; j < choice.count; j++)
        put_column(snapshot, table, choice.sources[j]);
    for (size_t i = 0; table && i < table->row_count && snapshot->size < size_limit; i++) {
        if (table->rows[i]->kind != ROW_DATA)
            continue;
        put_number(snapshot, true);
        for (size_t j = 0; j < choice.count; j++)
            put_cell(snapshot, table, table->rows[i], choice.sources[j]);
        rows++;
    }
    put_number(snapshot, false);
    put_number(snapshot, rows >= row_limit || snapshot->size >= size_limit);
}

static void put_items(struct buffer *snapshot, const struct sheet *sheet, enum item_kind kind)
{
    SCOPED_BUFFER text = {0};

    for (size_t i = 0; i < sheet->item_count; i++) {
        if (sheet->items[i].kind != kind)
            continue;
        cell_text_add(&text, CELL_TEXT, &sheet->items[i].value, SIZE_MAX);
        buffer_add_char(&text, '\n');
    }
    put_bytes(snapshot, text.data, text.size);
}

void snapshot_add(struct buffer *snapshot, const struct sheet *sheet, size_t row_limit)
{
    put_text(snapshot, sheet->name);
    put_number(snapshot, sheet->tab);
    put_table(snapshot, find_main_table(sheet), row_limit);
    put_items(snapshot, sheet, ITEM_LINE);
    put_items(snapshot, sheet, ITEM_NOTE);
    ((struct headline *)(void *)snapshot->data)->sheet_count++;
}

static void get_cell(const char **at, struct cell *cell)
{
    uint64_t state = get_number(at);
    size_t size;

    if (state == CELL_HOLDS_FIGURE) {
        cell_set_number(cell, get_number(at));
    } else if (state == CELL_HOLDS_DATA) {
        const char *bytes = get_bytes(at, &size);

        cell_set_bytes(cell, bytes, size);
    }
}

struct flat_sheet *snapshot_read_sheet(const char **at)
{
    struct flat_sheet *flat = memory_zeroed(1, sizeof *flat);

    get_name(at, flat->name);
    flat->tab = (unsigned)get_number(at);
    size_t count = get_number(at);

    for (size_t j = 0; j < count; j++) {
        get_name(at, flat->headings[j]);
        flat->columns[j].heading = flat->headings[j];
        flat->columns[j].type = (enum cell_type)get_number(at);
        flat->columns[j].flags = (unsigned)get_number(at);
        flat->identifies[j] = get_number(at);
    }
    flat->table = table_create(NULL, flat->columns, count);
    while (get_number(at)) {
        struct cell *cells = table_add_row(flat->table, 0, ROW_DATA);

        for (size_t j = 0; j < count; j++)
            get_cell(at, &cells[j]);
    }
    flat->is_cut = get_number(at);
    get_buffer(at, &flat->lines);
    get_buffer(at, &flat->notes);
    return flat;
}

void flat_sheet_free(struct flat_sheet *flat)
{
    if (!flat)
        return;
    table_free(flat->table);
    buffer_free(&flat->lines);
    buffer_free(&flat->notes);
    free(flat);
}
