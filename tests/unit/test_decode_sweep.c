/* Every row and command of both ABIs, with hostile arguments and memory. */
#include "sweep.h"

enum { ROUNDS = 60, ROUNDS_FOR_A_COMMAND = 6 };

static void run_once(struct sweep *sweep, const struct form *form)
{
    static const int64_t failures[] = {-EFAULT, -EINTR, -ERESTART_RESTARTBLOCK};
    struct synthetic *tracee = sweep->tracee;
    uint64_t choice = next_random(sweep);

    if (sweep->lines++ % 16 == 0)
        scramble_memory(sweep);
    for (size_t i = 0; i < CALL_MAX_ARGS; i++)
        form_set_argument(form, i, hostile_word(sweep));
    tracee->call.stack = hostile_word(sweep);
    tracee->call.result = choice % 5 ? (int64_t)hostile_word(sweep) : failures[choice % 3];
    sweep_check_call(tracee, choice);
}

static void sweep_form(const struct form *form, void *sweep)
{
    int rounds = form->is_command ? ROUNDS_FOR_A_COMMAND : ROUNDS;

    for (int round = 0; round < (form->row ? rounds : 1); round++)
        run_once(sweep, form);
}

static void every_row_survives_and_captures_all_that_it_shows(void **state)
{
    struct sweep sweep = {*state, .seed = 1};

    forms_visit(*state, sweep_form, &sweep);
    assert_true(sweep.lines > (size_t)CALL_COUNT * ROUNDS);
}

/* Chance alone seldom makes a header that is sound enough to lead to these. */
static void control_messages_and_addresses_of_any_length_are_safe(void **state)
{
    struct synthetic *tracee = *state;

    for (uint32_t kind = 0; kind < 40; kind++) {
        for (uint32_t size = 0; size < 72; size++) {
            uint64_t control = LIMIT - size;
            uint32_t message[18] = {size + kind % 3, 0, size % 2, kind, 10};

            BEFORE(tracee, BASE, (uint64_t[]){BASE + 64, size, 0, 0, control, size, 0});
            BEFORE(tracee, BASE + 64, kind);
            synthetic_put(tracee, PHASE_ENTRY, control, message, size);
            const char *line = LINE(tracee, 0, sendmsg, 3, BASE, 0);

            assert_well_formed(line);
            assert_int_equal(strstr(line, "cmsg_type") != NULL, size >= 16);
        }
    }
}

static void huge_lengths_are_bounded_without_a_limit(void **state)
{
    struct synthetic *tracee = *state;

    tracee->options.string_limit = UINT32_MAX;
    tracee->verbose = true;
    assert_string_equal(LINE(tracee, 0, write, 1, BASE, UINT64_MAX),
                        "write(1, 0x10000, 18446744073709551615) = 0");
    assert_non_null(strstr(LINE(tracee, 0, writev, 1, BASE, UINT64_MAX), "... /* 0x11000 */]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(every_row_survives_and_captures_all_that_it_shows),
        SYNTHETIC_TEST(control_messages_and_addresses_of_any_length_are_safe),
        SYNTHETIC_TEST(huge_lengths_are_bounded_without_a_limit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
