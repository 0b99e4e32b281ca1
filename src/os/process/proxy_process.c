#include "os/process/proxy_process.h"

#include "base/diagnostic.h"
#include "base/status.h"
#include "os/proc/procfs.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shared by the two processes. */
struct proxy_process {
    pid_t pid;
    _Atomic int status;
    _Atomic bool has_status;
    _Atomic bool tracer_stays;
    _Atomic bool command_stopped;
};

static void close_descriptors(bool own_too, bool keep_standard_error)
{
    struct id_list open_fds = procfs_numbered_entries("/proc/thread-self/fd");
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    for (size_t i = 0; i < open_fds.count; i++) {
        int fd = open_fds.ids[i];

        if (fd == null || (fd == STDERR_FILENO && keep_standard_error))
            continue;
        if (fd <= STDERR_FILENO)
            dup2(null, fd);
        else if (own_too || fcntl(fd, F_GETFD) == 0)
            close(fd);
    }
    if (null >= 0)
        close(null);
    free(open_fds.ids);
}

void proxy_close_inherited(bool keep_standard_error)
{
    close_descriptors(false, keep_standard_error);
}

/* The signal is made pending before the flag is read. The tracer clears the flag before it sends
 * SIGCONT, which discards a pending stop. So no order of the two leaves the proxy process stopped.
 */
static void stop_like_command(const struct proxy_process *proxy, int signal)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, signal);
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(signal);
    if (proxy->command_stopped) {
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        sigprocmask(SIG_BLOCK, &only, NULL);
    } else {
        sigtimedwait(&only, NULL, &(struct timespec){0});
    }
}

static void end_if_tracer_is_done(const struct proxy_process *proxy, pid_t tracer)
{
    int status;

    if (proxy->tracer_stays)
        signals_end_as(proxy->status);
    if (waitpid(tracer, &status, WNOHANG) != tracer)
        return;
    if (proxy->has_status)
        signals_end_as(proxy->status);
    if (WIFSIGNALED(status))
        notice("the tracer was killed: %s", strsignal(WTERMSIG(status)));
    exit(STATUS_FAILED);
}

/* As the first process of a container, we are given every orphan in it. */
static void reap_orphans(pid_t tracer)
{
    for (siginfo_t ended = {0}; waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
                                ended.si_pid && ended.si_pid != tracer;
         ended.si_pid = 0)
        waitpid(ended.si_pid, NULL, 0);
}

static _Noreturn void stand_in(const struct proxy_process *proxy, pid_t tracer)
{
    const uint64_t stops = SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU);
    sigset_t awaited;

    close_descriptors(true, true);
    sigfillset(&awaited);
    for (;;) {
        siginfo_t info;
        int signal = sigwaitinfo(&awaited, &info);

        reap_orphans(tracer);
        end_if_tracer_is_done(proxy, tracer);
        if (signal <= 0 || signal == SIGCHLD || signal == SIGWINCH || signal == SIGURG)
            continue;
        /* The tracer's stop signal may have merged with the terminal's, so si_pid cannot tell them
         * apart. */
        if (stops & SIGNAL_BIT(signal) && proxy->command_stopped) {
            stop_like_command(proxy, signal);
        } else if (info.si_code == SI_USER && info.si_pid == tracer) {
            continue;
        } else if (PROXY_RELAYED_SIGNALS & SIGNAL_BIT(signal)) {
            if (!signals_was_typed(&info))
                kill(tracer, signal);
        } else if (!(stops & SIGNAL_BIT(signal)) && !signals_is_ignored(signal)) {
            signals_end_as(signal);
        }
    }
}

/* Once the proxy process is gone, its pid may be reused. A seccomp filter may make getppid fail. */
static bool is_there(const struct proxy_process *proxy)
{
    pid_t parent = getppid();

    return parent == proxy->pid || parent < 0;
}

struct proxy_process *proxy_split(void)
{
    struct proxy_process *proxy =
        mmap(NULL, sizeof *proxy, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (proxy == MAP_FAILED)
        return NULL;
    proxy->pid = getpid();
    pid_t tracer = fork();

    if (tracer < 0)
        return NULL;
    if (tracer > 0)
        stand_in(proxy, tracer);
    prctl(PR_SET_PDEATHSIG, PROXY_GONE_SIGNAL);
    /* The proxy process may have died before PR_SET_PDEATHSIG was set. */
    if (!is_there(proxy))
        _exit(STATUS_FAILED);
    return proxy;
}

static void send(const struct proxy_process *proxy, int signal)
{
    if (is_there(proxy))
        kill(proxy->pid, signal);
}

void proxy_stop(struct proxy_process *proxy, int signal)
{
    if (proxy && !atomic_exchange(&proxy->command_stopped, true))
        send(proxy, signal);
}

void proxy_continue(struct proxy_process *proxy)
{
    if (proxy && atomic_exchange(&proxy->command_stopped, false))
        send(proxy, SIGCONT);
}

void proxy_end(struct proxy_process *proxy, int status, bool tracer_stays)
{
    if (!proxy)
        return;
    proxy_continue(proxy);
    proxy->status = status;
    proxy->has_status = true;
    proxy->tracer_stays = tracer_stays;
    if (tracer_stays)
        send(proxy, SIGCHLD);
}
