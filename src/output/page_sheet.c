#include "output/page_sheet.h"

#include "base/json.h"
#include "output/page_text.h"
#include "table/cell_text.h"

enum { SHEET_BUDGET = 200 << 10 };

static const char *look_of(enum cell_type type)
{
    switch (type) {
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
        return cell_type_is_figure(type) ? "figure" : "text";
    }
}

static void add_cell(struct buffer *out, const char *key, enum cell_type type,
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
        json_text(out, "look", look_of(table->columns[i].type));
        json_close_object(out);
    }
    json_close_array(out);
}

static void add_row(struct buffer *out, const struct table *table, const struct row *row)
{
    json_open_array(out, NULL);
    json_unsigned(out, NULL, row->section);
    json_unsigned(out, NULL, row->kind);
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].heading)
            add_cell(out, NULL, table->columns[i].type, &row->cells[i]);
    json_close_array(out);
}

/* Returns how many rows were left out. */
static size_t add_table(struct buffer *out, const struct table *table, size_t size_limit)
{
    size_t shown = 0;
    size_t sections = 0;

    json_text(out, "kind", "table");
    add_label(out, "key", table->key);
    add_columns(out, table);
    json_open_array(out, "rows");
    for (; shown < table->row_count && out->size < size_limit; shown++) {
        add_row(out, table, table->rows[shown]);
        if (table->rows[shown]->section >= sections)
            sections = table->rows[shown]->section + 1;
    }
    json_close_array(out);
    json_open_array(out, "sections");
    for (size_t i = 0; i < sections; i++) {
        json_open_object(out, NULL);
        add_label(out, "title", table->sections[i].title);
        add_label(out, "heading", table->sections[i].heading);
        json_close_object(out);
    }
    json_close_array(out);
    return table->row_count - shown;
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

void page_sheet_add(const struct sheet *sheet, struct buffer *out)
{
    size_t size_limit = out->size + SHEET_BUDGET;
    size_t left_out = 0;

    json_open_object(out, NULL);
    json_text(out, "type", sheet->type);
    json_text(out, "name", sheet->name);
    json_open_array(out, "items");
    for (size_t i = 0; i < sheet->item_count; i++) {
        const struct item *item = &sheet->items[i];

        if (out->size >= size_limit && item->kind != ITEM_FACT && item->kind != ITEM_NOTE) {
            left_out += item->table ? item->table->row_count : 0;
            continue;
        }
        json_open_object(out, NULL);
        if (item->kind == ITEM_TABLE) {
            left_out += add_table(out, item->table, size_limit);
        } else if (item->kind == ITEM_FACT) {
            json_text(out, "kind", "fact");
            add_label(out, "key", item->column.key);
            add_label(out, "heading", item->column.heading);
            add_cell(out, "cell", item->column.type, &item->value);
        } else {
            add_words(out, item);
        }
        json_close_object(out);
    }
    json_close_array(out);
    json_unsigned(out, "leftOut", left_out);
    json_close_object(out);
}
