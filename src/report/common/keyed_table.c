#include "report/common/keyed_table.h"

#include "base/array.h"
#include "base/checksum.h"
#include "base/memory.h"

#include <stdlib.h>

enum { FEWEST_SLOTS = 64 };

struct keyed_slot {
    struct keyed_row *row; /* or null */
    uint32_t hash;
};

void keyed_table_release(struct keyed_table *table, void (*release)(struct keyed_row *row))
{
    for (size_t i = 0; i < table->count; i++)
        release(table->rows[i]);
    if (table->other)
        release(table->other);
    keyed_table_free(table);
}

void keyed_table_free(struct keyed_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->rows[i]);
    free(table->rows);
    free(table->other);
    free(table->slots);
    *table = (struct keyed_table){.figures_size = table->figures_size};
}

static uint32_t hash_of(uint64_t tag, const char *path, size_t size)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);

    return (uint32_t)((tag * golden + (size ? checksum(path, size) : 0)) * golden >> 32);
}

/* The slot that holds the row, or the empty one where it belongs. */
static struct keyed_slot *slot_of(const struct keyed_table *table, uint32_t hash, uint64_t tag,
                                  const char *path, size_t size)
{
    for (size_t at = hash;; at++) {
        struct keyed_slot *slot = &table->slots[at & (table->slot_count - 1)];

        if (!slot->row || (slot->hash == hash && keyed_row_is(slot->row, tag, path, size)))
            return slot;
    }
}

static void grow(struct keyed_table *table)
{
    struct keyed_slot *old = table->slots;
    size_t old_count = table->slot_count;

    table->slot_count = MAX(2 * old_count, FEWEST_SLOTS);
    table->slots = memory_zeroed(table->slot_count, sizeof *old);
    for (size_t i = 0; i < old_count; i++) {
        const struct keyed_row *row = old[i].row;

        if (row)
            *slot_of(table, old[i].hash, row->tag, row->path, row->path_size) = old[i];
    }
    free(old);
}

static struct keyed_row *make_row(struct keyed_table *table, uint64_t tag, const char *path,
                                  size_t size)
{
    size_t whole = sizeof(struct keyed_row) + table->figures_size + size + 1;
    struct keyed_row *row = memory_zeroed(1, whole);
    char *text = (char *)row->figures + table->figures_size;

    if (size)
        memcpy(text, path, size);
    row->tag = tag;
    row->path = text;
    row->path_size = (uint32_t)size;
    row->order = (uint32_t)table->count;
    table->bytes += whole;
    return row;
}

struct keyed_row *keyed_table_find(const struct keyed_table *table, uint64_t tag, const char *path,
                                   size_t size)
{
    return table->slots ? slot_of(table, hash_of(tag, path, size), tag, path, size)->row : NULL;
}

struct keyed_row *keyed_table_get(struct keyed_table *table, uint64_t tag, const char *path,
                                  size_t size)
{
    static const char other[] = "other";
    uint32_t hash = hash_of(tag, path, size);

    if (2 * table->count >= table->slot_count)
        grow(table);
    struct keyed_slot *slot = slot_of(table, hash, tag, path, size);

    if (slot->row)
        return slot->row;
    if (table->count == KEYED_TABLE_MAX_ROWS || table->bytes >= KEYED_TABLE_MAX_BYTES) {
        if (!table->other)
            table->other = make_row(table, 0, other, strlen(other));
        return table->other;
    }
    *slot = (struct keyed_slot){make_row(table, tag, path, size), hash};
    table->rows = memory_extend(table->rows, table->count, sizeof(struct keyed_row *));
    return table->rows[table->count++] = slot->row;
}

static int compare_weights(const void *left, const void *right, void *context)
{
    uint64_t (**weigh)(struct keyed_row * row) = context;
    struct keyed_row *first = *(struct keyed_row *const *)left;
    struct keyed_row *second = *(struct keyed_row *const *)right;
    uint64_t one = (*weigh)(first);
    uint64_t other = (*weigh)(second);

    if (one != other)
        return one > other ? -1 : 1;
    return first->order < second->order ? -1 : 1;
}

void keyed_table_sort(struct keyed_table *table, uint64_t (*weigh)(struct keyed_row *row))
{
    if (table->count)
        qsort_r(table->rows, table->count, sizeof(struct keyed_row *), compare_weights,
                (void *)&weigh);
}

void keyed_table_add_note(const struct keyed_table *table, struct sheet *sheet)
{
    if (table->other)
        sheet_add_text(sheet, ITEM_NOTE, "paths after the first %zu are merged into \"other\".",
                       table->count);
}
