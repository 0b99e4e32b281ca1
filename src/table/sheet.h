/* All that one report has to say at one moment: lines, single figures, tables and notes, in the
 * order of reading. */
#ifndef TABLE_SHEET_H
#define TABLE_SHEET_H

#include "table/table.h"

enum item_kind {
    ITEM_TITLE, /* for people only */
    ITEM_LINE,  /* likewise */
    ITEM_CODE,  /* a line that the decoder wrote, and so has escaped */
    ITEM_FACT,  /* neighbours share a line of text */
    ITEM_TABLE,
    ITEM_NOTE, /* a sentence on how far to trust the figures */
};

struct item {
    enum item_kind kind;
    struct column column; /* of a fact */
    struct cell value;    /* of a fact; the untrusted text of a title, line or note */
    struct table *table;
};

struct sheet {
    const char *type;
    const char *name; /* these two are for the views; see struct report */
    unsigned tab;
    bool final;
    bool is_interval; /* it tells only of the time from `start_ns` on */
    uint64_t start_ns;
    struct item *items;
    size_t item_count;
};

void sheet_free(struct sheet *sheet);

/* The kind is a title, a line, code or a note. */
void sheet_add_text(struct sheet *sheet, enum item_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* As in a column, a null key or heading keeps a fact out of JSON or out of text. */
void sheet_add_number(struct sheet *sheet, const char *key, const char *heading,
                      enum cell_type type, uint64_t number);
void sheet_add_real(struct sheet *sheet, const char *key, const char *heading, enum cell_type type,
                    double real);
void sheet_add_name(struct sheet *sheet, const char *key, const char *heading, const char *name);

/* The sheet owns the table. A report's main table has the key "rows". */
struct table *sheet_add_table(struct sheet *sheet, const char *key, const struct column *columns,
                              size_t column_count);

#endif
