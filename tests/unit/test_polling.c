#include "staged.h"

#include <linux/futex.h>
#include <signal.h>

static void assert_polls(const struct event_call *call, enum polling_family family, uint64_t calls,
                         uint64_t timeouts)
{
    struct evidence evidence = evidence_of_call(call);
    struct polling polling = {0};

    polling_add_call(&polling, call, call_of_event(call), &evidence);
    assert_int_equal(polling.calls[family], calls);
    assert_int_equal(polling.timeouts[family], timeouts);
    assert_int_equal(polling_timeouts(&polling), timeouts);
}

static uint64_t stage_signal(struct stage *stage, int32_t number, int32_t code)
{
    int32_t record[32] = {number, 0, code};

    return stage_bytes(stage, record, sizeof record);
}

static void only_a_wait_that_ran_out_is_a_timeout(void **state)
{
    struct stage stage = {0};

    assert_polls(STAGE_CALL(&stage, ppoll, 0, 0), POLLING_POLL, 1, 1);
    assert_polls(STAGE_CALL(&stage, poll, 1, 0), POLLING_POLL, 1, 0);
    assert_polls(STAGE_CALL(&stage, pselect6, 0, 0), POLLING_SELECT, 1, 1);
    assert_polls(STAGE_CALL(&stage, epoll_pwait2, 0, 0), POLLING_EPOLL, 1, 1);
    assert_polls(STAGE_CALL(&stage, epoll_wait, -EINTR, 0), POLLING_EPOLL, 1, 0);
    assert_polls(STAGE_CALL(&stage, clock_nanosleep, 0, 0), POLLING_NANOSLEEP, 1, 1);
    assert_polls(STAGE_CALL(&stage, nanosleep, -ERESTART_RESTARTBLOCK, 0), POLLING_NANOSLEEP, 1, 0);
    assert_polls(STAGE_CALL(&stage, rt_sigtimedwait, -EAGAIN, 0), POLLING_SIGNAL, 1, 1);
    STAGE_CALL(&stage, poll, 0, 0)->head.flags = CALL_UNFINISHED;
    assert_polls(&stage.call, POLLING_POLL, 1, 0);
}

static void a_futex_counts_only_when_it_waits(void **state)
{
    struct stage stage = {0};

    assert_polls(
        STAGE_CALL(&stage, futex, -ETIMEDOUT, 0, FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME),
        POLLING_FUTEX, 1, 1);
    assert_polls(STAGE_CALL(&stage, futex, -ETIMEDOUT, 0, FUTEX_LOCK_PI), POLLING_FUTEX, 1, 1);
    assert_polls(STAGE_CALL(&stage, futex, -EAGAIN, 0, FUTEX_WAIT), POLLING_FUTEX, 1, 0);
    assert_polls(STAGE_CALL(&stage, futex, 0, 0, FUTEX_WAKE), POLLING_FUTEX, 0, 0);
    assert_polls(STAGE_CALL(&stage, futex_waitv, -ETIMEDOUT, 0), POLLING_FUTEX, 1, 1);
    assert_polls(STAGE_CALL(&stage, futex_wait, 0, 0), POLLING_FUTEX, 1, 0);
}

static void every_call_of_the_class_has_a_family(void **state)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++) {
        struct event_call call = {.head.size = sizeof call};
        struct evidence evidence = evidence_of_call(&call);
        struct polling polling = {0};
        uint64_t calls = 0;

        polling_add_call(&polling, &call, call_by_id(id), &evidence);
        for (size_t family = 0; family < POLLING_FAMILIES; family++)
            calls += polling.calls[family];
        assert_int_equal(calls, (call_by_id(id)->classes & CLASS_POLL) != 0);
    }
}

static void only_a_timer_makes_a_signal_an_expiry(void **state)
{
    static const struct {
        int32_t head[3];
        uint64_t expiries;
    } signals[] = {
        {{SIGALRM, 0, SI_KERNEL}, 1}, {{SIGPROF, 0, SI_KERNEL}, 1}, {{SIGUSR1, 0, SI_TIMER}, 1},
        {{SIGALRM, 0, SI_USER}, 0},   {{SIGHUP, 0, SI_KERNEL}, 0},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(signals); i++) {
        struct event_signal signal = {.number = signals[i].head[0]};
        struct polling polling = {0};

        memcpy(signal.info, signals[i].head, sizeof signals[i].head);
        polling_add_signal(&polling, &signal);
        assert_int_equal(polling.timeouts[POLLING_ITIMER], signals[i].expiries);
    }
}

static void an_expiry_counts_however_it_is_taken(void **state)
{
    for (enum abi abi = 0; abi < ABI_COUNT; abi++) {
        struct stage stage = {.abi = abi};
        uint64_t timer = stage_signal(&stage, SIGUSR1, SI_TIMER);
        uint64_t sent = stage_signal(&stage, SIGALRM, SI_USER);
        uint64_t last = stage_signal(&stage, SIGALRM, SI_KERNEL);
        uint64_t buffers = STAGE_WORDS(&stage, timer, 5, timer + 5, 123, last, 128);

        assert_polls(STAGE_CALL(&stage, read, 8, FD_REGULAR, timer, 8), POLLING_ITIMER, 0, 0);
        assert_polls(STAGE_CALL(&stage, read, 8, FD_TIMER, timer, 8), POLLING_ITIMER, 0, 1);
        assert_polls(STAGE_CALL(&stage, read, -EAGAIN, FD_TIMER, timer, 8), POLLING_ITIMER, 0, 0);
        assert_int_equal(stage.bytes_read, 0);
        assert_polls(STAGE_CALL(&stage, rt_sigtimedwait, SIGUSR1, 0, timer), POLLING_ITIMER, 0, 1);
        assert_polls(STAGE_CALL(&stage, rt_sigtimedwait, SIGALRM, 0, sent), POLLING_ITIMER, 0, 0);
        assert_polls(STAGE_CALL(&stage, rt_sigtimedwait, SIGALRM, 0, 0), POLLING_ITIMER, 0, 1);
        assert_polls(STAGE_CALL(&stage, read, 384, FD_SIGNALS, timer, 384), POLLING_ITIMER, 0, 2);
        assert_polls(STAGE_CALL(&stage, readv, 256, FD_SIGNALS, buffers, 3), POLLING_ITIMER, 0, 2);
        assert_polls(STAGE_CALL(&stage, setitimer, 0, 0), POLLING_ITIMER, 1, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_wait_that_ran_out_is_a_timeout),
        cmocka_unit_test(a_futex_counts_only_when_it_waits),
        cmocka_unit_test(every_call_of_the_class_has_a_family),
        cmocka_unit_test(only_a_timer_makes_a_signal_an_expiry),
        cmocka_unit_test(an_expiry_counts_however_it_is_taken),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
