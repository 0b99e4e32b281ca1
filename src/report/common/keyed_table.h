/* A report's figures by key, in bounded memory.
 *
 * A row's key is a string, called its path, and a tag, which holds whatever else sets rows apart,
 * such as a process or an errno. Once the table is full, every new path shares one row: "other". */
#ifndef REPORT_COMMON_KEYED_TABLE_H
#define REPORT_COMMON_KEYED_TABLE_H

#include "table/sheet.h"

/* It is full at this many rows, or when they hold this many bytes. */
enum { KEYED_TABLE_MAX_ROWS = 100000, KEYED_TABLE_MAX_BYTES = 32 << 20 };

struct keyed_row {
    uint64_t tag;
    const char *path; /* untrusted; a NUL follows it */
    uint32_t path_size;
    uint32_t order;     /* of first appearance */
    uint64_t figures[]; /* the report's own structure, zeroed at first */
};

/* Zeroed but for the size of the figures, it is empty and ready. Rows stay where they are. */
struct keyed_table {
    size_t figures_size;
    struct keyed_row **rows; /* in no fixed order: the owner may sort them */
    size_t count;
    struct keyed_row *other; /* null until it is needed; it is not among the rows, and has tag 0 */
    struct keyed_slot *slots;
    size_t slot_count;
    size_t bytes;
};

void keyed_table_free(struct keyed_table *table);
/* Likewise, but first gives each row, "other" too, to `release`. */
void keyed_table_release(struct keyed_table *table, void (*release)(struct keyed_row *row));

/* Makes the row if there is none, or gives "other" if the table is full. */
struct keyed_row *keyed_table_get(struct keyed_table *table, uint64_t tag, const char *path,
                                  size_t size);
/* Null if there is none. */
struct keyed_row *keyed_table_find(const struct keyed_table *table, uint64_t tag, const char *path,
                                   size_t size);

/* The greatest weight first, and then the earliest. */
void keyed_table_sort(struct keyed_table *table, uint64_t (*weigh)(struct keyed_row *row));

/* Says so, if any path has been merged into "other". */
void keyed_table_add_note(const struct keyed_table *table, struct sheet *sheet);

static inline void *keyed_row_figures(struct keyed_row *row)
{
    return row->figures;
}

/* Cheaper than finding it, for an owner that remembers which row is likely. */
static inline bool keyed_row_is(const struct keyed_row *row, uint64_t tag, const char *path,
                                size_t size)
{
    return row->tag == tag && row->path_size == size &&
           (size == 0 || memcmp(row->path, path, size) == 0);
}

#endif
