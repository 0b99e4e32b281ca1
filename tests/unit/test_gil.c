/* Who is charged with a wait for the GIL, in each order that a crowded machine gives its calls. */
#include "base/clock.h"
#include "report/locks/lock_ledger.h"
#include "reporting.h"

#include <linux/futex.h>

/* Each is a task, a frame and a stack of that id. */
enum thread { HOLDER = 1, WAITER, OTHER };

/* The futex words of struct _gil_runtime_state, with glibc 2.36. */
enum { GIL = 0x500000, COND = GIL + 72, MUTEX = GIL + 80, SWITCH_COND = GIL + 160 };

/* Times are in milliseconds. The calls of a story stand in the order of their ends. */
struct step {
    enum thread thread;
    uint64_t word;
    int operation;
    int error;
    uint64_t began;
    uint64_t ended;
};

#define POLL(error, began, ended)                            \
    {                                                        \
        WAITER, COND, FUTEX_WAIT_BITSET, error, began, ended \
    }
#define RELOCK(began, ended)                       \
    {                                              \
        WAITER, MUTEX, FUTEX_WAIT, 0, began, ended \
    }
#define WAKE(thread, word, time)                      \
    {                                                 \
        thread, word, FUTEX_WAKE, 0, time, (time) + 1 \
    }

static uint32_t add_frame(struct run *run, const char *symbol, uint16_t flags, uint64_t offset)
{
    struct event_frame *frame = (void *)run->stage.room;

    *frame = (struct event_frame){{.size = sizeof *frame + 8, .kind = EVENT_FRAME, .flags = flags},
                                  .id = (uint32_t)run->model.stacks.frames.count + 1,
                                  .symbol_offset = offset,
                                  .symbol_size = (uint16_t)strlen(symbol)};
    memcpy(frame->text, symbol, frame->symbol_size);
    assert_true(stacks_add_frame(&run->model.stacks, frame));
    return frame->id;
}

static void add_thread(struct run *run, enum thread thread, const char *function)
{
    struct event_stack *stack = (void *)run->stage.room;
    uint32_t frame = add_frame(run, function, 0, 0);

    *stack = (struct event_stack){{.size = sizeof *stack + 8}, .id = thread, .depth = 1};
    stack->frames[0] = frame;
    assert_true(stacks_add_stack(&run->model.stacks, stack));
    if (thread != HOLDER)
        run_add_task(run, thread, HOLDER, function);
}

static void take_step(struct run *run, struct lock_ledger *ledger, const struct step *step)
{
    struct chunk_stack stack = {{sizeof stack, CHUNK_STACK, PHASE_ENTRY, 0}, .stack = step->thread};
    struct chunk_lock lock = {{sizeof lock, CHUNK_LOCK, PHASE_ENTRY, 0},
                              .frame = add_frame(run, "GIL", FRAME_GIL, step->word - GIL)};
    struct event_call *call =
        STAGE_CALL(&run->stage, futex, -step->error, step->word,
                   (uint64_t)step->operation | FUTEX_PRIVATE_FLAG,
                   step->word == MUTEX ? LOCK_CONTENDED : 0, step->word == COND ? STAGE_BASE : 0);
    struct observation observation = {
        .event = &call->head, .model = &run->model, .row = call_of_event(call), .selected = true};
    SCOPED_BUFFER chunks = {0};

    buffer_add(&chunks, &stack, sizeof stack);
    if (step->operation != FUTEX_WAKE)
        buffer_add(&chunks, &lock, sizeof lock);
    stage_seal(&run->stage, &chunks);
    call->head.task = step->thread;
    call->head.time_ns = step->ended * MILLISECOND;
    call->duration_ns = (step->ended - step->began) * MILLISECOND;
    assert_true(model_apply(&run->model, &call->head, &observation.task));
    lock_ledger_observe(ledger, &observation);
}

/* The role's largest share is one wait of that length, by that function; null if none was seen.
 * Returns the number of shares. */
static size_t assert_first_share(enum lock_role role, const char *function, uint64_t milliseconds,
                                 const struct step *steps)
{
    struct report_options options = {.chosen[REPORT_SUMMARY] = true};
    struct lock_ledger ledger;
    struct run run;
    size_t count;

    run_begin(&run, options);
    lock_ledger_prepare(&ledger, &options);
    add_thread(&run, HOLDER, "holder");
    add_thread(&run, WAITER, "waiter");
    add_thread(&run, OTHER, "other");
    for (; steps->thread; steps++)
        take_step(&run, &ledger, steps);
    lock_ledger_settle(&ledger);
    assert_int_equal(ledger.locks.count, 1);
    const struct lock_share *share =
        lock_rank_shares(keyed_row_figures(ledger.locks.rows[0]), role, &count);

    assert_true(count > 0);
    assert_string_equal(share->caller ? share->caller->symbol : "", function ? function : "");
    assert_int_equal(share->waits, 1);
    assert_int_equal(share->time_ns, milliseconds * MILLISECOND);
    lock_ledger_free(&ledger);
    run_end(&run);
    return count;
}

