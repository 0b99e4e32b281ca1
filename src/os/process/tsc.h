/* Turns readings of the processor's time-stamp counter into the monotonic clock's time. */
#ifndef OS_PROCESS_TSC_H
#define OS_PROCESS_TSC_H

#include <stdbool.h>
#include <stdint.h>

struct tsc_reading {
    uint64_t count;
    uint64_t time;
};

struct tsc {
    struct tsc_reading first;
    struct tsc_reading latest;
    double period; /* in nanoseconds */
};

/* Whether the kernel keeps time by it, which it does only if it is steady and equal on all CPUs. */
bool tsc_is_trusted(void);

void tsc_start(struct tsc *tsc);
/* Compares it with the clock again, so that errors do not add up. */
void tsc_calibrate(struct tsc *tsc);

/* Any count gives some time: one from the future gives the future. */
static inline uint64_t tsc_time(const struct tsc *tsc, uint64_t count)
{
    double ahead = (double)(int64_t)(count - tsc->latest.count) * tsc->period;

    return ahead > -1e18 && ahead < 1e18 ? tsc->latest.time + (uint64_t)(int64_t)ahead : 0;
}

#endif
