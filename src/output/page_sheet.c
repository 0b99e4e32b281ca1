#include "output/page_sheet.h"

#include "base/array.h"
#include "base/json.h"
#include "output/page_rows.h"
#include "output/page_text.h"
#include "table/cell_text.h"

enum { SHEET_BUDGET = 200 << 10, BUDGET_OF_CHOSEN_ROW = 8 << 10, FEWEST_ROWS = 12 };

/* What is kept of a table. */
struct excerpt {
    struct u64_vector places; /* empty until some row is to go */
    size_t rows;              /* in each order of a section */
    size_t sections;
};

static const char *look_of(const struct column *column)
{
    if (column->flags & COLUMN_IS_ID)
        return "id";
    switch (column->type) {
    case CELL_PATH:
    case CELL_WORDS:
        return "path";
    case CELL_REMARK:
        return "remark";
    case CELL_FAILURES:
        return "failures";
    case CELL_PERCENT:
        return "percent";
    default:
        return cell_type_is_figure(column->type) ? "figure" : "text";
    }
}

void page_sheet_add_cell(struct buffer *out, const char *key, enum cell_type type,
                         const struct cell *cell)
{
    SCOPED_BUFFER text = {0};

    cell_text_add(&text, type, cell, PAGE_TEXT_LIMIT);
    page_text_clip(&text, PAGE_TEXT_LIMIT);
    if (cell->state != CELL_HOLDS_FIGURE || !cell_type_is_figure(type)) {
        json_text(out, key, buffer_text(&text));
        return;
    }
    json_open_array(out, key);
    json_text(out, NULL, buffer_text(&text));
    if (cell_type_is_real(type))
        json_real(out, NULL, cell->real);
    else
        json_unsigned(out, NULL, cell->number);
    json_close_array(out);
}

static void add_label(struct buffer *out, const char *key, const char *text)
{
    if (text)
        page_text_add(out, key, text, strlen(text));
}

static void add_columns(struct buffer *out, const struct table *table)
{
    json_open_array(out, "columns");
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].heading)
            continue;
        json_open_object(out, NULL);
        add_label(out, "key", table->columns[i].key);
        add_label(out, "heading", table->columns[i].heading);
        json_text(out, "look", look_of(&table->columns[i]));
        json_boolean(out, "sorts", page_rows_sorter(table, i) >= 0);
        json_close_object(out);
    }
    json_close_array(out);
}

static void add_row(struct buffer *out, const struct table *table, const struct row *row)
{
    json_open_array(out, NULL);
    json_unsigned(out, NULL, row->section);
    json_unsigned(out, NULL, row->kind);
    for (size_t i = 0; i < table->column_count; i++) {
        ssize_t sorter = page_rows_sorter(table, i);
        bool borrows_number = sorter >= 0 && (size_t)sorter != i;

        if (borrows_number)
            json_open_array(out, NULL);
        if (table->columns[i].heading)
            page_sheet_add_cell(out, NULL, table->columns[i].type, &row->cells[i]);
        if (borrows_number) {
            json_real(out, NULL, page_rows_value(table, row, (size_t)sorter));
            json_close_array(out);
        }
    }
    json_close_array(out);
}

/* Returns how many rows are in the sections that are left out. */
static size_t add_excerpt(struct buffer *out, const struct table *table,
                          const struct excerpt *excerpt, size_t size_limit)
{
    SCOPED struct u64_vector counts = {0};
    size_t left_out = 0;

    vector_extend(&counts, excerpt->sections);
    json_open_array(out, "rows");
    for (size_t i = 0; i < table->row_count && out->size < size_limit; i++) {
        const struct row *row = table->rows[i];

        if (row->section >= counts.count) {
            left_out += row->kind == ROW_DATA;
            continue;
        }
        counts.items[row->section] += row->kind == ROW_DATA;
        if (!excerpt->places.count || excerpt->places.items[i] < excerpt->rows)
            add_row(out, table, row);
    }
    json_close_array(out);
    json_open_array(out, "sections");
    for (size_t i = 0; i < counts.count && out->size < size_limit; i++) {
        json_open_object(out, NULL);
        add_label(out, "title", table->sections[i].title);
        add_label(out, "heading", table->sections[i].heading);
        json_unsigned(out, "count", counts.items[i]);
        json_unsigned(out, "kept", MIN(counts.items[i], excerpt->rows));
        json_close_object(out);
    }
    json_close_array(out);
    return left_out;
}

