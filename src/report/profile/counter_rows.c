#include "report/profile/counter_rows.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/units.h"

static void set_figure(struct cell *cell, const struct counter *counter, uint64_t value)
{
    SCOPED_BUFFER text = {0};

    if (counter->flags & COUNTER_TIMED)
        units_add_duration(&text, value);
    else
        buffer_add_unsigned(&text, value);
    cell_set_bytes(cell, text.data, text.size);
}

static void set_rate(struct cell *cell, const struct counter *counter, double rate)
{
    SCOPED_BUFFER text = {0};

    if (rate >= 10 || counter->flags & COUNTER_TIMED) {
        set_figure(cell, counter, (uint64_t)MIN(rate + 0.5, (double)INT64_MAX));
        return;
    }
    buffer_add_format(&text, "%.2g", rate);
    cell_set_bytes(cell, text.data, text.size);
}

/* The other event's count for the same thread or CPU, or in total if there is no row. */
static const struct count *find_sibling(const struct counters *counters, const char *name,
                                        const struct keyed_row *row)
{
    for (uint32_t id = 0; id < counters->count; id++) {
        if (!count_is_same_event(name, counters->items[id].name))
            continue;
        if (!row)
            return &counters->items[id].total.now;
        struct keyed_row *other =
            keyed_table_find(&counters->shares, row->tag, (const char *)&id, sizeof id);

        return other ? &((const struct share *)keyed_row_figures(other))->tally.now : NULL;
    }
    return NULL;
}

static void add_ratio(const struct counters *counters, const struct counter *counter,
                      const struct keyed_row *row, uint64_t value, struct cell *cells,
                      struct buffer *remark)
{
    struct count_ratio ratio;
    const struct count *sibling =
        count_find_ratio(counter->name, &ratio) ? find_sibling(counters, ratio.whole, row) : NULL;
    uint64_t whole;

    if (!sibling || !count_estimate(sibling, &whole) || !whole)
        return;
    double quotient = (double)value / (double)whole;

    cell_set_real(&cells[COLUMN_RATIO], quotient);
    if (ratio.is_percent)
        buffer_add_format(remark, "%.2f%% of %s", 100 * quotient, ratio.whole);
    else
        buffer_add_format(remark, "%.2f instructions per cycle", quotient);
}

static void explain_absence(const struct counter *counter, const struct count *count,
                            struct cell *cells)
{
    const char *reason = !counter->reason ? "it was not recorded under this name"
                         : counter->flags & COUNTER_UNAVAILABLE ? counter->reason
                         : count->was_read ? "it never had its turn on the hardware"
                                           : "no thread could be read";

    cell_set_null(&cells[COLUMN_VALUE]);
    cell_set_text(&cells[COLUMN_VALUE_TEXT], "not counted");
    cell_set_text(&cells[COLUMN_REASON], reason);
    cell_set_text(&cells[COLUMN_REMARK], reason);
}

void counter_row_fill(const struct counters *counters, const struct counter *counter,
                      const struct tally *tally, const struct keyed_row *row, uint64_t elapsed,
                      struct cell *cells)
{
    struct count recent = count_since(&tally->now, &tally->printed);
    double coverage = count_coverage(&tally->now);
    SCOPED_BUFFER remark = {0};
    uint64_t value;

    cell_set_text(&cells[COLUMN_EVENT], counter->name);
    if (counters->options->at_intervals && count_estimate(&recent, &value)) {
        cell_set_number(&cells[COLUMN_RECENT], value);
        set_figure(&cells[COLUMN_RECENT_TEXT], counter, value);
    }
    if (!count_estimate(&tally->now, &value)) {
        explain_absence(counter, &tally->now, cells);
        return;
    }
    double rate = (double)value * (double)SECOND / (double)MAX(elapsed, 1);

    cell_set_number(&cells[COLUMN_VALUE], value);
    set_figure(&cells[COLUMN_VALUE_TEXT], counter, value);
    set_rate(&cells[COLUMN_RATE], counter, rate);
    if (counter->flags & COUNTER_TIMED)
        cell_set_text(&cells[COLUMN_UNIT], "ns");
    cell_set_real(&cells[COLUMN_COVERAGE], 100 * coverage);
    cell_set_text(&cells[COLUMN_SOURCE], counter->flags & COUNTER_FROM_PROC ? "proc" : "perf");
    cell_set_number(&cells[COLUMN_USER_ONLY], (counter->flags & COUNTER_USER_ONLY) != 0);
    add_ratio(counters, counter, row, value, cells, &remark);
    if (coverage < 1)
        buffer_add_format(&remark, "%sscaled up from %.1f%% of the time", remark.size ? "; " : "",
                          100 * coverage);
    if (remark.size)
        cell_set_bytes(&cells[COLUMN_REMARK], remark.data, remark.size);
}
