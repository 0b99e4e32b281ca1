#include "report/span.h"

#include "base/array.h"
#include "base/clock.h"

#include <stdlib.h>

/* Going to sleep and waking take longer than this. */
#define SHORTEST_SLEEP (2 * MICROSECOND)

struct span_item {
    struct account account;
    enum sleepiness sleepiness;
    uint64_t duration_ns;
    uint64_t long_calls_ns; /* of those that may have slept */
    UT_hash_handle hh;
};

void span_free(struct span *span)
{
    struct span_item *item = span->items;

    HASH_CLEAR(hh, span->items);
    for (struct span_item *next; item; item = next) {
        next = item->hh.next;
        free(item);
    }
}

void span_add(struct span *span, struct account account, enum sleepiness sleepiness,
              uint64_t duration_ns)
{
    struct span_item *item;

    HASH_FIND(hh, span->items, &account, sizeof account, item);
    if (!item) {
        item = memory_zeroed(1, sizeof *item);
        item->account = account;
        item->sleepiness = sleepiness;
        HASH_ADD(hh, span->items, account, sizeof account, item);
    }
    item->duration_ns += duration_ns;
    if (duration_ns >= SHORTEST_SLEEP)
        item->long_calls_ns += duration_ns;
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

static void settle_sleep(const struct span *span, struct event_schedule *sample)
{
    uint64_t claims[SLEEPINESSES] = {0};
    uint64_t granted[SLEEPINESSES];
    uint64_t left = sample->asleep_ns;

    for (const struct span_item *item = span->items; item; item = item->hh.next)
        claims[item->sleepiness] += item->long_calls_ns;
    for (enum sleepiness rank = 0; rank < SLEEPINESSES; rank++) {
        granted[rank] = MIN(claims[rank], left);
        left -= granted[rank];
    }
    for (struct span_item *item = span->items; item; item = item->hh.next) {
        uint64_t sleep =
            share_of(granted[item->sleepiness], item->long_calls_ns, claims[item->sleepiness]);

        pay(item->account.asleep_ns, &sample->asleep_ns, sleep);
        item->duration_ns -= sleep;
    }
}

void span_settle(struct span *span, struct event_schedule *sample)
{
    uint64_t running = sample->running_ns;
    uint64_t awake = 0;

    settle_sleep(span, sample);
    for (const struct span_item *item = span->items; item; item = item->hh.next)
        awake += item->duration_ns;
    /* A call that is awake may be waiting for a CPU, as often as the thread is. */
    awake = MAX(awake, running + sample->queued_ns);
    for (const struct span_item *item = span->items; item; item = item->hh.next)
        pay(item->account.running_ns, &sample->running_ns,
            share_of(running, item->duration_ns, awake));
    span_free(span);
}
