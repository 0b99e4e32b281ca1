#include "os/trial.h"

#include "base/array.h"

#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

bool trial_succeeds(bool (*function)(void))
{
    struct sigaction inherited;
    int status = 0;

    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    pid_t child = fork();

    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        _exit(!function());
    }
    bool succeeded = child > 0 && waitpid(child, &status, 0) == child && status == 0;

    sigaction(SIGCHLD, &inherited, NULL);
    return succeeded;
}

static void do_nothing(int signal)
{
    (void)signal;
}

/* The kernel would take up some old wait of an ancestor's. It forgets that as a handler returns. */
static bool restart_nothing(void)
{
    sigset_t none;

    sigemptyset(&none);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    return raise(SIGURG) == 0 && syscall(SYS_restart_syscall) < 0 && errno == EINTR;
}

bool trial_allows_restart(void)
{
    return trial_succeeds(restart_nothing);
}

static bool install_nothing(void)
{
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL);
    return true;
}

bool trial_survives_seccomp(void)
{
    return trial_succeeds(install_nothing);
}

static const long optional_calls[] = {
    SYS_kcmp,
    SYS_memfd_create,
    SYS_openat2,
    SYS_perf_event_open,
    SYS_pidfd_getfd,
    SYS_pidfd_open,
    SYS_process_vm_readv,
    SYS_process_vm_writev,
    SYS_sched_getattr,
    SYS_sched_setattr,
    SYS_statx,
};

/* Each has a bit for each of those. */
static unsigned on_trial, fatal;

/* The kernel refuses these arguments, so nothing is done. */
static bool make_calls_on_trial(void)
{
    for (size_t i = 0; i < ARRAY_LENGTH(optional_calls); i++)
        if (on_trial & 1U << i)
            syscall(optional_calls[i], -1L, -1L, -1L, -1L, -1L, -1L);
    return true;
}

void trial_find_fatal_calls(void)
{
    on_trial = ~0U;
    if (prctl(PR_GET_SECCOMP) <= 0 || trial_succeeds(make_calls_on_trial))
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(optional_calls); i++) {
        on_trial = 1U << i;
        if (!trial_succeeds(make_calls_on_trial))
            fatal |= on_trial;
    }
}

bool trial_was_fatal(long number)
{
    for (size_t i = 0; fatal && i < ARRAY_LENGTH(optional_calls); i++)
        if (optional_calls[i] == number)
            return fatal & 1U << i;
    return false;
}
