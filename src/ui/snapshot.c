#include "ui/snapshot.h"

#include "base/array.h"
#include "base/memory.h"
#include "table/cell_text.h"

#include <stdio.h>
#include <stdlib.h>

enum { LEAF_BUDGET = 768 << 10 };

/* Beside a table's own columns, a flat list needs these to say where each row stood. */
enum { FROM_HEADING = -1, FROM_TITLE = -2 };

struct plan {
    int sources[LEAF_MAX_COLUMNS];
    size_t count;
};

static void put_number(struct buffer *picture, uint64_t number)
{
    buffer_add(picture, &number, sizeof number);
}

static void put_bytes(struct buffer *picture, const void *bytes, size_t size)
{
    put_number(picture, size);
    buffer_add(picture, bytes, size);
}

static void put_text(struct buffer *picture, const char *text)
{
    put_bytes(picture, text, strlen(text));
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

static void get_name(const char **at, char name[PICTURE_NAME_SIZE])
{
    size_t size;
    const char *text = get_bytes(at, &size);

    snprintf(name, PICTURE_NAME_SIZE, "%.*s", (int)size, text);
}

static void get_buffer(const char **at, struct buffer *out)
{
    size_t size;
    const char *bytes = get_bytes(at, &size);

    buffer_add(out, bytes, size);
}

void picture_begin(struct buffer *picture, const struct headline *headline)
{
    picture->size = 0;
    buffer_add(picture, headline, sizeof *headline);
}

struct headline picture_read_headline(const char **at)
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
           !strstr(column->heading, "/s");
}

static const struct table *find_main_table(const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->item_count; i++) {
        const struct table *table = sheet->items[i].table;

        for (size_t j = 0; table && j < table->column_count; j++)
            if (is_listed(&table->columns[j]))
                return table;
    }
    return NULL;
}

static struct plan plan_columns(const struct table *table)
{
    struct plan plan = {0};
    bool headed = false;
    bool titled = false;

    for (size_t i = 0; i < table->section_count; i++) {
        headed |= table->sections[i].heading != NULL;
        titled |= table->sections[i].title != NULL;
    }
    if (titled)
        plan.sources[plan.count++] = FROM_TITLE;
    for (size_t i = 0; i <= table->column_count && plan.count < LEAF_MAX_COLUMNS - 1; i++) {
        const struct column *column = i < table->column_count ? &table->columns[i] : NULL;

        if (column && !is_listed(column))
            continue;
        if (headed && (!column || column->type == CELL_PATH)) {
            plan.sources[plan.count++] = FROM_HEADING;
            headed = false;
        }
        if (column)
            plan.sources[plan.count++] = (int)i;
    }
    return plan;
}

static bool identifies(const struct column *column)
{
    if (column->type == CELL_COUNT)
        return strcmp(column->heading, "tid") == 0 || strcmp(column->heading, "pid") == 0;
    return column->type == CELL_TEXT || column->type == CELL_PATH || column->type == CELL_WORDS;
}

static void put_column(struct buffer *picture, const struct table *table, int source)
{
    struct column column = {.heading = source == FROM_TITLE ? "group" : "kind", .type = CELL_TEXT};

    if (source >= 0)
        column = table->columns[source];
    put_text(picture, column.heading);
    put_number(picture, column.type);
    put_number(picture, column.expendable);
    /* Over names, a heading only sorts the rows, and one may move. Over figures it says what they
     * count. */
    put_number(picture, source == FROM_HEADING ? cell_type_is_figure(table->columns[0].type)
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

static void put_cell(struct buffer *picture, const struct table *table, const struct row *row,
                     int source)
{
    if (source < 0) {
        put_number(picture, CELL_HOLDS_DATA);
        put_text(picture, label_of(table, row->section, source));
        return;
    }
    const struct cell *cell = &row->cells[source];

    put_number(picture, cell->state);
    if (cell->state == CELL_HOLDS_DATA)
        put_bytes(picture, cell->data->data, cell->data->size);
    else if (cell->state == CELL_HOLDS_FIGURE)
        put_number(picture, cell->number);
}

static void put_table(struct buffer *picture, const struct table *table, size_t row_limit)
{
    struct plan plan = table ? plan_columns(table) : (struct plan){0};
    size_t size_limit = picture->size + LEAF_BUDGET;
    size_t rows = 0;

    put_number(picture, plan.count);
    for (size_t j = 0; j < plan.count; j++)
        put_column(picture, table, plan.sources[j]);
    for (size_t i = 0; table && i < table->row_count && picture->size < size_limit; i++) {
        if (table->rows[i]->kind != ROW_DATA)
            continue;
        put_number(picture, true);
        for (size_t j = 0; j < plan.count; j++)
            put_cell(picture, table, table->rows[i], plan.sources[j]);
        rows++;
    }
    put_number(picture, false);
    put_number(picture, rows >= row_limit || picture->size >= size_limit);
}

static void put_items(struct buffer *picture, const struct sheet *sheet, enum item_kind kind)
{
    SCOPED_BUFFER text = {0};

    for (size_t i = 0; i < sheet->item_count; i++) {
        if (sheet->items[i].kind != kind)
            continue;
        cell_text_add(&text, CELL_TEXT, &sheet->items[i].value, SIZE_MAX);
        buffer_add_char(&text, '\n');
    }
    put_bytes(picture, text.data, text.size);
}

void picture_add(struct buffer *picture, const struct sheet *sheet, size_t row_limit)
{
    put_text(picture, sheet->type);
    put_table(picture, find_main_table(sheet), row_limit);
    put_items(picture, sheet, ITEM_LINE);
    put_items(picture, sheet, ITEM_NOTE);
    ((struct headline *)(void *)picture->data)->leaves++;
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

struct leaf *picture_read_leaf(const char **at)
{
    struct leaf *leaf = memory_zeroed(1, sizeof *leaf);

    get_name(at, leaf->type);
    size_t count = get_number(at);

    for (size_t j = 0; j < count; j++) {
        get_name(at, leaf->headings[j]);
        leaf->columns[j].heading = leaf->headings[j];
        leaf->columns[j].type = (enum cell_type)get_number(at);
        leaf->columns[j].expendable = (unsigned)get_number(at);
        leaf->identifies[j] = get_number(at);
    }
    leaf->table = table_create(NULL, leaf->columns, count);
    while (get_number(at)) {
        struct cell *cells = table_add_row(leaf->table, 0, ROW_DATA);

        for (size_t j = 0; j < count; j++)
            get_cell(at, &cells[j]);
    }
    leaf->is_cut = get_number(at);
    get_buffer(at, &leaf->lines);
    get_buffer(at, &leaf->notes);
    return leaf;
}

void leaf_free(struct leaf *leaf)
{
    if (!leaf)
        return;
    table_free(leaf->table);
    buffer_free(&leaf->lines);
    buffer_free(&leaf->notes);
    free(leaf);
}
