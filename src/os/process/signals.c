#include "os/process/signals.h"

#include "base/clock.h"
#include "base/writer.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic uint64_t arrived;
static _Atomic uint64_t typed;
static _Atomic uint64_t from_others;

/* The C library's wrapper would drop the two signals that it reserves. */
static uint64_t set_mask(uint64_t mask)
{
    uint64_t former = 0;

    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &former, sizeof mask);
    return former;
}

void signals_hold(struct inherited_signals *inherited)
{
    inherited->blocked = set_mask(UINT64_MAX);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited->child_action);
}

void signals_restore(const struct inherited_signals *inherited)
{
    sigaction(SIGCHLD, &inherited->child_action, NULL);
    set_mask(inherited->blocked);
}

bool signals_was_typed(const siginfo_t *info)
{
    /* The kernel sends a hang-up to the session's leader alone. */
    return info->si_code == SI_KERNEL && info->si_signo != SIGHUP;
}

static void note_arrival(int signal, siginfo_t *info, void *context)
{
    int saved_errno = errno;

    (void)context;
    if (signals_was_typed(info))
        typed |= SIGNAL_BIT(signal);
    if (info->si_code == SI_USER && info->si_pid != getppid())
        from_others |= SIGNAL_BIT(signal);
    arrived |= SIGNAL_BIT(signal);
    raise(SIGCHLD);
    errno = saved_errno;
}

static void note_urgent_arrival(int signal, siginfo_t *info, void *context)
{
    writer_defer_all();
    note_arrival(signal, info, context);
}

static void catch_with(uint64_t caught, void (*handler)(int, siginfo_t *, void *))
{
    const uint64_t ignored =
        SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU);
    const struct sigaction note = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};

    for (int signal = 1; signal < NSIG; signal++) {
        if (caught & SIGNAL_BIT(signal))
            sigaction(signal, &note, NULL);
        else if (ignored & SIGNAL_BIT(signal))
            sigaction(signal, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    }
    set_mask(SIGNAL_BIT(SIGCHLD));
}

void signals_catch(uint64_t caught)
{
    catch_with(caught, note_arrival);
}

void signals_catch_to_leave(uint64_t caught)
{
    catch_with(caught, note_urgent_arrival);
}

void signals_alarm_in(uint64_t nanoseconds)
{
    struct timeval delay = {(time_t)(nanoseconds / SECOND),
                            (suseconds_t)(nanoseconds % SECOND / MICROSECOND)};

    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = delay}, NULL);
}

bool signals_arrived(void)
{
    return atomic_load_explicit(&arrived, memory_order_relaxed) != 0;
}

struct received_signals signals_take(void)
{
    uint64_t all = atomic_exchange(&arrived, 0);

    return (struct received_signals){all, atomic_fetch_and(&typed, ~all) & all,
                                     atomic_fetch_and(&from_others, ~all) & all};
}

bool signals_may_be_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGTRAP || signal == SIGSYS;
}

bool signals_is_fault(const siginfo_t *info)
{
    enum { TRAP_OF_COUNTER = 6 }; /* TRAP_PERF, which older headers lack */

    /* TRAP_PERF and BUS_MCEERR_AO are asynchronous. */
    return signals_may_be_fault(info->si_signo) && info->si_code > 0 &&
           !(info->si_signo == SIGTRAP && info->si_code == TRAP_OF_COUNTER) &&
           !(info->si_signo == SIGBUS && info->si_code == BUS_MCEERR_AO);
}

bool signals_is_ignored(int signal)
{
    struct sigaction action;

    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void signals_end_as(int status)
{
    enum { SHELL_SIGNAL_BASE = 128 };

    if (!WIFSIGNALED(status))
        exit(WEXITSTATUS(status));
    int signal = WTERMSIG(status);

    prctl(PR_SET_DUMPABLE, 0);
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    set_mask(~SIGNAL_BIT(signal));
    kill(getpid(), signal);
    /* The first process of a pid namespace cannot kill itself. */
    _exit(SHELL_SIGNAL_BASE + signal);
}

bool signals_start_thread(pthread_t *thread, size_t stack_size, void *(*run)(void *),
                          void *argument)
{
    pthread_attr_t attributes;
    sigset_t all;

    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &all);
    if (stack_size)
        pthread_attr_setstacksize(&attributes, stack_size);
    bool is_started = pthread_create(thread, &attributes, run, argument) == 0;

    pthread_attr_destroy(&attributes);
    return is_started;
}