#define CHARGED(function, milliseconds, ...)                                      \
    assert_int_equal(assert_first_share(ROLE_RELEASER, function, milliseconds,    \
                                        (const struct step[]){__VA_ARGS__, {0}}), \
                     1)

static void a_release_ends_the_last_poll(void **state)
{
    CHARGED("holder", 10, POLL(ETIMEDOUT, 10, 15), WAKE(WAITER, MUTEX, 15), WAKE(HOLDER, COND, 18),
            POLL(0, 16, 20), WAKE(WAITER, MUTEX, 21));
}

static void a_release_comes_after_the_last_poll_has_timed_out(void **state)
{
    CHARGED("holder", 11, POLL(ETIMEDOUT, 10, 15), WAKE(WAITER, MUTEX, 15), POLL(ETIMEDOUT, 16, 21),
            WAKE(WAITER, MUTEX, 22), WAKE(HOLDER, COND, 25), WAKE(WAITER, SWITCH_COND, 27),
            WAKE(WAITER, MUTEX, 28));
}

static void the_releaser_makes_its_call_after_the_waiter_has_seen_the_signal(void **state)
{
    CHARGED("holder", 7, POLL(ETIMEDOUT, 10, 15), WAKE(WAITER, MUTEX, 15), POLL(EAGAIN, 16, 17),
            WAKE(HOLDER, COND, 20), WAKE(WAITER, MUTEX, 25));
}

static void the_inner_mutex_takes_longer_than_any_poll(void **state)
{
    CHARGED("holder", 31, POLL(ETIMEDOUT, 10, 15), WAKE(WAITER, MUTEX, 15), POLL(ETIMEDOUT, 16, 21),
            WAKE(WAITER, MUTEX, 22), WAKE(HOLDER, COND, 24), WAKE(HOLDER, MUTEX, 43),
            RELOCK(25, 45), WAKE(WAITER, MUTEX, 46));
}

static void the_waiter_is_long_off_the_cpu_after_the_release(void **state)
{
    CHARGED("holder", 6, WAKE(HOLDER, COND, 12), POLL(0, 10, 14), WAKE(HOLDER, MUTEX, 51),
            RELOCK(50, 52), WAKE(WAITER, MUTEX, 53));
}

static void a_release_after_the_waiter_has_had_its_turn_is_not_charged(void **state)
{
    CHARGED(NULL, 5, POLL(ETIMEDOUT, 10, 15), WAKE(WAITER, MUTEX, 16), WAKE(WAITER, COND, 30),
            WAKE(OTHER, COND, 40), WAKE(WAITER, MUTEX, 50));
}

static void the_waiter_is_long_at_its_stops_between_polls(void **state)
{
    CHARGED("holder", 90, POLL(ETIMEDOUT, 10, 15), WAKE(WAITER, MUTEX, 30), POLL(ETIMEDOUT, 50, 51),
            WAKE(WAITER, MUTEX, 70), WAKE(HOLDER, COND, 95), POLL(0, 90, 100),
            WAKE(WAITER, MUTEX, 101));
}

static void the_time_after_a_turn_that_passed_unseen_is_left_out(void **state)
{
    CHARGED("holder", 9, WAKE(HOLDER, COND, 14), POLL(ETIMEDOUT, 10, 15), WAKE(WAITER, MUTEX, 16),
            WAKE(HOLDER, COND, 1003), POLL(0, 1000, 1004), WAKE(WAITER, MUTEX, 1005));
}

static void no_turn_passes_unseen_in_a_crowd(void **state)
{
    struct step steps[32] = {WAKE(HOLDER, COND, 14), POLL(ETIMEDOUT, 10, 15)};
    size_t count = 2;

    for (uint64_t time = 15; time < 35; time++)
        steps[count++] = (struct step){OTHER, COND, FUTEX_WAIT_BITSET, ETIMEDOUT, time, time + 1};
    steps[count] = (struct step)POLL(0, 35, 40);
    assert_first_share(ROLE_WAITER, "waiter", 30, steps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_release_ends_the_last_poll),
        cmocka_unit_test(a_release_comes_after_the_last_poll_has_timed_out),
        cmocka_unit_test(the_releaser_makes_its_call_after_the_waiter_has_seen_the_signal),
        cmocka_unit_test(the_inner_mutex_takes_longer_than_any_poll),
        cmocka_unit_test(the_waiter_is_long_off_the_cpu_after_the_release),
        cmocka_unit_test(a_release_after_the_waiter_has_had_its_turn_is_not_charged),
        cmocka_unit_test(the_waiter_is_long_at_its_stops_between_polls),
        cmocka_unit_test(the_time_after_a_turn_that_passed_unseen_is_left_out),
        cmocka_unit_test(no_turn_passes_unseen_in_a_crowd),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
