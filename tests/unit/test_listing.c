#include "synthetic.h"

#include <signal.h>

static const char *list_one(struct synthetic *tracee, const void *event)
{
    return synthetic_list(tracee, (const struct event *[]){event}, 1);
}

static const char *list_exit(struct synthetic *tracee, uint16_t flags, int32_t status)
{
    return list_one(tracee,
                    &(struct event_exit){{.kind = EVENT_EXIT, .flags = flags}, .status = status});
}

static const char *list_child_signal(struct synthetic *tracee)
{
    struct event_signal signal = {{.kind = EVENT_SIGNAL}, .number = SIGCHLD};

    memcpy(signal.info, (int32_t[]){SIGCHLD, 0, CLD_EXITED, 0, 812, 1000, 1}, 28);
    return list_one(tracee, &signal);
}

static void the_prefix_counts_towards_the_results_column(void **state)
{
    struct synthetic *tracee = *state;

    tracee->other_tasks = 1;
    assert_string_equal(LINE(tracee, 0, close, 3), "[pid     8] close(3)                    = 0");
    tracee->options.always_pid = tracee->options.to_file = true;
    tracee->options.timestamps = tracee->options.durations = PRECISION_MICROSECONDS;
    tracee->options.clock = CLOCK_OF_EPOCH;
    tracee->call.head.time_ns = 5000;
    tracee->call.duration_ns = 2000;
    assert_string_equal(LINE(tracee, 0, close, 3),
                        "8     1700000000.000003 close(3)        = 0 <0.000002>");
}

static void colour_takes_no_room(void **state)
{
    struct synthetic *tracee = *state;

    tracee->options.color = true;
    assert_string_equal(LINE(tracee, -EBADF, close, 3),
                        "\033[1mclose\033[m(3)                                = \033[31m-1 EBADF "
                        "(Bad file descriptor)\033[m");
}

static void a_call_without_a_result_is_still_whole(void **state)
{
    struct synthetic *tracee = *state;

    tracee->call.head.flags = CALL_UNFINISHED;
    assert_string_equal(LINE(tracee, 0, exit_group, 1),
                        "exit_group(1)                           = ?");
    tracee->call.head.kind = EVENT_BLOCKED;
    assert_string_equal(LINE(tracee, 0, read, 0, BASE, 9), "read(0, 0x10000, 9) (sleeping...)");
    tracee->call.head = (struct event){.flags = CALL_UNFINISHED | CALL_RELEASED};
    assert_string_equal(LINE(tracee, 0, read, 0, BASE, 9),
                        "read(0, 0x10000, 9)                     = ? <detached>");
}

static void a_restart_names_the_call_that_it_resumes(void **state)
{
    struct event head = {.size = sizeof(struct event_call), .kind = EVENT_CALL, .task = 1};
    struct event_call sleep = {head, .number = 35, .result = -ERESTART_RESTARTBLOCK};
    struct event_call restart = {head, .number = 219};

    assert_string_equal(
        synthetic_list(*state, (const struct event *[]){&sleep.head, &restart.head, &restart.head},
                       3),
        "nanosleep(NULL, NULL)                   = ? ERESTART_RESTARTBLOCK (Interrupted by "
        "signal)\n"
        "restart_syscall(<... resuming interrupted nanosleep ...>) = 0\n"
        "restart_syscall(<... resuming interrupted system call ...>) = 0");
}

static void signals_stops_and_exits_have_lines(void **state)
{
    assert_string_equal(list_child_signal(*state),
                        "--- SIGCHLD {si_signo=SIGCHLD, si_code=CLD_EXITED, si_pid=812, "
                        "si_uid=1000, si_status=1, si_utime=0, si_stime=0} ---");
    assert_string_equal(
        list_one(*state, &(struct event_stop){{.kind = EVENT_STOP}, .signal = SIGTSTP}),
        "--- stopped by SIGTSTP ---");
    assert_string_equal(list_exit(*state, 0, 3 << 8), "+++ exited with 3 +++");
    assert_string_equal(list_exit(*state, 0, SIGSEGV | 0x80),
                        "+++ killed by SIGSEGV (core dumped) +++");
    assert_string_equal(list_exit(*state, EXIT_SUPERSEDED, 9),
                        "+++ superseded by execve in pid 9 +++");
    assert_string_equal(list_exit(*state, EXIT_RELEASED, 0), "");
}

