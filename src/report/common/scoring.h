/* The counts behind the score, for every report that shows or judges them. */
#ifndef REPORT_COMMON_SCORING_H
#define REPORT_COMMON_SCORING_H

#include "model/polling.h"
#include "report/common/input.h"

/* In the order of the score's JSON. */
enum score_key {
    SCORE_SYSCALLS,
    SCORE_KERNEL_TICKS,
    SCORE_USER_TICKS,
    SCORE_READ_BYTES,
    SCORE_WRITTEN_BYTES,
    SCORE_TRANSMITTED_BYTES,
    SCORE_RECEIVED_BYTES,
    SCORE_POLLING,
    SCORE_TOTAL,
    SCORE_REGULAR_FILE_BYTES, /* these two need WANT_FILE_KINDS */
    SCORE_NETWORK_BYTES,
    SCORE_KEYS,
    BUDGET_ELAPSED, /* these three are no part of the score, and are only for budgets */
    BUDGET_CPU,
    BUDGET_MAX_RSS,
};

extern const char *const score_key_names[SCORE_KEYS];

/* Zeroed, it is ready. */
struct scoring {
    uint64_t counts[SCORE_KEYS]; /* but for polling and the total */
    struct polling polling;
    uint64_t unsorted;    /* bytes through files of unknown kind */
    uint64_t unplaced;    /* bytes that are counted as network, but may have been loopback */
    uint64_t peak_memory; /* 0 if it was not recorded */
    uint64_t first_ns;
    uint64_t last_ns;
    bool has_begun;
    bool has_submitted;
    bool has_operations;
    uint64_t incomplete; /* calls whose bytes could not all be counted */
};

/* enum want */
uint32_t scoring_wants(const struct report_options *options);
/* It takes every call, selected or not. */
void scoring_observe(struct scoring *scoring, const struct observation *observation);
uint64_t scoring_figure(const struct scoring *scoring, enum score_key key, enum formula formula);

struct transfer;
/* The key that counts these bytes. */
enum score_key score_key_of_transfer(const struct transfer *end);

static inline bool score_key_counts_bytes(enum score_key key)
{
    return (key >= SCORE_READ_BYTES && key <= SCORE_RECEIVED_BYTES) || key > SCORE_TOTAL;
}

uint64_t scoring_cpu_ns(const struct scoring *scoring, const struct model *model);

#define ROUGH_TICKS "most CPU time was tracing's, so the ticks that are left are rough."
bool scoring_ticks_are_rough(const struct model *model);

/* Why the figure is known to be incomplete, as a sentence; or null. */
const char *scoring_doubt(const struct scoring *scoring, const struct model *model,
                          enum score_key key);

#endif
