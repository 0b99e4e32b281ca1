/* A filter is for good, so each scenario runs in a process of its own, as the tracer. */
#include "base/array.h"
#include "os/proc/procfs.h"
#include "os/ptrace/ptrace.h"
#include "os/ptrace/sandbox.h"
#include "os/seccomp/cbpf.h"
#include "unit.h"

#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define REQUIRE(condition) require(condition, __LINE__)

static const struct sample_call calls[] = {{SYS_close, {UINT64_MAX}}, {SYS_getsid, {0}}};
static const char *const forbidden = "has a seccomp filter that does not allow getsid";
static const char *const unknown = "has a seccomp filter that sctrace can neither read nor try";

static void require(bool condition, int line)
{
    if (!condition) {
        fprintf(stderr, "line %d does not hold\n", line);
        _exit(EXIT_FAILURE);
    }
}

static void answer_getsid(uint32_t verdict)
{
    struct sock_filter program[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getsid, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, verdict),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                  &(struct sock_fprog){ARRAY_LENGTH(program), program}) == 0);
}

/* A child that has added a filter for each verdict, or is in strict mode. It ends with us. */
static pid_t start_target(const uint32_t *verdicts, size_t count, bool strict)
{
    int ready[2];
    int never[2];
    char byte = 0;

    REQUIRE(pipe(ready) == 0 && pipe(never) == 0);
    pid_t child = fork();

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        for (size_t i = 0; i < count; i++)
            answer_getsid(verdicts[i]);
        REQUIRE(!strict || prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
        _exit(write(ready[1], &byte, 1) + read(never[0], &byte, 1) > 0);
    }
    close(ready[1]);
    REQUIRE(read(ready[0], &byte, 1) == 1);
    return child;
}

static pid_t stopped(pid_t target)
{
    siginfo_t info;

    REQUIRE(ptrace_seize(target, 0));
    ptrace_interrupt(target);
    REQUIRE(waitid(P_PID, (id_t)target, &info, WSTOPPED | WNOWAIT | __WALL) == 0);
    return target;
}

static bool answer_is(pid_t target, size_t count, const char *reason)
{
    struct error error = {""};

    return sandbox_allows(target, calls, count, &error) == !*reason &&
           strcmp(error.text, reason) == 0;
}

static void run_scenario(void (*scenario)(uint32_t), uint32_t verdict)
{
    int status;
    pid_t child = fork();

    if (child == 0) {
        scenario(verdict);
        _exit(EXIT_SUCCESS);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void skip_if_filtered(void)
{
    if (prctl(PR_GET_SECCOMP) != 0)
        skip_because("the tests run under a seccomp filter");
}

static void plain_and_strict(uint32_t unused)
{
    REQUIRE(answer_is(stopped(start_target(NULL, 0, false)), 2, ""));
    REQUIRE(answer_is(start_target(NULL, 0, true), 2, "is in seccomp's strict mode"));
}

static void no_filter_allows_all_and_strict_mode_nothing(void **state)
{
    skip_if_filtered();
    run_scenario(plain_and_strict, 0);
}

static void shared_filter(uint32_t verdict)
{
    const char *reason = verdict == SECCOMP_RET_ALLOW ? "" : forbidden;
    struct rusage before;
    struct rusage after;
    siginfo_t info = {0};
    sigset_t child;

    answer_getsid(verdict);
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    pid_t target = stopped(start_target(NULL, 0, false));

    REQUIRE(answer_is(target, 2, reason) && answer_is(target, 1, ""));
    REQUIRE(sigwaitinfo(&child, &info) == SIGCHLD && info.si_pid == target);
    REQUIRE(waitid(P_ALL, 0, &info, WEXITED | WSTOPPED | __WALL) == 0 && info.si_pid == target);
    getrusage(RUSAGE_CHILDREN, &before);
    REQUIRE(answer_is(target, 2, reason));
    getrusage(RUSAGE_CHILDREN, &after);
    REQUIRE(before.ru_minflt > 0 && after.ru_minflt == before.ru_minflt);
}

static void a_shared_filter_is_tried_once_and_no_stop_is_lost(void **state)
{
    run_scenario(shared_filter, SECCOMP_RET_ALLOW);
    run_scenario(shared_filter, SECCOMP_RET_KILL_PROCESS);
    run_scenario(shared_filter, SECCOMP_RET_KILL_THREAD);
    run_scenario(shared_filter, SECCOMP_RET_TRAP);
    run_scenario(shared_filter, SECCOMP_RET_TRACE);
    run_scenario(shared_filter, SECCOMP_RET_ERRNO | EPERM);
}

static void one_more_than_ours(uint32_t verdict)
{
    answer_getsid(SECCOMP_RET_ALLOW);
    REQUIRE(answer_is(stopped(start_target(&verdict, 1, false)), 2, unknown));
}

static void sibling_with_as_many(uint32_t verdict)
{
    pid_t target = start_target(&verdict, 1, false);
    int status;

    if (fork() == 0) {
        answer_getsid(SECCOMP_RET_ALLOW);
        REQUIRE(answer_is(stopped(target), 2, unknown));
        _exit(EXIT_SUCCESS);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
}

static void sibling_with_the_same(uint32_t verdict)
{
    answer_getsid(verdict);
    pid_t target = start_target(NULL, 0, false);
    int status;

    if (fork() == 0) {
        REQUIRE(answer_is(stopped(target), 1, "") && answer_is(target, 2, forbidden));
        _exit(EXIT_SUCCESS);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
}

static void only_a_filter_from_a_common_ancestor_counts_as_ours(void **state)
{
    run_scenario(one_more_than_ours, SECCOMP_RET_KILL_PROCESS);
    run_scenario(sibling_with_as_many, SECCOMP_RET_KILL_PROCESS);
    run_scenario(sibling_with_the_same, SECCOMP_RET_KILL_PROCESS);
}

static void among_three(uint32_t verdict)
{
    for (int place = 0; place < 3; place++) {
        uint32_t verdicts[] = {SECCOMP_RET_ALLOW, SECCOMP_RET_ALLOW, SECCOMP_RET_ALLOW};

        verdicts[place] = verdict;
        pid_t target = stopped(start_target(verdicts, 3, false));

        REQUIRE(answer_is(target, 1, ""));
        REQUIRE(answer_is(target, 2, verdict == SECCOMP_RET_LOG ? "" : forbidden));
    }
}

static void root_reads_every_filter(void **state)
{
    struct procfs_status self;

    skip_if_filtered();
    assert_true(procfs_status(getpid(), &self));
    if (!(self.effective_capabilities & UINT64_C(1) << CAP_SYS_ADMIN) ||
        access("/proc/sys/kernel/ns_last_pid", F_OK) != 0)
        skip_because("reading filters needs CAP_SYS_ADMIN and CONFIG_CHECKPOINT_RESTORE");
    run_scenario(among_three, SECCOMP_RET_LOG);
    run_scenario(among_three, SECCOMP_RET_KILL_PROCESS);
    run_scenario(among_three, SECCOMP_RET_ERRNO | EINVAL);
    run_scenario(among_three, SECCOMP_RET_TRACE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_filter_allows_all_and_strict_mode_nothing),
        cmocka_unit_test(a_shared_filter_is_tried_once_and_no_stop_is_lost),
        cmocka_unit_test(only_a_filter_from_a_common_ancestor_counts_as_ours),
        cmocka_unit_test(root_reads_every_filter),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
