#include "report/common/groups.h"
#include "reporting.h"

#include <signal.h>

#define SUMMARY_WITH(...) ((struct report_options){.chosen[REPORT_SUMMARY] = true, __VA_ARGS__})

static void make_calls(struct run *run)
{
    struct event_signal signal = {{.size = sizeof signal, .kind = EVENT_SIGNAL}, .number = SIGCHLD};

    RUN_CALL(run, 300000, read, 1, FD_REGULAR);
    RUN_CALL(run, 200000, openat, -ENOENT, 0);
    RUN_CALL(run, 200000, openat, -ENOENT, 0);
    RUN_CALL(run, 300000, openat, -EACCES, 0);
    RUN_CALL(run, 2000000000, poll, 0, 0);
    run_feed(run, &signal.head);
    STAGE_CALL(&run->stage, exit_group, 0, 0)->head.flags = CALL_UNFINISHED;
    run_timed(run, &run->stage.call, 5000000);
    run_ticks(run, 2, 150);
}

static void end_task(struct run *run)
{
    struct event_exit exit = {.head = {.size = sizeof exit, .kind = EVENT_EXIT}};

    run_feed(run, &exit.head);
}

/* The value of a key in each object of the output that has it, each with a space behind. */
static const char *values_of(const struct run *run, const char *key, struct buffer *values)
{
    const char *end = strstr(run->output.data, "],\"errnos\":[");

    values->size = 0;
    for (const char *at = run->output.data; (at = strstr(at, key)) && at < end;) {
        at += strlen(key) + strspn(at + strlen(key), "\":");
        buffer_add_format(values, "%.*s ", (int)strcspn(at, "\",}"), at);
    }
    return buffer_text(values);
}

static void the_text_keeps_waiting_apart_from_work(void **state)
{
    struct run run;

    run_begin(&run, SUMMARY_WITH());
    make_calls(&run);
    assert_string_equal(
        run_print(&run, true),
        "System calls of my_binary (wall time, ptrace engine)\n"
        "\n"
        "work         calls   errors     time   share    mean     p50     p99     max\n"
        "openat           3        3    700us   70.0%   233us   200us   300us   300us\n"
        "read             1        -    300us   30.0%   300us   300us   300us   300us\n"
        "exit_group       1        -        -       -       -       -       -       -\n"
        "total            5        3   1.00ms    100%   250us   200us   300us   300us\n"
        "\n"
        "waiting      calls   errors     time   share    mean     p50     p99     max\n"
        "poll             1        -    2.00s    100%   2.00s   2.00s   2.00s   2.00s\n"
        "\n"
        "error    count   from\n"
        "ENOENT       2   openat 2\n"
        "EACCES       1   openat 1\n"
        "\n"
        "signal    count\n"
        "SIGCHLD       1\n"
        "\n"
        "polling    poll   select   epoll   itimer   futex   nanosleep   signal\n"
        "calls         1        -       -        -       -           -        -\n"
        "timeouts      1        -       -        -       -           -        -\n"
        "\n"
        "calls 6   errors 3   elapsed 2.01s   user 1.50s   system 0.02s\n");
    run_end(&run);
}

/* The kind of the row for one such call and a quick one. */
#define assert_kind(kind, duration_ns, name, ...)          \
    do {                                                   \
        struct run run;                                    \
                                                           \
        run_begin(&run, SUMMARY_WITH(.json = true));       \
        RUN_CALL(&run, duration_ns, name, __VA_ARGS__);    \
        RUN_CALL(&run, 1000, name, __VA_ARGS__);           \
        assert_only_row_is(&run, "\"kind\":\"" kind "\""); \
    } while (0)

static void assert_only_row_is(struct run *run, const char *kind)
{
    run_print(run, true);
    assert_printed(run, "\"calls\":2,");
    assert_printed(run, kind);
    run_end(run);
}

static void a_call_that_mostly_blocked_is_waiting(void **state)
{
    assert_kind("waiting", 50000000, read, 1, FD_PIPE);
    assert_kind("waiting", 50000000, write, -EAGAIN, FD_REMOTE);
    assert_kind("waiting", 50000000, accept4, 9, FD_UNIX);
    assert_kind("waiting", 50000000, sendfile, 9, FD_UNIX, FD_REGULAR);
    assert_kind("waiting", 500000000, read, 1, FD_UNKNOWABLE);
}

static void a_disk_a_long_copy_and_a_short_delay_are_work(void **state)
{
    assert_kind("work", 500000000, read, 1, FD_REGULAR);
    assert_kind("work", 50000000, read, 1, FD_UNKNOWABLE);
    assert_kind("work", 50000000, write, 100000000, FD_PIPE);
    assert_kind("work", 5000000, read, 1, FD_PIPE);
}

