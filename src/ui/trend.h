/* How fast a running total has grown, snapshot by snapshot. A zeroed trend starts from zero. */
#ifndef UI_TREND_H
#define UI_TREND_H

#include "base/buffer.h"

#include <stdbool.h>

enum { TREND_LENGTH = 48 };

struct trend {
    uint64_t total;
    bool is_known;
    double rate;               /* a second: lately, or in the last snapshot over the whole run */
    double past[TREND_LENGTH]; /* newest first */
    size_t length;
};

/* The time from the snapshot before; or, for the last one, from the start. */
struct lapse {
    uint64_t time_ns;
    bool is_whole_run;
};

void trend_advance(struct trend *trend, uint64_t total, struct lapse lapse);
/* Takes a total whose earlier value is not known. */
void trend_restart(struct trend *trend, uint64_t total);

/* `width` characters, newest last, scaled to the highest of them. */
void trend_add_sparkline(const struct trend *trend, size_t width, bool unicode, struct buffer *out);
/* 0.5, 12, 9999, 12.3k, 1.20M */
void trend_add_rate(double rate, struct buffer *out);

#endif
