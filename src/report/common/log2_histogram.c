#include "report/common/log2_histogram.h"

#include "base/array.h"
#include "report/common/report.h"

enum { BAR_WIDTH = 40, LONGEST_SHOWN_GAP = 2 };

enum { FROM, BELOW, CALLS, LATELY, SHARE, BAR, COLUMNS };

#define BUCKET_COLUMNS(unit, lately)                                         \
    {                                                                        \
        {NULL, "from", CELL_DURATION, 0}, {NULL, "below", CELL_DURATION, 0}, \
            {NULL, unit, CELL_COUNT, 0}, {NULL, lately, CELL_COUNT, 0},      \
            {NULL, "share", CELL_PERCENT, 0}, {NULL, "", CELL_TEXT, 0},      \
    }

static const struct column bucket_columns[][COLUMNS] = {
    [LOG2_OF_CALLS] = BUCKET_COLUMNS("calls", NULL),
    [LOG2_OF_CALLS_AND_LATELY] = BUCKET_COLUMNS("calls", "interval"),
    [LOG2_OF_WAITS] = BUCKET_COLUMNS("waits", NULL),
    [LOG2_OF_REQUESTS] = BUCKET_COLUMNS("requests", NULL),
};

static uint64_t floor_of(unsigned bucket)
{
    return bucket ? UINT64_C(1) << bucket : 0;
}

void log2_histogram_set_buckets(const struct log2_histogram *histogram, struct cell *cell)
{
    struct cell_bucket buckets[LOG2_BUCKETS];
    size_t count = 0;

    for (unsigned i = 0; i < LOG2_BUCKETS; i++)
        if (histogram->counts[i])
            buckets[count++] =
                (struct cell_bucket){floor_of(i), floor_of(i + 1), histogram->counts[i]};
    cell_set_bytes(cell, buckets, count * sizeof *buckets);
}

struct table *log2_histogram_add_table(struct sheet *sheet, enum log2_histogram_unit unit)
{
    return sheet_add_table(sheet, "rows", bucket_columns[unit], COLUMNS);
}

void log2_histogram_add_bars(const struct log2_histogram *histogram,
                             const struct log2_histogram *lately, struct table *table)
{
    const uint64_t *counts = histogram->counts;
    uint64_t fullest = 0;
    uint64_t passed = 0;

    for (unsigned i = 0; i < LOG2_BUCKETS; i++)
        fullest = MAX(fullest, counts[i]);
    for (unsigned i = 0, end; passed < histogram->times.count; passed += counts[i], i = end) {
        /* A long run of empty buckets takes one row. */
        for (end = i; !counts[end];)
            end++;
        if (passed == 0)
            i = end;
        if (end - i <= LONGEST_SHOWN_GAP)
            end = i + 1;
        struct cell *row = table_add_row(table, table->section_count - 1, ROW_DATA);

        cell_set_number(&row[FROM], floor_of(i));
        cell_set_number(&row[BELOW], floor_of(end));
        if (!counts[i])
            continue;
        cell_set_number(&row[CALLS], counts[i]);
        if (lately)
            cell_set_number(&row[LATELY], lately->counts[i]);
        cell_set_real(&row[SHARE], 100 * (double)counts[i] / (double)histogram->times.count);
        report_set_bar(&row[BAR], (double)counts[i] / (double)fullest,
                       lately ? BAR_WIDTH * 3 / 4 : BAR_WIDTH);
    }
}
