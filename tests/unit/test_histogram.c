#include "base/histogram.h"
#include "random.h"
#include "unit.h"

#include <stdlib.h>

enum { MOST = 3000 };

static int compare_values(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;

    return (first > second) - (first < second);
}

static void assert_describes(const struct histogram *histogram, uint64_t *values, size_t count)
{
    uint64_t sum = 0;

    qsort(values, count, sizeof *values, compare_values);
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    assert_int_equal(histogram->count, count);
    assert_int_equal(histogram->sum, sum);
    assert_int_equal(histogram_percentile(histogram, 0), values[0]);
    assert_int_equal(histogram_percentile(histogram, 100), values[count - 1]);
    for (unsigned percent = 1; percent < 100; percent++) {
        uint64_t truth = values[(count * percent + 99) / 100 - 1];
        uint64_t got = histogram_percentile(histogram, percent);

        assert_in_range(got, values[0], values[count - 1]);
        assert_in_range(got > truth ? got - truth : truth - got, 0, count <= 64 ? 0 : truth / 64);
    }
}

static void an_empty_histogram_gives_zeros(void **state)
{
    struct histogram empty = {0};

    assert_int_equal(histogram_percentile(&empty, 50), 0);
    assert_int_equal(histogram_mean(&empty), 0);
    assert_int_equal(histogram_footprint(&empty), 0);
}

static void percentiles_follow_the_sorted_values_whole_or_merged(void **state)
{
    uint64_t seed = 1;
    uint64_t values[MOST];

    for (int round = 0; round < 300; round++) {
        size_t count = 1 + random_below(&seed, round % 2 ? MOST : 150);
        size_t split = random_below(&seed, count + 1);
        uint64_t histogram = 1 + random_below(&seed, 64);
        struct histogram whole = {0};
        struct histogram halves[2] = {0};

        for (size_t i = 0; i < count; i++) {
            values[i] = random_next(&seed);
            values[i] >>= 63 - random_below(&seed, histogram);
            histogram_add(&whole, values[i]);
            histogram_add(&halves[i < split], values[i]);
        }
        histogram_merge(&halves[0], &halves[1]);
        assert_describes(&whole, values, count);
        assert_describes(&halves[0], values, count);
        histogram_free(&whole);
        histogram_free(&halves[0]);
        histogram_free(&halves[1]);
    }
}

static void room_follows_the_range_and_not_the_count(void **state)
{
    struct histogram histogram = {0};

    histogram_add(&histogram, 5000);
    assert_int_equal(histogram_footprint(&histogram), 8);
    for (int i = 0; i < 100000; i++)
        histogram_add(&histogram, 5000);
    assert_int_equal(histogram_footprint(&histogram), 256);
    assert_int_equal(histogram_percentile(&histogram, 50), 5000);
    histogram_add(&histogram, 0);
    histogram_add(&histogram, UINT64_MAX);
    assert_in_range(histogram_footprint(&histogram), 1, 16 << 10);
    histogram_free(&histogram);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_histogram_gives_zeros),
        cmocka_unit_test(percentiles_follow_the_sorted_values_whole_or_merged),
        cmocka_unit_test(room_follows_the_range_and_not_the_count),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
