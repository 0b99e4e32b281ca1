#include "table/sheet.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void sheet_free(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->item_count; i++) {
        cell_free(&sheet->items[i].value);
        table_free(sheet->items[i].table);
    }
    free(sheet->items);
    *sheet = (struct sheet){0};
}

static struct item *add_item(struct sheet *sheet, enum item_kind kind, struct column column)
{
    sheet->items = memory_extend(sheet->items, sheet->item_count, sizeof *sheet->items);
    sheet->items[sheet->item_count] = (struct item){.kind = kind, .column = column};
    return &sheet->items[sheet->item_count++];
}

void sheet_add_text(struct sheet *sheet, enum item_kind kind, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        memory_exhausted();
    cell_set_text(&add_item(sheet, kind, (struct column){.type = CELL_TEXT})->value, text);
    free(text);
}

void sheet_add_number(struct sheet *sheet, const char *key, const char *heading,
                      enum cell_type type, uint64_t number)
{
    struct column column = {.key = key, .heading = heading, .type = type};

    cell_set_number(&add_item(sheet, ITEM_FACT, column)->value, number);
}

void sheet_add_real(struct sheet *sheet, const char *key, const char *heading, enum cell_type type,
                    double real)
{
    struct column column = {.key = key, .heading = heading, .type = type};

    cell_set_real(&add_item(sheet, ITEM_FACT, column)->value, real);
}

void sheet_add_name(struct sheet *sheet, const char *key, const char *heading, const char *name)
{
    struct column column = {.key = key, .heading = heading, .type = CELL_TEXT};

    cell_set_text(&add_item(sheet, ITEM_FACT, column)->value, name);
}

struct table *sheet_add_table(struct sheet *sheet, const char *key, const struct column *columns,
                              size_t column_count)
{
    struct item *item = add_item(sheet, ITEM_TABLE, (struct column){0});

    item->table = table_create(key, columns, column_count);
    return item->table;
}
