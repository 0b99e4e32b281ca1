#include "report/common/tally.h"

#include "base/clock.h"
#include "base/memory.h"
#include "event/event.h"
#include "model/blocking.h"

#include <stdlib.h>

/* Less may be no more than a turn that the scheduler gave to another program. */
#define LEAST_BLOCKED_TIME (20 * MILLISECOND)

void tally_free(struct tally *tally)
{
    histogram_free(&tally->times);
    free(tally->errnos);
}

void tallies_free(struct tallies *tallies)
{
    for (size_t i = 0; i < tallies->count; i++)
        tally_free(&tallies->items[i]);
    free(tallies->items);
    free(tallies->places);
    *tallies = (struct tallies){0};
}

static struct tally *append(struct tallies *tallies, enum tally_kind kind, int32_t number)
{
    tallies->items = memory_extend(tallies->items, tallies->count, sizeof *tallies->items);
    tallies->items[tallies->count] = (struct tally){.kind = kind, .number = number};
    return &tallies->items[tallies->count++];
}

static void index_places(struct tallies *tallies)
{
    tallies->places = memory_zeroed(CALL_COUNT, sizeof *tallies->places);
    for (size_t i = 0; i < tallies->count; i++)
        if (tallies->items[i].kind == TALLY_KNOWN)
            tallies->places[tallies->items[i].number] = (uint16_t)(i + 1);
}

static inline struct tally *find_known(struct tallies *tallies, int32_t id)
{
    if (!tallies->places)
        index_places(tallies);
    if (tallies->places[id])
        return &tallies->items[tallies->places[id] - 1];
    tallies->places[id] = (uint16_t)(tallies->count + 1);
    return append(tallies, TALLY_KNOWN, id);
}

static struct tally *find_unknown(struct tallies *tallies, enum tally_kind kind, int32_t number)
{
    struct tally *other = NULL;

    for (size_t i = 0; i < tallies->count; i++) {
        struct tally *tally = &tallies->items[i];

        if (tally->kind == kind && tally->number == number)
            return tally;
        if (tally->kind == TALLY_OTHER_UNKNOWN)
            other = tally;
    }
    /* Once some have been shared, a new row could lack calls that the shared one has. */
    if (other)
        return other;
    if (kind == TALLY_OTHER_UNKNOWN || tallies->unknown_count == TALLY_MAX_UNKNOWN)
        return append(tallies, TALLY_OTHER_UNKNOWN, 0);
    tallies->unknown_count++;
    return append(tallies, TALLY_UNKNOWN, number);
}

static void add_errors(struct tally *tally, int number, uint64_t count)
{
    size_t at = 0;

    while (at < tally->errno_count && tally->errnos[at].number != number)
        at++;
    if (at == tally->errno_count) {
        tally->errnos = memory_extend(tally->errnos, at, sizeof *tally->errnos);
        tally->errnos[tally->errno_count++] = (struct occurrence){number, 0};
    }
    tally->errnos[at].count += count;
    tally->errors += count;
}

void tallies_add(struct tallies *tallies, const struct event_call *call, const struct call_row *row)
{
    struct tally *tally = row ? find_known(tallies, (int32_t)row->id)
                              : find_unknown(tallies, TALLY_UNKNOWN, call->number);
    uint32_t traits = row ? row->traits : 0;
    int error = event_call_errno(call);

    tally->calls++;
    tally->fast_calls += (call->head.flags & CALL_FAST) != 0;
    if (error && !(traits & NEVER_FAILS))
        add_errors(tally, error, 1);
    if (!(traits & NEVER_RETURNS))
        histogram_add(&tally->times, call->duration_ns);
    if (blocking_seen_in(call, row))
        tally->blocked_ns += call->duration_ns;
}

void tally_merge(struct tally *into, const struct tally *from)
{
    into->calls += from->calls;
    into->fast_calls += from->fast_calls;
    into->blocked_ns += from->blocked_ns;
    histogram_merge(&into->times, &from->times);
    for (size_t i = 0; i < from->errno_count; i++)
        add_errors(into, from->errnos[i].number, from->errnos[i].count);
}

void tallies_merge(struct tallies *into, const struct tallies *from)
{
    for (size_t i = 0; i < from->count; i++) {
        const struct tally *tally = &from->items[i];

        tally_merge(tally->kind == TALLY_KNOWN ? find_known(into, tally->number)
                                               : find_unknown(into, tally->kind, tally->number),
                    tally);
    }
}

size_t tallies_trim(struct tallies *tallies)
{
    size_t size = 0;

    free(tallies->places);
    tallies->places = NULL;
    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = &tallies->items[i];

        /* An array that doubles as it grows may be half empty. */
        size += 2 * (sizeof *tally + tally->errno_count * sizeof *tally->errnos) +
                histogram_footprint(&tally->times);
    }
    return size;
}

uint64_t tallies_calls(const struct tallies *tallies)
{
    uint64_t calls = 0;

    for (size_t i = 0; i < tallies->count; i++)
        calls += tallies->items[i].calls;
    return calls;
}

const char *tally_name(const struct tally *tally, char room[CALL_NAME_SIZE])
{
    if (tally->kind == TALLY_KNOWN)
        return call_by_id((enum call_id)tally->number)->name;
    if (tally->kind == TALLY_OTHER_UNKNOWN)
        return "syscall_other";
    /* The number may be known in another ABI than the one that it was used in. */
    return call_name(&(struct event_call){.abi = ABI_COUNT, .number = tally->number}, room);
}

bool tally_waits(const struct tally *tally)
{
    if (tally->blocked_ns >= LEAST_BLOCKED_TIME && tally->blocked_ns > tally->times.sum / 2)
        return true;
    return tally->kind == TALLY_KNOWN && call_by_id((enum call_id)tally->number)->traits & WAITS;
}
