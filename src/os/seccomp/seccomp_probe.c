#include "os/seccomp/seccomp_probe.h"

#include "base/array.h"

#include <linux/seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum outcome { ALLOWED, REFUSED, FATAL, UNTRIED };

/* The child has no exit signal, so it neither raises SIGCHLD nor is reaped when that is ignored.
 * It runs no handler of ours: a blocked SIGSYS kills. RLIMIT_CORE would not stop a piped dump. */
static enum outcome run_in_child(bool (*function)(const void *), const void *argument)
{
    sigset_t all;
    sigset_t mask;
    int status;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    pid_t child = (pid_t)syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);

    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        syscall(SYS_exit_group, !function(argument));
    }
    bool ended = child > 0 && waitpid(child, &status, __WALL) == child;

    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (!ended)
        return UNTRIED;
    if (WIFSIGNALED(status))
        return FATAL;
    return status == 0 ? ALLOWED : REFUSED;
}

static bool call_function(const void *function)
{
    return (*(bool (*const *)(void))function)();
}

bool seccomp_probe_succeeds(bool (*function)(void))
{
    return run_in_child(call_function, (const void *)&function) == ALLOWED;
}

struct batch {
    const struct sample_call *calls;
    size_t count;
};

static bool make_calls(const void *argument)
{
    const struct batch *batch = argument;
    bool refused = false;

    for (size_t i = 0; i < batch->count; i++) {
        const uint64_t *args = batch->calls[i].args;
        long result =
            syscall(batch->calls[i].number, args[0], args[1], args[2], args[3], args[4], args[5]);

        refused |= result == -1 && (errno == EPERM || errno == EACCES || errno == ENOSYS);
    }
    return !refused;
}

static enum outcome try_calls(const struct sample_call *calls, size_t count)
{
    return run_in_child(make_calls, &(struct batch){calls, count});
}

enum { MOST_REMEMBERED = 64 };

/* The latest results. Our filters never change. */
static struct {
    struct sample_call calls[MOST_REMEMBERED];
    enum outcome outcomes[MOST_REMEMBERED];
    size_t count;
} tried;

static enum outcome recall(const struct sample_call *call)
{
    for (size_t i = 0; i < MIN(tried.count, MOST_REMEMBERED); i++)
        if (tried.calls[i].number == call->number &&
            memcmp(tried.calls[i].args, call->args, sizeof call->args) == 0)
            return tried.outcomes[i];
    return UNTRIED;
}

static enum outcome remember(const struct sample_call *call, enum outcome outcome)
{
    if (outcome != UNTRIED) {
        tried.calls[tried.count % MOST_REMEMBERED] = *call;
        tried.outcomes[tried.count++ % MOST_REMEMBERED] = outcome;
    }
    return outcome;
}

const struct sample_call *seccomp_probe_first_refused(const struct sample_call *calls, size_t count)
{
    bool rest_allowed = false;

    for (size_t i = 0; i < count; i++) {
        enum outcome outcome = recall(&calls[i]);

        if (outcome == UNTRIED) {
            /* As a rule, one child settles them all. */
            rest_allowed = rest_allowed || try_calls(&calls[i], count - i) == ALLOWED;
            outcome = remember(&calls[i], rest_allowed ? ALLOWED : try_calls(&calls[i], 1));
        }
        if (outcome != ALLOWED)
            return &calls[i];
    }
    return NULL;
}

static void do_nothing(int signal)
{
    (void)signal;
}

/* restart_syscall could resume a wait inherited from an ancestor. The return from a signal handler
 * clears the restart block, so that it gives EINTR. */
static bool restart_nothing(void)
{
    sigset_t own;

    sigemptyset(&own);
    sigaddset(&own, SIGURG);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    sigprocmask(SIG_UNBLOCK, &own, NULL);
    return kill(getpid(), SIGURG) == 0 && syscall(SYS_restart_syscall) < 0 && errno == EINTR;
}

bool seccomp_probe_allows_restart(void)
{
    return seccomp_probe_succeeds(restart_nothing);
}

static bool install_nothing(void)
{
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL);
    return true;
}

bool seccomp_probe_survives_seccomp(void)
{
    return seccomp_probe_succeeds(install_nothing);
}

static const int32_t optional_calls[] = {
    SYS_io_uring_setup,
    SYS_kcmp,
    SYS_memfd_create,
    SYS_openat2,
    SYS_perf_event_open,
    SYS_pidfd_getfd,
    SYS_pidfd_open,
    SYS_process_vm_readv,
    SYS_process_vm_writev,
    SYS_sched_getaffinity,
    SYS_sched_getattr,
    SYS_sched_setaffinity,
    SYS_sched_setattr,
    SYS_statx,
    SYS_fsopen,
};

/* A bit for each of optional_calls that the inherited seccomp filter kills for. */
static unsigned fatal;

static bool may_kill(const struct sample_call *calls, size_t count)
{
    return try_calls(calls, count) >= FATAL;
}

void seccomp_probe_find_fatal_calls(void)
{
    struct sample_call calls[ARRAY_LENGTH(optional_calls)];

    if (prctl(PR_GET_SECCOMP) <= 0)
        return;
    /* The kernel refuses these arguments, so nothing is done. */
    memset(calls, -1, sizeof calls);
    for (size_t i = 0; i < ARRAY_LENGTH(calls); i++)
        calls[i].number = optional_calls[i];
    if (!may_kill(calls, ARRAY_LENGTH(calls)))
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(calls); i++)
        fatal |= (unsigned)may_kill(&calls[i], 1) << i;
}

bool seccomp_probe_was_fatal(long number)
{
    for (size_t i = 0; fatal && i < ARRAY_LENGTH(optional_calls); i++)
        if (optional_calls[i] == number)
            return fatal & 1U << i;
    return false;
}
