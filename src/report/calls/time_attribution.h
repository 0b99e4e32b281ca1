/* Shares out a thread's time between two samples among the calls that it made in that span.
 *
 * A sample says how long the thread ran and how long it slept, but not in which call. Each stop is
 * sampled, so a call that stops has a span to itself and its figures are measured. Calls that do
 * not stop share a span. Its sleep then goes first to the calls that are likeliest to sleep, its
 * waiting for a CPU to those that took far longer than their like, and its running to what is left
 * of each call, in proportion. */
#ifndef REPORT_CALLS_TIME_ATTRIBUTION_H
#define REPORT_CALLS_TIME_ATTRIBUTION_H

#include "base/hash.h"
#include "sctrace/event.h"

#include <stdbool.h>

/* Likeliest first. */
enum sleepiness { SLEEPS_ON_PURPOSE, SLEEPS_FOR_A_PEER, SLEEPS_SELDOM, SLEEPINESSES };

/* Where some calls' times are added up. Either may be null, which leaves that time unclaimed. */
struct account {
    uint64_t *running_ns;
    uint64_t *asleep_ns;
};

/* Zeroed, it is empty and ready. */
struct time_attribution {
    struct attribution_item *items;
};

void attribution_free(struct time_attribution *attribution);
void attribution_add(struct time_attribution *attribution, struct account account,
                     enum sleepiness sleepiness, uint64_t duration_ns);

/* Pays the accounts out of the sample's running and sleep, leaves in it what no call claims, and
 * empties the attribution. */
void attribution_settle(struct time_attribution *attribution, struct event_schedule *sample);

#endif
