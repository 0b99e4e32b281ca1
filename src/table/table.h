/* A table of typed figures. It holds no formatting: a renderer turns it into text, JSON or more.
 *
 * Rows are added in order of importance. A renderer for people may gather them by section, and
 * shows the total rows; one for programs keeps the order, and leaves the totals out. */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>

enum cell_type {
    CELL_TEXT,     /* untrusted bytes */
    CELL_PATH,     /* likewise, and may be shortened in the middle */
    CELL_COUNT,    /* this and the next four are numbers */
    CELL_FAILURES, /* a count that deserves attention */
    CELL_BYTES,
    CELL_DURATION,    /* nanoseconds */
    CELL_CPU_TIME,    /* nanoseconds, but known only to a clock tick */
    CELL_PERCENT,     /* a real */
    CELL_PARTS,       /* named counts, largest first */
    CELL_NUMBERS,     /* an array of int64_t, for JSON only */
    CELL_BUCKETS,     /* an array of struct cell_bucket, for JSON only */
    CELL_RATE,        /* a real */
    CELL_FLAG,        /* a number: true or false, and a star in text */
    CELL_WORDS,       /* untrusted strings, each ended by a NUL; text may lose its end */
    CELL_FIGURE_TEXT, /* text that is aligned as figures are, for a column of mixed units */
    CELL_REMARK,      /* untrusted prose, which text puts on lines of its own below the row */
    CELL_SIGNED,      /* a number that is an int64_t, for JSON only */
    CELL_FORMATTED,   /* text of our own that is aligned as a figure, for people only */
};

/* Whether people read it as a number. */
static inline bool cell_type_is_figure(enum cell_type type)
{
    return type != CELL_TEXT && type != CELL_PATH && type != CELL_PARTS && type != CELL_FLAG &&
           type != CELL_WORDS && type != CELL_REMARK;
}

static inline bool cell_type_is_real(enum cell_type type)
{
    return type == CELL_PERCENT || type == CELL_RATE;
}

enum { PART_NAME_SIZE = 40 };

struct cell_part {
    char name[PART_NAME_SIZE]; /* the program's own text */
    uint64_t count;
};

struct cell_bucket {
    uint64_t from_ns;
    uint64_t below_ns;
    uint64_t count;
};

/* A cell that was never set has no value in text, and its key is left out of JSON. Null is for
 * JSON only. */
struct cell {
    enum { CELL_UNSET, CELL_HOLDS_FIGURE, CELL_HOLDS_DATA, CELL_HOLDS_NULL } state;
    union {
        uint64_t number;
        double real;
        struct buffer *data; /* text, or an array of struct cell_part */
    };
};

/* In a table that is too wide, the column of the highest rank goes first. One of 0 never does. */
#define EXPENDABLE(rank) (rank)

enum column_flag {
    COLUMN_RANK_MASK = 0xff,
    COLUMN_IS_ID = 1 << 8,   /* a number that names its row, as a pid does, and counts nothing */
    COLUMN_IS_RATE = 1 << 9, /* a mean over the whole run, in a type other than CELL_RATE */
};

struct column {
    const char *key;     /* null to leave it out of JSON */
    const char *heading; /* null to leave it out of text */
    enum cell_type type;
    unsigned flags; /* enum column_flag, and EXPENDABLE */
};

static inline unsigned column_rank(const struct column *column)
{
    return column->flags & COLUMN_RANK_MASK;
}

struct column_list VECTOR_OF(struct column);

/* Rows that people read together. */
struct section {
    char *title;         /* untrusted; on a line of its own, or null */
    const char *heading; /* replaces that of the first column, or null */
};

/* A detail belongs to the row of data above it, and is for people only, as a total is. */
enum row_kind { ROW_DATA, ROW_TOTAL, ROW_DETAIL };

struct row {
    size_t section;
    enum row_kind kind;
    struct cell cells[];
};

struct table {
    const char *key;
    const struct column *columns;
    size_t column_count;
    bool sideways;    /* in text, each of a few rows becomes a column; all columns have headings */
    bool has_symbols; /* in text, a CELL_PATH that begins with no slash is shortened in files too */
    struct row **rows;
    size_t row_count;
    struct section *sections;
    size_t section_count;
};

/* The columns must outlive the table. */
struct table *table_create(const char *key, const struct column *columns, size_t column_count);
void table_free(struct table *table);

/* Returns the section's number. A table that adds none puts its rows in section 0. */
size_t table_add_section(struct table *table, const char *title, const char *heading);
/* Returns the row's cells, one for each column, which stay where they are. */
struct cell *table_add_row(struct table *table, size_t section, enum row_kind kind);

void cell_free(struct cell *cell);
void cell_set_number(struct cell *cell, uint64_t number);
void cell_set_real(struct cell *cell, double real);
/* As if it were unset, but JSON keeps its key. */
void cell_set_null(struct cell *cell);
void cell_set_bytes(struct cell *cell, const void *bytes, size_t size);
void cell_set_text(struct cell *cell, const char *text);
/* Sets a cell to have no parts. */
void cell_set_parts(struct cell *cell);
/* Adds to the part of that name, or makes one. */
void cell_add_part(struct cell *cell, const char *name, uint64_t count);
const struct cell_part *cell_parts(const struct cell *cell, size_t *count);

#endif
