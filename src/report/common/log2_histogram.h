/* How many of a series of times fell between each two powers of two, drawn as bars. */
#ifndef REPORT_COMMON_LOG2_HISTOGRAM_H
#define REPORT_COMMON_LOG2_HISTOGRAM_H

#include "base/histogram.h"
#include "table/sheet.h"

/* Bucket N holds the times from 2^N ns; the first starts at 0. No time reaches 2^63. */
enum { LOG2_BUCKETS = 63 };

enum log2_histogram_unit {
    LOG2_OF_CALLS,
    LOG2_OF_CALLS_AND_LATELY,
    LOG2_OF_WAITS,
    LOG2_OF_REQUESTS
};

/* Zeroed, it is empty and ready. */
struct log2_histogram {
    uint64_t counts[LOG2_BUCKETS];
    struct histogram times; /* finer, for the percentiles */
};

static inline void log2_histogram_add(struct log2_histogram *histogram, uint64_t time_ns)
{
    histogram->counts[63 - __builtin_clzll((time_ns & INT64_MAX) | 1)]++;
    histogram_add(&histogram->times, time_ns);
}

/* For a column of CELL_BUCKETS. */
void log2_histogram_set_buckets(const struct log2_histogram *histogram, struct cell *cell);

/* A table for people. Each histogram is a section of it, which the caller adds first. */
struct table *log2_histogram_add_table(struct sheet *sheet, enum log2_histogram_unit unit);
/* `lately` is the part of it that the last interval added, or null. */
void log2_histogram_add_bars(const struct log2_histogram *histogram,
                             const struct log2_histogram *lately, struct table *table);

#endif
