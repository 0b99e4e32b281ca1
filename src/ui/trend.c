#include "ui/trend.h"

#include "base/array.h"
#include "base/clock.h"

void trend_restart(struct trend *trend, uint64_t total)
{
    *trend = (struct trend){.total = total};
}

void trend_advance(struct trend *trend, uint64_t total, struct lapse lapse)
{
    uint64_t before = lapse.is_whole_run ? 0 : trend->total;

    if (total < before) {
        trend_restart(trend, total);
        return;
    }
    if (lapse.time_ns == 0)
        return;
    trend->rate = (double)(total - before) * (double)SECOND / (double)lapse.time_ns;
    trend->total = total;
    trend->is_known = true;
    if (lapse.is_whole_run)
        return;
    memmove(trend->past + 1, trend->past, sizeof trend->past - sizeof *trend->past);
    trend->past[0] = trend->rate;
    trend->length = MIN(trend->length + 1, TREND_LENGTH);
}

void trend_add_sparkline(const struct trend *trend, size_t width, bool unicode, struct buffer *out)
{
    /* The full block is left out, so that the lines of neighbouring rows do not touch. */
    static const char *const blocks[] = {" ",      "\u2581", "\u2582", "\u2583",
                                         "\u2584", "\u2585", "\u2586", "\u2587"};
    static const char *const plain[] = {" ", "_", ".", ":", "-", "=", "+", "#"};
    const size_t levels = ARRAY_LENGTH(blocks) - 2;
    size_t shown = MIN(width, trend->length);
    double highest = 0;

    for (size_t i = 0; i < shown; i++)
        highest = MAX(highest, trend->past[i]);
    buffer_add_repeated(out, ' ', width - shown);
    while (shown--) {
        double rate = trend->past[shown];
        size_t level = rate > 0 ? 1 + (size_t)((double)levels * rate / highest + 0.5) : 0;

        buffer_add_text(out, (unicode ? blocks : plain)[level]);
    }
}

void trend_add_rate(double rate, struct buffer *out)
{
    const char *unit = "kMGTPE";

    if (rate < 9999.5) {
        buffer_add_format(out, "%.*f", rate > 0 && rate < 9.95, rate);
        return;
    }
    for (rate /= 1000; rate >= 999.5 && unit[1]; unit++)
        rate /= 1000;
    buffer_add_format(out, "%.*f%c", (rate < 9.995) + (rate < 99.95), rate, *unit);
}
