/* The distribution of a series of values, in bounded memory. A zeroed histogram is empty and ready.
 *
 * The first few values are kept as they are. After that each power of two has 32 buckets, and only
 * the powers between the least and the greatest value take room. The count, sum, least and greatest
 * are exact, and a percentile is within 1.6% of the true one. */
#ifndef BASE_HISTOGRAM_H
#define BASE_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

struct histogram {
    uint64_t count;
    uint64_t sum;
    uint64_t least;
    uint64_t greatest;
    uint64_t *slots;       /* the values themselves, or the counts of buckets */
    uint32_t first_bucket; /* the bucket of slots[0] */
    uint32_t buckets;      /* 0 while the slots hold values */
};

void histogram_free(struct histogram *histogram);
void histogram_add(struct histogram *histogram, uint64_t value);
void histogram_merge(struct histogram *into, const struct histogram *from);

/* The least value that this percentage of all values do not exceed. Both give 0 when empty. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent);
uint64_t histogram_mean(const struct histogram *histogram);

/* The bytes that it has allocated. */
size_t histogram_footprint(const struct histogram *histogram);

#endif