#define HEAD(type) "{\"type\":\"" type "\",\"pid\":7,\"tid\":8,\"time_ns\":0,"

static void json_arguments_are_named_and_typed(void **state)
{
    struct synthetic *tracee = *state;

    tracee->options.json = true;
    BEFORE(tracee, BASE, "a\n\377");
    assert_string_equal(LINE(tracee, -ENOENT, openat, (uint64_t)-100, BASE, 02000000),
                        HEAD("call") "\"name\":\"openat\",\"args\":{\"dirfd\":\"AT_FDCWD\","
                                     "\"path\":\"a\\n\\ufffd\",\"path_hex\":\"610aff\","
                                     "\"flags\":[\"O_RDONLY\",\"O_CLOEXEC\"]},\"ret\":-1,\"errno\":"
                                     "\"ENOENT\",\"duration_ns\":0}");
    AFTER(tracee, BASE + 24, (uint32_t){0100644});
    assert_string_equal(
        LINE(tracee, 0, fstat, 3, BASE),
        HEAD("call") "\"name\":\"fstat\",\"args\":{\"fd\":3,\"statbuf\":{\"st_mode\":33188,\"st_"
                     "size\":0},\"statbuf_cut\":true},\"ret\":0,\"duration_ns\":0}");
}

static void json_puts_a_later_state_beside_the_first(void **state)
{
    struct synthetic *tracee = *state;

    tracee->options.json = true;
    BEFORE(tracee, BASE, (int32_t){110});
    AFTER(tracee, BASE, (int32_t[]){2, 1});
    assert_non_null(
        strstr(LINE(tracee, 0, getsockname, 3, BASE + 4, BASE),
               "\"addr\":{\"sa_family\":\"AF_UNIX\"},\"addrlen\":110,\"addrlen_after\":2}"));
}

static void json_tells_a_restart_from_an_error(void **state)
{
    struct synthetic *tracee = *state;

    tracee->options.json = true;
    assert_non_null(strstr(
        LINE(tracee, -ERESTARTSYS, read, 0, BASE, 1),
        "\"buf\":{\"address\":65536},\"count\":1},\"ret\":null,\"restart\":\"ERESTARTSYS\","));
    tracee->call.head.flags = CALL_INTERRUPTED;
    assert_non_null(
        strstr(LINE(tracee, -ERESTARTSYS, read, 0, BASE, 1), "\"ret\":-1,\"errno\":\"EINTR\","));
    assert_non_null(strstr(LINE(tracee, -EINTR, rt_sigreturn, 0), "\"ret\":-4,\"duration_ns\""));
}

static void json_has_types_for_signals_and_exits(void **state)
{
    struct synthetic *tracee = *state;

    tracee->options.json = true;
    assert_string_equal(list_child_signal(tracee),
                        HEAD("signal") "\"signal\":\"SIGCHLD\",\"info\":{\"si_signo\":\"SIGCHLD\","
                                       "\"si_code\":\"CLD_EXITED\",\"si_pid\":812,\"si_uid\":1000,"
                                       "\"si_status\":1,\"si_utime\":0,\"si_stime\":0}}");
    assert_string_equal(list_exit(tracee, 0, 3 << 8), HEAD("exit") "\"status\":3}");
    assert_string_equal(list_exit(tracee, 0, SIGKILL),
                        HEAD("exit") "\"signal\":\"SIGKILL\",\"core_dumped\":false}");
    assert_string_equal(list_exit(tracee, EXIT_RELEASED, 0), HEAD("exit") "\"released\":true}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(the_prefix_counts_towards_the_results_column),
        SYNTHETIC_TEST(colour_takes_no_room),
        SYNTHETIC_TEST(a_call_without_a_result_is_still_whole),
        SYNTHETIC_TEST(a_restart_names_the_call_that_it_resumes),
        SYNTHETIC_TEST(signals_stops_and_exits_have_lines),
        SYNTHETIC_TEST(json_arguments_are_named_and_typed),
        SYNTHETIC_TEST(json_puts_a_later_state_beside_the_first),
        SYNTHETIC_TEST(json_tells_a_restart_from_an_error),
        SYNTHETIC_TEST(json_has_types_for_signals_and_exits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
