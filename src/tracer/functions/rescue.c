/* What is done for the tracees when sctrace dies of anything but SIGKILL. It allocates nothing. */
#include "tracer/functions/image.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define GLANCE MILLISECOND
#define PATIENCE (10 * SECOND)

enum { RESCUE_STACK_SIZE = 64 << 10 };

/* A signal handler has no other way to them. */
static struct trace *guarded;
static pid_t tracing_thread;
static struct sigaction former_actions[NSIG];

/* Returns whether the thread is out of danger. */
static bool release(const struct tracee *tracee)
{
    const struct stepper *stepper = tracee->stepper;
    pid_t tid = tracee->tid;
    struct registers registers;
    siginfo_t info = {0};

    if (!registers_get(tid, &registers))
        return false;
    uint64_t address = registers_instruction(&registers) - STEP_TRAP_SIZE;
    bool passed = stepper && image_find(stepper->image, address) &&
                  !place_is_at(stepper->stepped_to, &registers);

    ptrace_read_signal(tid, (uint8_t *)&info);
    if (passed && info.si_signo == SIGTRAP && info.si_code == SI_KERNEL) {
        step_jump(&registers, address);
        registers_set(tid, &registers);
    } else if (passed && ptrace_is_queued(tid, SIGTRAP)) {
        ptrace_resume(tid, false, 0);
        return false;
    }
    /* The stops that are not for a signal have a code that is too large for one. */
    bool is_signal =
        info.si_code < SI_KERNEL || (info.si_code == SI_KERNEL && info.si_signo != SIGTRAP);

    ptrace_detach(tid, is_signal ? info.si_signo : 0);
    return true;
}

/* A child that has not been served yet has the breakpoints of some address space. */
static void clean_stranger(const struct trace *trace, pid_t tid)
{
    int memory = image_open_memory(tid);

    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (tracee->stepper && tracee->process && tracee->tid == tracee->process->pid)
            image_lift_copies(tracee->stepper->image, memory);
    }
    close(memory);
}

static void rescue(void)
{
    const struct timespec glance = clock_timespec(GLANCE);
    struct trace *trace = guarded;

    guarded = NULL;
    if (!trace || gettid() != tracing_thread)
        return;
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (tracee->stepper)
            image_retire(tracee->stepper->image);
    }
    bool waits = true;

    for (uint64_t deadline = clock_now() + PATIENCE; waits && clock_now() < deadline;) {
        waits = false;
        FOR_EACH_TRACEE (tracee, &trace->tracees) {
            siginfo_t info;

            if (!tracee->process ||
                (ptrace_read_signal(tracee->tid, (uint8_t *)&info) && ptrace_is_birth(&info)))
                clean_stranger(trace,
                               tracee->process ? ptrace_related_task(tracee->tid) : tracee->tid);
            if (tracee->to_release || (tracee->to_release = release(tracee)) ||
                !procfs_is_awake(tracee->tid))
                continue;
            if (!tracee->awaits_last_stop)
                ptrace_interrupt(tracee->tid);
            waits = tracee->awaits_last_stop = true;
        }
        nanosleep(&glance, NULL);
    }
}

static void die_of(int signal)
{
    rescue();
    sigaction(signal, &former_actions[signal], NULL);
    raise(signal);
}

static bool is_fatal(int signal)
{
    const uint64_t harmless = SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) |
                              SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGTSTP);
    const uint64_t crashes = SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) |
                             SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGABRT);
    struct sigaction action;

    return !(harmless & SIGNAL_BIT(signal)) && sigaction(signal, NULL, &action) == 0 &&
           (action.sa_handler == SIG_DFL || crashes & SIGNAL_BIT(signal));
}

void breakpoints_guard(struct trace *trace)
{
    static char stack[RESCUE_STACK_SIZE];
    struct sigaction action = {.sa_handler = die_of, .sa_flags = SA_ONSTACK};
    struct rlimit files;
    stack_t known;

    guarded = trace;
    tracing_thread = gettid();
    if (sigaltstack(NULL, &known) == 0 && known.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigfillset(&action.sa_mask);
    for (int signal = 1; signal < NSIG; signal++)
        if (is_fatal(signal))
            sigaction(signal, &action, &former_actions[signal]);
    memory_on_exhaustion(rescue);
    /* Each process takes a descriptor. The command has been forked, and keeps its own limit. */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}
