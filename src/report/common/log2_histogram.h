/* How many of a series of times fell between each two powers of two, drawn as bars. */
#ifndef REPORT_COMMON_LOG2_HISTOGRAM_H
#define REPORT_COMMON_LOG2_HISTOGRAM_H

#include "base/histogram.h"
#include "table/sheet.h"

/* Bucket N holds the times from 2^N ns; the first starts at 0. No time reaches 2^63. */
enum { SPREAD_BUCKETS = 63 };

enum spread_unit { SPREAD_OF_CALLS, SPREAD_OF_WAITS };

/* Zeroed, it is empty and ready. */
struct spread {
    uint64_t counts[SPREAD_BUCKETS];
    struct histogram times; /* finer, for the percentiles */
};

static inline void spread_add(struct spread *spread, uint64_t time_ns)
{
    spread->counts[63 - __builtin_clzll((time_ns & INT64_MAX) | 1)]++;
    histogram_add(&spread->times, time_ns);
}

/* For a column of CELL_BUCKETS. */
void spread_set_buckets(const struct spread *spread, struct cell *cell);

/* A table for people. Each spread is a section of it, which the caller adds first. */
struct table *spread_add_table(struct sheet *sheet, enum spread_unit unit);
void spread_add_bars(const struct spread *spread, struct table *table);

#endif
