/* What the readings of performance counters amount to. */
#ifndef MODEL_COUNTS_H
#define MODEL_COUNTS_H

#include "sctrace/event.h"

#include <stdbool.h>

/* A sum of readings. */
struct count {
    uint64_t raw;
    uint64_t enabled_ns;
    uint64_t running_ns;
    bool was_read;
};

void count_add_reading(struct count *count, const struct event_reading *reading);
struct count count_since(const struct count *now, const struct count *before);

/* A counter that took turns with others is scaled up to the whole time. Returns false if there is
 * nothing to go by: it was never read, or never had its turn. */
bool count_estimate(const struct count *count, uint64_t *value);
/* The part of the time, from 0 to 1, in which it really counted. */
double count_coverage(const struct count *count);

/* A figure that two events give together: the one's count over the other's. */
struct count_ratio {
    char whole[64]; /* the name of the other event, with this one's :u or :k */
    bool is_percent;
};

/* Whether this event is the part of some ratio, as instructions is of instructions per cycle. */
bool count_find_ratio(const char *name, struct count_ratio *ratio);
/* Whether two names are of one event, whatever their case and aliases. */
bool count_is_same_event(const char *name, const char *other);

#endif
