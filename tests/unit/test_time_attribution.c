#include "base/clock.h"
#include "report/calls/time_attribution.h"
#include "unit.h"

struct spent {
    uint64_t running;
    uint64_t asleep;
};

static void add_calls(struct time_attribution *span, struct spent *spent,
                      enum sleepiness sleepiness, unsigned calls, uint64_t duration)
{
    while (calls--)
        attribution_add(span, (struct account){&spent->running, &spent->asleep}, sleepiness,
                        duration);
}

static void a_lone_call_gets_what_was_measured(void **state)
{
    struct event_schedule sample = {.running_ns = 100, .queued_ns = 300, .asleep_ns = 9600};
    struct time_attribution span = {0};
    struct spent file = {0};

    add_calls(&span, &file, SLEEPS_SELDOM, 1, 10000);
    attribution_settle(&span, &sample);
    assert_int_equal(file.running, 100);
    assert_int_equal(file.asleep, 9600);
    assert_int_equal(sample.running_ns + sample.asleep_ns, 0);
}

static void sleep_goes_to_the_likeliest_calls(void **state)
{
    struct event_schedule sample = {.running_ns = 70 * MILLISECOND, .asleep_ns = 30 * MILLISECOND};
    struct time_attribution span = {0};
    struct spent file = {0};
    struct spent pipe = {0};
    struct spent wait = {0};

    add_calls(&span, &file, SLEEPS_SELDOM, 1, 50 * MILLISECOND);
    add_calls(&span, &pipe, SLEEPS_FOR_A_PEER, 1, 10 * MILLISECOND);
    add_calls(&span, &wait, SLEEPS_ON_PURPOSE, 1, 20 * MILLISECOND);
    add_calls(&span, &wait, SLEEPS_ON_PURPOSE, 1000, MICROSECOND);
    attribution_settle(&span, &sample);
    assert_int_equal(wait.asleep, 20 * MILLISECOND);
    assert_int_equal(pipe.asleep, 10 * MILLISECOND);
    assert_int_equal(file.asleep, 0);
    assert_int_equal(file.running, 50 * MILLISECOND);
    assert_int_equal(sample.running_ns, 19 * MILLISECOND);
}

static void a_call_that_lost_its_cpu_was_not_working(void **state)
{
    struct event_schedule sample = {.running_ns = 100 * MILLISECOND,
                                    .queued_ns = 300 * MILLISECOND};
    struct time_attribution span = {0};
    struct spent pipe = {0};

    add_calls(&span, &pipe, SLEEPS_FOR_A_PEER, 100, 10 * MICROSECOND);
    add_calls(&span, &pipe, SLEEPS_FOR_A_PEER, 100, 3 * MILLISECOND);
    attribution_settle(&span, &sample);
    assert_int_equal(pipe.running, MILLISECOND);
    assert_int_equal(sample.running_ns, 99 * MILLISECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_call_gets_what_was_measured),
        cmocka_unit_test(sleep_goes_to_the_likeliest_calls),
        cmocka_unit_test(a_call_that_lost_its_cpu_was_not_working),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
