#include "report/calls/time_attribution.h"

#include "base/array.h"
#include "base/clock.h"

#include <stdlib.h>

/* Band 0 ends here, since going to sleep and waking take longer. Each next is four times as long.
 */
#define SHORTEST_SLEEP (2 * MICROSECOND)

/* A call in a band below this one, which starts at 128 us, has seldom waited for a CPU. */
enum { BANDS = 8, FIRST_QUEUED_BAND = 4 };

struct attribution_item {
    struct account account;
    enum sleepiness sleepiness;
    uint64_t calls[BANDS];
    uint64_t times_ns[BANDS];
    uint64_t left_ns; /* of all the calls' time, what is not yet explained */
    uint64_t claim_ns;
    UT_hash_handle hh;
};

void attribution_free(struct time_attribution *attribution)
{
    HASH_RELEASE(attribution->items, free);
}

void attribution_add(struct time_attribution *attribution, struct account account,
                     enum sleepiness sleepiness, uint64_t duration_ns)
{
    struct attribution_item *item;

    HASH_FIND(hh, attribution->items, &account, sizeof account, item);
    if (!item) {
        item = memory_zeroed(1, sizeof *item);
        item->account = account;
        item->sleepiness = sleepiness;
        HASH_ADD(hh, attribution->items, account, sizeof account, item);
    }
    unsigned band = 0;

    while (band + 1 < BANDS && duration_ns >= SHORTEST_SLEEP << 2 * band)
        band++;
    item->calls[band]++;
    item->times_ns[band] += duration_ns;
    item->left_ns += duration_ns;
}

/* The part is at most the whole. */
static uint64_t share_of(uint64_t amount, uint64_t part, uint64_t whole)
{
    return whole ? (uint64_t)((unsigned __int128)amount * part / whole) : 0;
}

static void pay(uint64_t *account, uint64_t *purse, uint64_t amount)
{
    amount = MIN(amount, *purse);
    if (account) {
        *account += amount;
        *purse -= amount;
    }
}

static uint64_t time_from_band(const struct attribution_item *item, unsigned band)
{
    uint64_t time = 0;

    for (; band < BANDS; band++)
        time += item->times_ns[band];
    return time;
}

/* The time of the calls that took far longer than the quickest quarter of their like. */
static uint64_t time_of_laggards(const struct attribution_item *item)
{
    uint64_t calls = 0;
    unsigned band = 0;

    for (unsigned i = 0; i < BANDS; i++)
        calls += item->calls[i];
    for (uint64_t passed = item->calls[0]; 4 * passed < calls;)
        passed += item->calls[++band];
    return time_from_band(item, MAX(band + 2, FIRST_QUEUED_BAND));
}

/* Cuts the claims down, in proportion, to the amount. Returns what they leave of it. */
static uint64_t grant_claims(const struct time_attribution *attribution, uint64_t amount)
{
    uint64_t claims = 0;

    for (const struct attribution_item *item = attribution->items; item; item = item->hh.next)
        claims += item->claim_ns;
    for (struct attribution_item *item = attribution->items; item; item = item->hh.next) {
        item->claim_ns = share_of(MIN(amount, claims), item->claim_ns, claims);
        item->left_ns -= item->claim_ns;
    }
    return amount - MIN(amount, claims);
}

static void settle_sleep(const struct time_attribution *attribution, struct event_schedule *sample)
{
    uint64_t left = sample->asleep_ns;

    for (enum sleepiness rank = 0; rank < SLEEPINESSES; rank++) {
        for (struct attribution_item *item = attribution->items; item; item = item->hh.next)
            item->claim_ns = item->sleepiness == rank ? time_from_band(item, 1) : 0;
        left = grant_claims(attribution, left);
        for (const struct attribution_item *item = attribution->items; item; item = item->hh.next)
            pay(item->account.asleep_ns, &sample->asleep_ns, item->claim_ns);
    }
}

/* A thread loses its CPU most often in a call, which has slept or has woken another. Returns the
 * waiting that is left, which may have happened anywhere. */
static uint64_t settle_queue(const struct time_attribution *attribution, uint64_t queued)
{
    for (struct attribution_item *item = attribution->items; item; item = item->hh.next) {
        uint64_t slept = time_from_band(item, 0) - item->left_ns;
        uint64_t lag = time_of_laggards(item);

        item->claim_ns = lag - MIN(lag, slept);
    }
    return grant_claims(attribution, queued);
}

void attribution_settle(struct time_attribution *attribution, struct event_schedule *sample)
{
    uint64_t running = sample->running_ns;
    uint64_t awake = 0;

    settle_sleep(attribution, sample);
    uint64_t queued = settle_queue(attribution, sample->queued_ns);

    for (const struct attribution_item *item = attribution->items; item; item = item->hh.next)
        awake += item->left_ns;
    awake = MAX(awake, running + queued);
    for (const struct attribution_item *item = attribution->items; item; item = item->hh.next)
        pay(item->account.running_ns, &sample->running_ns, share_of(running, item->left_ns, awake));
    attribution_free(attribution);
}
