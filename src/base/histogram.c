#include "base/histogram.h"

#include "base/array.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    STEP_BITS = 5,
    STEPS = 1 << STEP_BITS, /* buckets for each power of two */
    MOST_VALUES = 64,       /* kept as they are */
};

static uint32_t bucket_of(uint64_t value)
{
    /* Values below 2 * STEPS are not shifted, so each has a bucket to itself. */
    uint32_t shift = (uint32_t)(63 - STEP_BITS - __builtin_clzll(value | STEPS));

    return shift * STEPS + (uint32_t)(value >> shift);
}

static uint64_t middle_of(uint32_t bucket)
{
    if (bucket < 2 * STEPS)
        return bucket;
    uint32_t shift = bucket / STEPS - 1;

    return ((uint64_t)(bucket % STEPS + STEPS) << shift) + (UINT64_C(1) << (shift - 1));
}

void histogram_free(struct histogram *histogram)
{
    free(histogram->slots);
    *histogram = (struct histogram){0};
}

/* Makes buckets from the least value to the greatest, and moves what the slots held into them. */
static void spread(struct histogram *histogram)
{
    uint32_t first = bucket_of(histogram->least) / STEPS * STEPS;
    uint32_t buckets = (bucket_of(histogram->greatest) / STEPS + 1) * STEPS - first;

    if (first == histogram->first_bucket && buckets == histogram->buckets)
        return;
    uint64_t *counts = memory_zeroed(buckets, sizeof *counts);

    if (histogram->buckets)
        memcpy(counts + (histogram->first_bucket - first), histogram->slots,
               histogram->buckets * sizeof *counts);
    else
        for (size_t i = 0; i < histogram->count; i++)
            counts[bucket_of(histogram->slots[i]) - first]++;
    free(histogram->slots);
    histogram->slots = counts;
    histogram->first_bucket = first;
    histogram->buckets = buckets;
}

static void extend_range(struct histogram *histogram, uint64_t least, uint64_t greatest)
{
    histogram->least = histogram->count ? MIN(histogram->least, least) : least;
    histogram->greatest = MAX(histogram->greatest, greatest);
}

static void keep_value(struct histogram *histogram, uint64_t value)
{
    size_t at = histogram->count;

    histogram->slots = memory_extend(histogram->slots, at, sizeof value);
    for (; at > 0 && histogram->slots[at - 1] > value; at--)
        histogram->slots[at] = histogram->slots[at - 1];
    histogram->slots[at] = value;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
    uint32_t bucket = bucket_of(value);

    extend_range(histogram, value, value);
    if (bucket - histogram->first_bucket < histogram->buckets) {
        histogram->slots[bucket - histogram->first_bucket]++;
    } else if (!histogram->buckets && histogram->count < MOST_VALUES) {
        keep_value(histogram, value);
    } else {
        spread(histogram);
        histogram->slots[bucket - histogram->first_bucket]++;
    }
    histogram->count++;
    histogram->sum += value;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
    if (!from->buckets) {
        for (size_t i = 0; i < from->count; i++)
            histogram_add(into, from->slots[i]);
        return;
    }
    extend_range(into, from->least, from->greatest);
    spread(into);
    for (size_t i = 0; i < from->buckets; i++)
        into->slots[from->first_bucket - into->first_bucket + i] += from->slots[i];
    into->count += from->count;
    into->sum += from->sum;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent)
{
    uint64_t rank = (histogram->count * percent + 99) / 100;
    uint32_t slot = 0;

    if (rank <= 1)
        return histogram->least;
    if (rank >= histogram->count)
        return histogram->greatest;
    if (!histogram->buckets)
        return histogram->slots[rank - 1];
    for (; histogram->slots[slot] < rank; slot++)
        rank -= histogram->slots[slot];
    uint64_t middle = middle_of(histogram->first_bucket + slot);

    return MIN(MAX(middle, histogram->least), histogram->greatest);
}

uint64_t histogram_mean(const struct histogram *histogram)
{
    return histogram->count ? histogram->sum / histogram->count : 0;
}

size_t histogram_footprint(const struct histogram *histogram)
{
    size_t slots = histogram->buckets;

    if (!slots && histogram->count)
        for (slots = 1; slots < histogram->count;)
            slots *= 2;
    return slots * sizeof *histogram->slots;
}
