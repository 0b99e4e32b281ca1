#include "report/calls/call_columns.h"

#include "base/array.h"
#include "report/common/call_table.h"

#include <strings.h>

static const struct column name_column = {.key = "name", .heading = "call"};

static const struct column *find_column(const char *word)
{
    static const char *const share_words[] = {"share", "time", "time-percent", "time_percent"};
    static const struct column share = {.key = "percent", .heading = "share"};
    static const struct column by_order[] = {
        [ORDER_TOTAL] = {.key = "total_ns", .heading = "time"},
        [ORDER_MEAN] = {.key = "mean_ns", .heading = "mean"},
        [ORDER_MIN] = {.key = "min_ns", .heading = "min"},
        [ORDER_P50] = {.key = "p50_ns", .heading = "p50"},
        [ORDER_P99] = {.key = "p99_ns", .heading = "p99"},
        [ORDER_MAX] = {.key = "max_ns", .heading = "max"},
        [ORDER_CALLS] = {.key = "calls", .heading = "calls"},
        [ORDER_ERRORS] = {.key = "errors", .heading = "errors"},
    };
    enum call_order order;

    for (size_t i = 0; i < ARRAY_LENGTH(share_words); i++)
        if (strcasecmp(word, share_words[i]) == 0)
            return &share;
    if (!call_order_parse(word, &order, &(struct error){0}))
        return NULL;
    if (order == ORDER_NAME)
        return &name_column;
    return order < ARRAY_LENGTH(by_order) ? &by_order[order] : NULL;
}

static size_t position_of(const struct column *columns, size_t count, const char *key)
{
    size_t position = 0;

    while (position < count && strcmp(columns[position].key, key) != 0)
        position++;
    return position;
}

static void add_once(struct column_list *list, const struct column *column)
{
    size_t count = list->count;

    if (position_of(list->items, count, column->key) == count)
        vector_add(list, *column);
}

bool call_columns_parse(struct call_columns *columns, const char *list, struct error *error)
{
    SCOPED_BUFFER copy = {0};

    buffer_add_text(&copy, list);
    add_once(&columns->chosen, &name_column);
    for (char *rest = buffer_text(&copy), *word; (word = strsep(&rest, ","));) {
        const struct column *column = find_column(word);

        if (!column)
            return error_set(error,
                             "-U: '%s' is no column; they are name, calls, errors, total, share, "
                             "mean, min, p50, p99 and max",
                             word);
        add_once(&columns->chosen, column);
    }
    return true;
}

void call_columns_free(struct call_columns *columns)
{
    vector_free(&columns->chosen);
    vector_free(&columns->arranged);
}

static void swap_cells(struct table *table, size_t first, size_t second)
{
    for (size_t i = 0; i < table->row_count; i++) {
        struct cell *cells = table->rows[i]->cells;
        struct cell kept = cells[first];

        cells[first] = cells[second];
        cells[second] = kept;
    }
}

void call_columns_arrange(struct call_columns *columns, struct table *table)
{
    const struct column *chosen = columns->chosen.items;
    size_t count = columns->chosen.count;

    if (!count)
        return;
    columns->arranged.count = 0;
    vector_add_all(&columns->arranged, table->columns, table->column_count);
    struct column *arranged = columns->arranged.items;

    for (size_t i = 0; i < count; i++) {
        size_t from = position_of(arranged, table->column_count, chosen[i].key);
        enum cell_type type = arranged[from].type;

        arranged[from] = arranged[i];
        arranged[i] = (struct column){chosen[i].key, chosen[i].heading, type, 0};
        swap_cells(table, i, from);
    }
    for (size_t i = count; i < table->column_count; i++)
        arranged[i].heading = NULL;
    table->columns = arranged;
}