static void the_object_has_every_key(void **state)
{
    struct run run;

    run_begin(&run, SUMMARY_WITH(.json = true));
    make_calls(&run);
    run_print(&run, false);
    assert_printed(&run,
                   "{\"type\":\"summary\",\"final\":false,\"engine\":\"ptrace\",\"rows\":["
                   "{\"name\":\"openat\",\"calls\":3,\"errors\":3,\"total_ns\":700000,"
                   "\"percent\":70,\"mean_ns\":233333,\"min_ns\":200000,\"p50_ns\":200000,"
                   "\"p99_ns\":300000,\"max_ns\":300000,\"errnos\":{\"ENOENT\":2,\"EACCES\":1},"
                   "\"kind\":\"work\"},");
    assert_printed(&run, "\"signals\":[{\"name\":\"SIGCHLD\",\"count\":1}]");
    assert_printed(&run, "{\"family\":\"poll\",\"calls\":1,\"timeouts\":1}");
    assert_printed(&run, "\"user_ns\":1500000000,\"system_ns\":20000000,\"notes\":[]}\n");
    run_end(&run);
}

static void assert_order(const char *key, size_t rows, const char *names)
{
    SCOPED_BUFFER values = {0};
    struct run run;

    run_begin(&run, SUMMARY_WITH(.json = true, .sort = key, .rows = rows));
    make_calls(&run);
    run_print(&run, true);
    assert_string_equal(values_of(&run, "\"name", &values), names);
    run_end(&run);
}

static void rows_follow_the_sort_key(void **state)
{
    struct error error;

    assert_order(NULL, 0, "openat read exit_group poll ");
    assert_order("time", 0, "poll openat read exit_group ");
    assert_order("avg_time", 2, "poll read openat ");
    assert_order("CALLS", 1, "openat poll ");
    assert_order("name", 0, "exit_group openat poll read ");
    assert_order("nothing", 0, "read openat poll exit_group ");
    assert_null(reports_create(&SUMMARY_WITH(.sort = "calls count"), &error));
    assert_null(reports_create(&SUMMARY_WITH(.sort = ""), &error));
}

static void rows_that_are_left_out_still_add_up(void **state)
{
    struct run run;

    run_begin(&run, SUMMARY_WITH(.rows = 1));
    make_calls(&run);
    run_print(&run, true);
    assert_printed(&run, "\n(2 more)       2        -    300us");
    assert_printed(&run, "\ntotal          5        3   1.00ms");
    assert_printed(&run, "\npoll           1        -    2.00s");
    run_end(&run);
}

static void only_what_the_program_saw_fail_is_an_error(void **state)
{
    struct run run;

    run_begin(&run, SUMMARY_WITH(.json = true));
    RUN_CALL(&run, 1, rt_sigreturn, -EINTR, 0);
    RUN_CALL(&run, 1, wait4, -ERESTARTSYS, 0);
    STAGE_CALL(&run.stage, read, -ENOSYS, 0)->head.flags = CALL_UNFINISHED;
    run_timed(&run, &run.stage.call, 1);
    STAGE_CALL(&run.stage, pause, -ERESTARTNOHAND, 0)->head.flags = CALL_INTERRUPTED;
    run_timed(&run, &run.stage.call, 1);
    RUN_CALL(&run, 1, ioctl, -4000, 0);
    run_print(&run, true);
    assert_printed(&run, "\"errnos\":[{\"errno\":\"EINTR\",\"count\":1,\"calls\":{\"pause\":1}},"
                         "{\"errno\":\"4000\",\"count\":1,\"calls\":{\"ioctl\":1}}]");
    assert_printed(&run, "\"calls\":5,\"errors\":2,");
    run_end(&run);
}

static void a_filter_hides_the_families_that_it_did_not_count(void **state)
{
    struct run run;

    run_begin(&run, SUMMARY_WITH(.json = true));
    RUN_CALL(&run, 1, select, 0, 0);
    run.unselected = true;
    RUN_CALL(&run, 1, poll, 0, 0);
    run_print(&run, true);
    assert_printed(&run,
                   "\"polling\":[{\"family\":\"select\",\"calls\":1,\"timeouts\":1}],\"calls\":1,");
    run_end(&run);
}

static void unknown_numbers_have_rows_up_to_a_limit(void **state)
{
    struct run run;

    run_begin(&run, SUMMARY_WITH(.json = true));
    for (int32_t i = 0; i < 2 * (TALLY_MAX_UNKNOWN + 10); i++) {
        STAGE_CALL(&run.stage, getpid, -ENOSYS, 0)->number = 9999 + i % (TALLY_MAX_UNKNOWN + 10);
        run_timed(&run, &run.stage.call, 1);
    }
    run_print(&run, true);
    assert_printed(&run, "{\"name\":\"syscall_0x270f\",\"calls\":2,\"errors\":2,");
    assert_printed(&run, "{\"name\":\"syscall_other\",\"calls\":20,");
    assert_printed(&run, "share the row syscall_other");
    run_end(&run);
}

