#include "report/common/ranking.h"

#include "base/array.h"

#include <stdlib.h>

enum { ROWS_ON_A_TERMINAL = 20 };

static int compare_rows(const void *left, const void *right)
{
    const struct ranked *first = left;
    const struct ranked *second = right;

    if (first->owner_weight != second->owner_weight)
        return first->owner_weight > second->owner_weight ? -1 : 1;
    if (owners_of_row(first->row) != owners_of_row(second->row))
        return owners_of_row(first->row) < owners_of_row(second->row) ? -1 : 1;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return (first->row->order > second->row->order) - (first->row->order < second->row->order);
}

void ranking_sort(struct ranking ranking)
{
    qsort(ranking.items, ranking.count, sizeof *ranking.items, compare_rows);
}

void ranking_visit(const struct keyed_table *table, uint64_t (*weigh)(struct keyed_row *row),
                   void (*visit)(void *context, struct ranking ranking), void *context)
{
    size_t count = table->count + (table->other != NULL);
    struct ranked *items = memory_zeroed(count + 1, sizeof *items);
    uint64_t *owner_weights = memory_zeroed(OWNERS_MAX + 1, sizeof *owner_weights);

    for (size_t i = 0; i < count; i++) {
        items[i].row = i < table->count ? table->rows[i] : table->other;
        items[i].weight = weigh(items[i].row);
        owner_weights[owners_of_row(items[i].row)] += items[i].weight;
    }
    owner_weights[0] = 0; /* the rest come last */
    for (size_t i = 0; i < count; i++)
        items[i].owner_weight = owner_weights[owners_of_row(items[i].row)];
    ranking_sort((struct ranking){0, items, count});
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t owner = owners_of_row(items[first].row);

        while (end < count && owners_of_row(items[end].row) == owner)
            end++;
        visit(context, (struct ranking){owner, items + first, end - first});
    }
    free(owner_weights);
    free(items);
}

size_t ranking_shown(const struct report_options *options, size_t count)
{
    if (options->rows)
        return MIN(count, options->rows);
    return options->terminal && !options->json && count > ROWS_ON_A_TERMINAL + 1
               ? ROWS_ON_A_TERMINAL
               : count;
}

void ranking_name_rest(struct cell *cell, size_t count)
{
    SCOPED_BUFFER text = {0};

    buffer_add_format(&text, "(%zu more)", count);
    cell_set_bytes(cell, text.data, text.size);
}