static bool is_histogram(const struct table *table)
{
    return table->column_count > 1 && strcmp(table->columns[0].heading ?: "", "from") == 0 &&
           strcmp(table->columns[1].heading ?: "", "below") == 0;
}

static size_t add_table(struct buffer *out, const struct table *table, size_t rows, size_t budget)
{
    enum { SMALLEST_ROW = 32 };
    bool is_whole = is_histogram(table);
    struct excerpt excerpt = {.rows = MIN(rows && !is_whole ? rows : SIZE_MAX, table->row_count),
                              .sections = table->section_count};
    size_t left_out;

    json_text(out, "kind", is_whole ? "histograms" : "table");
    add_label(out, "key", table->key);
    add_columns(out, table);
    for (size_t start = out->size;; out->size = start) {
        bool may_lose_rows = !is_whole && excerpt.rows > FEWEST_ROWS;
        size_t size_limit = may_lose_rows || excerpt.sections > 1 ? start + budget : SIZE_MAX;

        if (excerpt.rows < table->row_count && !excerpt.places.count)
            excerpt.places = page_rows_place(table);
        left_out = add_excerpt(out, table, &excerpt, size_limit);
        if (out->size < size_limit)
            break;
        if (may_lose_rows)
            excerpt.rows = MAX(MIN(excerpt.rows * 3 / 4, budget / SMALLEST_ROW), FEWEST_ROWS);
        else
            excerpt.sections = excerpt.sections * 3 / 4;
    }
    vector_free(&excerpt.places);
    return left_out;
}

static bool has_headings(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].heading)
            return true;
    return false;
}

static bool is_long(const struct item *item)
{
    return item->table && item->table->row_count > FEWEST_ROWS && has_headings(item->table);
}

static void add_words(struct buffer *out, const struct item *item)
{
    static const char *const kinds[] = {
        [ITEM_TITLE] = "title", [ITEM_LINE] = "line", [ITEM_CODE] = "line", [ITEM_NOTE] = "note"};
    const struct buffer *text = item->value.data;

    json_text(out, "kind", kinds[item->kind]);
    if (item->kind == ITEM_CODE)
        json_bytes(out, "text", text->data, text->size);
    else
        page_text_add(out, "text", text->data, text->size);
}

void page_sheet_add(const struct sheet *sheet, size_t rows, struct buffer *out)
{
    size_t budget = MAX(MIN(rows, INT32_MAX) * BUDGET_OF_CHOSEN_ROW, SHEET_BUDGET);
    /* The long tables share the budget. Short ones, and the fewest rows, may take as much again. */
    size_t size_limit = out->size + 2 * budget;
    size_t long_tables = 0;
    size_t left_out = 0;

    for (size_t i = 0; i < sheet->item_count; i++)
        long_tables += is_long(&sheet->items[i]);
    json_open_object(out, NULL);
    json_text(out, "type", sheet->type);
    json_text(out, "name", sheet->name);
    json_open_array(out, "items");
    for (size_t i = 0; i < sheet->item_count; i++) {
        const struct item *item = &sheet->items[i];

        if (item->table && !has_headings(item->table))
            continue;
        if (out->size >= size_limit && item->kind != ITEM_FACT && item->kind != ITEM_NOTE) {
            left_out += item->table ? item->table->row_count : 0;
            continue;
        }
        json_open_object(out, NULL);
        if (item->kind == ITEM_TABLE) {
            size_t start = out->size;
            bool shares = is_long(item);

            left_out +=
                add_table(out, item->table, rows, shares ? budget / long_tables-- : SHEET_BUDGET);
            budget -= shares ? MIN(out->size - start, budget) : 0;
        } else if (item->kind == ITEM_FACT) {
            json_text(out, "kind", "fact");
            add_label(out, "key", item->column.key);
            add_label(out, "heading", item->column.heading);
            page_sheet_add_cell(out, "cell", item->column.type, &item->value);
        } else {
            add_words(out, item);
        }
        json_close_object(out);
    }
    json_close_array(out);
    json_unsigned(out, "leftOut", left_out);
    json_close_object(out);
}
