/* One report in the live view: its rows, each with the rates of its first count and its first count
 * of bytes, as the user has filtered and sorted them. A zeroed tab is empty and ready. */
#ifndef UI_TAB_H
#define UI_TAB_H

#include "base/hash.h"
#include "ui/snapshot.h"
#include "ui/trend.h"

enum measure { MEASURE_COUNT, MEASURE_BYTES, MEASURES };

enum field_kind { FIELD_CELL, FIELD_RATE, FIELD_SPARKLINE };

/* A column on the screen. */
struct field {
    enum field_kind kind;
    size_t column; /* of the flat sheet */
    enum measure measure;
    enum cell_type type;
    char heading[SNAPSHOT_NAME_SIZE + 2];
    size_t width; /* 0 if there is no room for it */
};

struct entry {
    const struct cell *cells;
    size_t place; /* in the report's order */
    struct trend trends[MEASURES];
    bool is_ambiguous; /* another row has the same key, so it has no rates */
    UT_hash_handle hh;
    char key[];
};

struct tab {
    struct flat_sheet *flat;
    struct field fields[FLAT_SHEET_MAX_COLUMNS + MEASURES + 1];
    size_t field_count;
    struct entry *by_key;
    struct entry **entries;
    struct entry **shown; /* after tab_arrange */
    size_t shown_count;
    char sorted_by[SNAPSHOT_NAME_SIZE + 2]; /* a heading; if none has it, the first rate */
    bool reversed;
    size_t scroll;
};

/* The tab owns the flat sheet. */
void tab_update(struct tab *tab, struct flat_sheet *flat, struct lapse lapse);
void tab_free(struct tab *tab);

/* Keeps the rows that have the filter in their text, whatever the case, and sorts them. */
void tab_arrange(struct tab *tab, const char *filter);
/* Null for the report's own order. */
const struct field *tab_sorting_field(const struct tab *tab);
/* Sorts by the next field that is shown: to the right for 1, to the left for -1. */
void tab_move_sorting(struct tab *tab, int step);

/* Escaped. Only a path or a list is shortened to the width. */
void tab_add_text(const struct field *field, const struct entry *entry, size_t width,
                  struct buffer *out);

#endif
