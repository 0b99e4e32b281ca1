#include "os/trial.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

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
