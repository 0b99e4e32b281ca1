#include "table/table.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

struct table *table_create(const char *key, const struct column *columns, size_t column_count)
{
    struct table *table = memory_zeroed(1, sizeof *table);

    *table = (struct table){.key = key, .columns = columns, .column_count = column_count};
    return table;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->row_count; i++) {
        for (size_t j = 0; j < table->column_count; j++)
            cell_free(&table->rows[i]->cells[j]);
        free(table->rows[i]);
    }
    for (size_t i = 0; i < table->section_count; i++)
        free(table->sections[i].title);
    free(table->rows);
    free(table->sections);
    free(table);
}

size_t table_add_section(struct table *table, const char *title, const char *heading)
{
    table->sections = memory_extend(table->sections, table->section_count, sizeof *table->sections);
    table->sections[table->section_count] =
        (struct section){title ? memory_copy_text(title, strlen(title)) : NULL, heading};
    return table->section_count++;
}

struct cell *table_add_row(struct table *table, size_t section, enum row_kind kind)
{
    struct row *row = memory_zeroed(1, sizeof *row + table->column_count * sizeof *row->cells);

    if (table->section_count == 0)
        table_add_section(table, NULL, NULL);
    row->section = section;
    row->kind = kind;
    table->rows = memory_extend(table->rows, table->row_count, sizeof(struct row *));
    table->rows[table->row_count++] = row;
    return row->cells;
}

void cell_free(struct cell *cell)
{
    if (cell->state == CELL_HOLDS_DATA) {
        buffer_free(cell->data);
        free(cell->data);
    }
    *cell = (struct cell){CELL_UNSET, {0}};
}

void cell_set_number(struct cell *cell, uint64_t number)
{
    *cell = (struct cell){CELL_HOLDS_FIGURE, .number = number};
}

void cell_set_real(struct cell *cell, double real)
{
    *cell = (struct cell){CELL_HOLDS_FIGURE, .real = real};
}

void cell_set_null(struct cell *cell)
{
    *cell = (struct cell){CELL_HOLDS_NULL, .number = 0};
}

void cell_set_bytes(struct cell *cell, const void *bytes, size_t size)
{
    struct buffer *data = memory_zeroed(1, sizeof *data);

    /* Just the room that is needed, since a table may have very many. */
    if (size)
        *data = (struct buffer){memory_copy_text(bytes, size), size, size + 1};
    cell_free(cell);
    *cell = (struct cell){CELL_HOLDS_DATA, .data = data};
}

void cell_set_text(struct cell *cell, const char *text)
{
    cell_set_bytes(cell, text, strlen(text));
}

void cell_set_parts(struct cell *cell)
{
    cell_set_bytes(cell, NULL, 0);
}

static bool precedes(const struct cell_part *left, const struct cell_part *right)
{
    return left->count != right->count ? left->count > right->count
                                       : strcmp(left->name, right->name) < 0;
}

void cell_add_part(struct cell *cell, const char *name, uint64_t count)
{
    struct cell_part part = {.count = count};
    size_t known;
    size_t at = 0;

    snprintf(part.name, sizeof part.name, "%s", name);
    if (cell->state != CELL_HOLDS_DATA)
        cell_set_parts(cell);
    const struct cell_part *before = cell_parts(cell, &known);

    while (at < known && strcmp(before[at].name, part.name) != 0)
        at++;
    if (at < known)
        part.count += before[at].count;
    else
        buffer_add(cell->data, &part, sizeof part);
    struct cell_part *parts = (void *)cell->data->data;

    for (; at > 0 && precedes(&part, &parts[at - 1]); at--)
        parts[at] = parts[at - 1];
    parts[at] = part;
}

const struct cell_part *cell_parts(const struct cell *cell, size_t *count)
{
    *count = cell->data->size / sizeof(struct cell_part);
    return (const void *)cell->data->data;
}
