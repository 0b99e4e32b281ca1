#include "reporting.h"

#define SCORE_WITH(...) ((struct report_options){.chosen[REPORT_SCORE] = true, __VA_ARGS__})
#define RULE "-----------------------------------\n"
#define IDLE_BLOCK                                                                        \
    "Monitored execname: my_binary\nNumber of syscalls: 0\nKernel/Userspace ticks: 0/0\n" \
    "Read/Written bytes: 0\nTransmitted/Received bytes: 0\nPolling syscalls: 0\nSCORE: 0\n"

static void the_first_vector_gives_its_block(void **state)
{
    struct run run;

    run_begin(&run, SCORE_WITH());
    run_ticks(&run, 40, 400);
    run_ticks(&run, 4, 46);
    RUN_CALL(&run, 1, read, 454000, FD_REGULAR);
    RUN_CALL(&run, 1, write, 352, FD_PIPE);
    RUN_CALL(&run, 1, write, 22000, FD_LOOPBACK);
    RUN_CALL(&run, 1, read, 3, FD_UNIX);
    for (int i = 0; i < 3; i++)
        RUN_CALL(&run, 1, poll, 0, 0);
    run.unselected = true;
    for (int i = 7; i < 4529; i++)
        RUN_CALL(&run, 1, close, 0, 0);
    assert_string_equal(run_print(&run, true), "Monitored execname: my_binary\n"
                                               "Number of syscalls: 4529\n"
                                               "Kernel/Userspace ticks: 44/446\n"
                                               "Read/Written bytes: 454352\n"
                                               "Transmitted/Received bytes: 22003\n"
                                               "Polling syscalls: 3\n"
                                               "SCORE: 4566459\n");
    run_end(&run);
}

static void the_second_vector_gives_its_object(void **state)
{
    struct run run;

    run_begin(&run, SCORE_WITH(.json = true));
    run_ticks(&run, 34, 339);
    RUN_CALL(&run, 1, sendfile, 16000, FD_REMOTE, FD_REGULAR);
    RUN_CALL(&run, 1, write, 430282, FD_REGULAR);
    RUN_CALL(&run, 1, recvfrom, 235, FD_REMOTE, 0, 4096);
    assert_string_equal(
        run_print(&run, true),
        "{\"type\":\"score\",\"final\":true,\"execname\":\"my_binary\",\"syscalls\":3,"
        "\"kernel_ticks\":34,\"user_ticks\":339,\"read_bytes\":16000,\"written_bytes\":430282,"
        "\"transmitted_bytes\":16000,\"received_bytes\":235,\"polling\":0,\"score\":4479767,"
        "\"raw_kernel_ticks\":34,\"raw_user_ticks\":339,\"mapped_bytes\":0,"
        "\"formula\":\"default\",\"engine\":\"ptrace\",\"notes\":[]}\n");
    run_end(&run);
}

static void intervals_have_their_rules(void **state)
{
    struct run run;

    run_begin(&run, SCORE_WITH(.at_intervals = true));
    assert_string_equal(run_print(&run, false), IDLE_BLOCK RULE);
    assert_string_equal(run_print(&run, false), IDLE_BLOCK RULE);
    assert_string_equal(run_print(&run, true),
                        "LAST RESULTS:\n" RULE IDLE_BLOCK RULE "QUITTING\n" RULE);
    run_end(&run);
}

static void the_tuned_formula_leaves_out_pipes_and_local_sockets(void **state)
{
    struct run run;

    run_begin(&run, SCORE_WITH(.formula = FORMULA_TUNED));
    assert_int_equal(reports_wants(run.reports), WANT_ALL_CALLS | WANT_TRAFFIC | WANT_FILE_KINDS);
    run_ticks(&run, 1000, 1000);
    RUN_CALL(&run, 1, read, 7000, FD_REGULAR);
    RUN_CALL(&run, 1, write, 9000, FD_REGULAR);
    RUN_CALL(&run, 1, write, 50000, FD_PIPE);
    RUN_CALL(&run, 1, write, 50000, FD_UNIX);
    RUN_CALL(&run, 1, write, 50000, FD_LOOPBACK);
    RUN_CALL(&run, 1, write, 40, FD_REMOTE);
    RUN_CALL(&run, 1, nanosleep, 0, 0);
    run_print(&run, true);
    assert_printed(&run,
                   "Regular file/Network bytes: 16000/40\nSCORE: 1014\n"); /* 7 + 4 + 3 + 1000 */
    assert_null(strstr(run.output.data, "Note"));
    RUN_CALL(&run, 1, read, 2, FD_UNCONNECTED);
    run_print(&run, true);
    assert_printed(&run, "Note: 2 bytes with no known peer count as network bytes.\n");
    run_end(&run);
}

static void what_is_guessed_or_missed_is_said(void **state)
{
    struct event_gap gap = {{.size = sizeof gap, .kind = EVENT_GAP}, .gap = GAP_IO_URING};
    struct run run;

    run_begin(&run, SCORE_WITH());
    RUN_CALL(&run, 1, read, 12, FD_UNKNOWABLE);
    RUN_CALL(&run, 1, sendto, 5, FD_UNKNOWABLE, 0, 5);
    RUN_CALL(&run, 1, sendmmsg, 1, FD_UNIX, 0, 1);
    run_feed(&run, &gap.head);
    run_print(&run, true);
    assert_printed(&run, "Note: the operations and bytes of some io_uring");
    assert_printed(&run,
                   "Note: 12 bytes through files of unknown kind count as read or written.\n");
    assert_printed(&run, "Note: the bytes of 1 call are missing");
    assert_printed(&run, "Read/Written bytes: 12\nTransmitted/Received bytes: 5\n");
    run_end(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_vector_gives_its_block),
        cmocka_unit_test(the_second_vector_gives_its_object),
        cmocka_unit_test(intervals_have_their_rules),
        cmocka_unit_test(the_tuned_formula_leaves_out_pipes_and_local_sockets),
        cmocka_unit_test(what_is_guessed_or_missed_is_said),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
