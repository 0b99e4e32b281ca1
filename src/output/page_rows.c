#include "output/page_rows.h"

#include "base/array.h"

struct entry {
    size_t section;
    size_t row;
    double value;
    const char *text;
    size_t size;
};

struct entries VECTOR_OF(struct entry);

static bool is_formatted(enum cell_type type)
{
    return type == CELL_FORMATTED || type == CELL_FIGURE_TEXT;
}

ssize_t page_rows_sorter(const struct table *table, size_t column)
{
    const struct column *own = &table->columns[column];

    if (!own->heading || !*own->heading || own->type == CELL_REMARK)
        return -1;
    if (!is_formatted(own->type))
        return (ssize_t)column;
    bool has_number = column && !own[-1].heading && cell_type_is_figure(own[-1].type) &&
                      !is_formatted(own[-1].type);

    return has_number ? (ssize_t)column - 1 : -1;
}

double page_rows_value(const struct table *table, const struct row *row, size_t column)
{
    const struct cell *cell = &row->cells[column];

    if (cell->state != CELL_HOLDS_FIGURE)
        return 0;
    return cell_type_is_real(table->columns[column].type) ? cell->real : (double)cell->number;
}

static void set_key(struct entry *entry, const struct table *table, size_t column)
{
    const struct row *row = table->rows[entry->row];
    const struct cell *cell = &row->cells[column];
    bool has_text = cell->state == CELL_HOLDS_DATA && cell->data->size;

    entry->value = page_rows_value(table, row, column);
    entry->text = has_text ? cell->data->data : "";
    entry->size = has_text ? cell->data->size : 0;
    /* A tree's indentation is no part of a name. */
    for (; entry->size && *entry->text == ' '; entry->size--)
        entry->text++;
}

#define COMPARE(first, second) (((first) > (second)) - ((first) < (second)))

/* Ties keep the report's order in both directions, as they do on the page. */
static int compare_entries(const void *left, const void *right, void *direction)
{
    const struct entry *first = left;
    const struct entry *second = right;
    int order = COMPARE(first->value, second->value)
                    ?: memcmp(first->text, second->text, MIN(first->size, second->size))
                    ?: COMPARE(first->size, second->size);

    return COMPARE(first->section, second->section)
               ?: *(int *)direction * COMPARE(order, 0) ?: COMPARE(first->row, second->row);
}

static void place_in_order(struct entries *entries, int direction, uint64_t *places)
{
    qsort_r(entries->items, entries->count, sizeof *entries->items, compare_entries, &direction);
    for (size_t i = 0, first = 0; i < entries->count; i++) {
        const struct entry *entry = &entries->items[i];

        first = entry->section == entries->items[first].section ? first : i;
        places[entry->row] = MIN(places[entry->row], i - first);
    }
}

struct u64_vector page_rows_place(const struct table *table)
{
    struct u64_vector places = {0};
    SCOPED struct entries entries = {0};

    for (size_t i = 0; i < table->row_count; i++) {
        vector_add(&places, table->rows[i]->kind == ROW_DATA ? UINT64_MAX : 0);
        if (table->rows[i]->kind == ROW_DATA)
            vector_add(&entries, (struct entry){table->rows[i]->section, i, .text = ""});
    }
    if (!entries.count)
        return places;
    place_in_order(&entries, 0, places.items);
    for (size_t column = 0; column < table->column_count; column++) {
        ssize_t sorter = page_rows_sorter(table, column);

        if (sorter < 0)
            continue;
        FOR_EACH (entry, &entries)
            set_key(entry, table, (size_t)sorter);
        place_in_order(&entries, 1, places.items);
        place_in_order(&entries, -1, places.items);
    }
    for (size_t i = 1; i < table->row_count; i++)
        if (table->rows[i]->kind == ROW_DETAIL)
            places.items[i] = places.items[i - 1];
    return places;
}
