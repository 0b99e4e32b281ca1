#include "base/json.h"
#include "table/render.h"

static void add_parts(const char *key, const struct cell *cell, struct buffer *out)
{
    size_t count;
    const struct cell_part *parts = cell_parts(cell, &count);

    json_open_object(out, key);
    for (size_t i = 0; i < count; i++)
        json_unsigned(out, parts[i].name, parts[i].count);
    json_close_object(out);
}

static void add_buckets(const char *key, const struct cell *cell, struct buffer *out)
{
    const struct cell_bucket *buckets = (const void *)cell->data->data;

    json_open_array(out, key);
    for (size_t i = 0; i < cell->data->size / sizeof *buckets; i++) {
        json_open_object(out, NULL);
        json_unsigned(out, "from_ns", buckets[i].from_ns);
        json_unsigned(out, "below_ns", buckets[i].below_ns);
        json_unsigned(out, "count", buckets[i].count);
        json_close_object(out);
    }
    json_close_array(out);
}

static void add_words(const char *key, const struct buffer *words, struct buffer *out)
{
    json_open_array(out, key);
    for (size_t at = 0, size; at < words->size; at += size + 1) {
        size = strnlen(words->data + at, words->size - at);
        json_bytes(out, NULL, words->data + at, size);
    }
    json_close_array(out);
}

static void add_numbers(const char *key, const struct cell *cell, struct buffer *out)
{
    const int64_t *numbers = (const void *)cell->data->data;

    json_open_array(out, key);
    for (size_t i = 0; i < cell->data->size / sizeof *numbers; i++)
        json_signed(out, NULL, numbers[i]);
    json_close_array(out);
}

static void add_cell(const struct column *column, const struct cell *cell, struct buffer *out)
{
    if (!column->key || cell->state == CELL_UNSET)
        return;
    if (cell->state == CELL_HOLDS_NULL)
        json_null(out, column->key);
    else if (column->type == CELL_BUCKETS)
        add_buckets(column->key, cell, out);
    else if (column->type == CELL_NUMBERS)
        add_numbers(column->key, cell, out);
    else if (column->type == CELL_WORDS)
        add_words(column->key, cell->data, out);
    else if (column->type == CELL_SIGNED)
        json_signed(out, column->key, (int64_t)cell->number);
    else if (column->type == CELL_FLAG)
        json_boolean(out, column->key, cell->number);
    else if (column->type == CELL_PARTS)
        add_parts(column->key, cell, out);
    else if (cell->state == CELL_HOLDS_DATA)
        json_bytes(out, column->key, cell->data->data, cell->data->size);
    else if (column->type == CELL_PERCENT || column->type == CELL_RATE)
        json_real(out, column->key, cell->real);
    else
        json_unsigned(out, column->key, cell->number);
}

static void add_table(const struct table *table, struct buffer *out)
{
    json_open_array(out, table->key);
    for (size_t i = 0; i < table->row_count; i++) {
        if (table->rows[i]->kind != ROW_DATA)
            continue;
        json_open_object(out, NULL);
        for (size_t j = 0; j < table->column_count; j++)
            add_cell(&table->columns[j], &table->rows[i]->cells[j], out);
        json_close_object(out);
    }
    json_close_array(out);
}

void render_json(const struct sheet *sheet, struct buffer *out)
{
    const struct item *end = sheet->items + sheet->item_count;

    json_open_object(out, NULL);
    json_text(out, "type", sheet->type);
    json_boolean(out, "final", sheet->final);
    for (const struct item *item = sheet->items; item < end; item++) {
        if (item->kind == ITEM_FACT)
            add_cell(&item->column, &item->value, out);
        else if (item->kind == ITEM_TABLE)
            add_table(item->table, out);
    }
    json_open_array(out, "notes");
    for (const struct item *item = sheet->items; item < end; item++)
        if (item->kind == ITEM_NOTE)
            json_bytes(out, NULL, item->value.data->data, item->value.data->size);
    json_close_array(out);
    json_close_object(out);
    buffer_add_char(out, '\n');
}