static void tracing_cost_is_noted_when_it_is_a_large_part(void **state)
{
    struct run run;

    run_begin(&run, SUMMARY_WITH());
    RUN_CALL(&run, 20000, getpid, 1, 0);
    RUN_CALL(&run, 30000, close, 0, 0);
    RUN_CALL(&run, 1000000000, wait4, 1, 0);
    run_print(&run, false);
    assert_printed(&run,
                   "Note: tracing is a large part of these times: the quickest call takes 20.0us.");
    RUN_CALL(&run, 5000000, fsync, 0, 0);
    assert_null(strstr(run_print(&run, true), "Note"));
    run_end(&run);
}

static void assert_groups(enum grouping grouping, const char *key, const char *wanted,
                          const char *calls)
{
    struct event_exec exec = {{.size = sizeof exec, .kind = EVENT_EXEC}, "cc"};
    SCOPED_BUFFER values = {0};
    struct run run;

    run_begin(&run, SUMMARY_WITH(.json = true, .grouping = grouping));
    RUN_CALL(&run, 1, getpid, 1, 0);
    run_add_task(&run, 2, 1, "worker");
    RUN_CALL(&run, 1, getpid, 1, 0);
    RUN_CALL(&run, 1, getpid, 1, 0);
    end_task(&run);
    run_add_task(&run, 3, 3, "my_binary");
    RUN_CALL(&run, 1, getpid, 1, 0);
    run_feed(&run, &exec.head);
    for (int i = 0; i < 5; i++)
        RUN_CALL(&run, 1, getpid, 1, 0);
    run_print(&run, true);
    assert_string_equal(values_of(&run, key, &values), wanted);
    assert_string_equal(values_of(&run, "\"calls", &values), calls);
    run_end(&run);
}

static void groups_come_busiest_first(void **state)
{
    assert_groups(GROUP_THREAD, "\"tid", "103 102 101 ", "6 2 1 ");
    assert_groups(GROUP_THREAD, "\"command", "cc worker my_binary ", "6 2 1 ");
    assert_groups(GROUP_PROCESS, "\"pid", "103 101 ", "6 3 ");
    assert_groups(GROUP_COMMAND, "\"command", "cc my_binary ", "5 4 ");
}

static void quiet_tasks_that_have_ended_are_merged_and_lose_no_call(void **state)
{
    enum { TASKS = 30000, BUSY = 20000 };
    SCOPED_BUFFER values = {0};
    struct run run;
    size_t rows = 0;

    run_begin(&run, SUMMARY_WITH(.json = true, .grouping = GROUP_THREAD));
    for (uint64_t serial = 2; serial < 2 + TASKS; serial++) {
        run_add_task(&run, serial, 1, "worker");
        RUN_CALL(&run, 1, read, 0, 0);
        if (serial == BUSY)
            RUN_CALL(&run, 1, read, 0, 0);
        end_task(&run);
    }
    run_print(&run, true);
    assert_memory_equal(values_of(&run, "\"tid", &values), "20100 ", 6);
    for (size_t i = 0; i < values.size; i++)
        rows += values.data[i] == ' ';
    assert_in_range(rows, 1000,
                    GROUPS_ENDED_BUDGET / (sizeof(struct group) + sizeof(struct tally)));
    assert_printed(&run, "\"calls\":30001,\"errors\":0,\"elapsed_ns\"");
    assert_printed(&run, "are merged");
    run_end(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_text_keeps_waiting_apart_from_work),
        cmocka_unit_test(a_call_that_mostly_blocked_is_waiting),
        cmocka_unit_test(a_disk_a_long_copy_and_a_short_delay_are_work),
        cmocka_unit_test(the_object_has_every_key),
        cmocka_unit_test(rows_follow_the_sort_key),
        cmocka_unit_test(rows_that_are_left_out_still_add_up),
        cmocka_unit_test(only_what_the_program_saw_fail_is_an_error),
        cmocka_unit_test(a_filter_hides_the_families_that_it_did_not_count),
        cmocka_unit_test(unknown_numbers_have_rows_up_to_a_limit),
        cmocka_unit_test(tracing_cost_is_noted_when_it_is_a_large_part),
        cmocka_unit_test(groups_come_busiest_first),
        cmocka_unit_test(quiet_tasks_that_have_ended_are_merged_and_lose_no_call),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
