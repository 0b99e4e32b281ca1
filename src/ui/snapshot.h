/* The reports at one moment, packed into bytes for the viewer: a headline, then a flat_sheet for
 * each sheet. A flat_sheet has the sheet's main table as one flat list, and the rest of it as
 * text. */
#ifndef UI_SNAPSHOT_H
#define UI_SNAPSHOT_H

#include "table/sheet.h"

enum { SNAPSHOT_NAME_SIZE = 64, FLAT_SHEET_MAX_COLUMNS = 24 };

struct headline {
    uint64_t time_ns;
    uint64_t calls;
    uint64_t errors;
    uint64_t cpu_ns;
    uint64_t cpu_known_at_ns;
    uint32_t processes;
    uint32_t threads;
    uint32_t engine;
    uint32_t sheet_count;
    bool final;
    bool lacks_calls; /* as a view of the machine's disks does */
    char program[SNAPSHOT_NAME_SIZE];
};

/* Its texts are its own, so that it outlives the snapshot. */
struct flat_sheet {
    struct column columns[FLAT_SHEET_MAX_COLUMNS];
    char headings[FLAT_SHEET_MAX_COLUMNS][SNAPSHOT_NAME_SIZE];
    bool
        identifies[FLAT_SHEET_MAX_COLUMNS]; /* together, these columns tell a row from the others */
    char name[SNAPSHOT_NAME_SIZE];
    unsigned tab; /* or 0, to come after those that have one */
    bool is_cut;  /* the report may have more rows */
    struct table *table;
    struct buffer lines; /* escaped, each with its newline */
    struct buffer notes;
};

void snapshot_begin(struct buffer *snapshot, const struct headline *headline);
/* `row_limit` is the one that the report was given. */
void snapshot_add(struct buffer *snapshot, const struct sheet *sheet, size_t row_limit);

/* Each reads at *at, and moves it on. */
struct headline snapshot_read_headline(const char **at);
struct flat_sheet *snapshot_read_sheet(const char **at);
void flat_sheet_free(struct flat_sheet *flat);

#endif
