/* The state of --counters, and the figures of one of its rows. */
#ifndef REPORT_PROFILE_COUNTER_ROWS_H
#define REPORT_PROFILE_COUNTER_ROWS_H

#include "model/counts.h"
#include "report/common/actor.h"
#include "report/common/keyed_table.h"
#include "report/profile/losses.h"

enum {
    COLUMN_EVENT,
    COLUMN_ACTOR,
    COLUMN_CPU = COLUMN_ACTOR + 3,
    COLUMN_CPU_TEXT,
    COLUMN_RECENT,
    COLUMN_RECENT_TEXT,
    COLUMN_VALUE,
    COLUMN_VALUE_TEXT,
    COLUMN_UNIT,
    COLUMN_RATE,
    COLUMN_RATIO,
    COLUMN_COVERAGE,
    COLUMN_SOURCE,
    COLUMN_USER_ONLY,
    COLUMN_REASON,
    COLUMN_REMARK,
    COLUMN_COUNT
};

struct tally {
    struct count now;
    struct count printed; /* as of the last interval */
};

/* Of one thread, process, command or CPU. Its tag is the actor's key, and its path the counter. */
struct share {
    struct actor actor;
    int32_t cpu;
    uint32_t counter;
    struct tally tally;
};

struct counter {
    const char *name;
    char *reason; /* null until the stream defines it */
    uint32_t id;
    uint16_t flags;
    struct tally total;
};

struct counters {
    const struct report_options *options;
    struct counter *items;
    size_t count;
    struct keyed_table shares;
    struct losses losses;
    struct column total_columns[COLUMN_COUNT];
    struct column share_columns[COLUMN_COUNT];
    bool by_cpu;
};

/* The row is that of the share, or null for a total. */
void counter_row_fill(const struct counters *counters, const struct counter *counter,
                      const struct tally *tally, const struct keyed_row *row, uint64_t elapsed,
                      struct cell *cells);

#endif
