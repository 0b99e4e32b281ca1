/* Whether a call would be made again if the same program ran on the same input, or owes its
 * existence to timing. --fail-over judges by this, so that scheduling alone never fails a run. */
#ifndef REPORT_COMPARE_STEADINESS_H
#define REPORT_COMPARE_STEADINESS_H

#include "model/traffic.h"
#include "report/common/input.h"

enum steadiness {
    STEADY,
    DOUBTFUL, /* it did real work, which other timing might have put into fewer calls */
    TIMED,    /* a wait, a wake-up, a look at the clock or an attempt that came too early */
};

/* A figure, with the least and the most of it that is real work. */
struct count {
    uint64_t total;
    uint64_t steady;
    uint64_t untimed; /* steady or doubtful */
};

static inline void count_add(struct count *count, enum steadiness steadiness, uint64_t amount)
{
    count->total += amount;
    count->steady += steadiness == STEADY ? amount : 0;
    count->untimed += steadiness != TIMED ? amount : 0;
}

static inline void count_merge(struct count *into, const struct count *from)
{
    into->total += from->total;
    into->steady += from->steady;
    into->untimed += from->untimed;
}

enum steadiness steadiness_of_call(const struct observation *observation,
                                   const struct traffic *traffic);
enum steadiness steadiness_of_bytes(const struct transfer *end, const struct file_facts *file);

#endif
