#include "tracer/core/first_process.h"

#include "os/process/signals.h"
#include "tracer/core/task_lifecycle.h"

static bool is_first(struct tracee *tracee)
{
    struct procfs_status status;

    if (!tracee->process->own_pid && procfs_status(tracee->tid, &status))
        tracee->process->own_pid = status.own_pid;
    return tracee->process->own_pid == 1;
}

bool first_process_is_spared(struct tracee *tracee, int signal)
{
    siginfo_t info;

    /* A sender outside the namespace has no id in it. */
    return signal == SIGSTOP && is_first(tracee) &&
           ptrace_read_signal(tracee->tid, (uint8_t *)&info) && info.si_code <= 0 && info.si_pid;
}

bool first_process_let_die(struct trace *trace, struct tracee *tracee, int signal)
{
    pid_t tid = tracee->tid;
    struct procfs_status status;
    siginfo_t info;

    if (!signals_may_be_fault(signal) || !is_first(tracee) ||
        !ptrace_read_signal(tid, (uint8_t *)&info) || !signals_is_fault(&info) ||
        !procfs_status(tid, &status) || status.caught & SIGNAL_BIT(signal))
        return false;
    /* SIGSYS and int3 are reported after their instruction, so they would not recur after
     * PTRACE_DETACH. */
    if (signal == SIGSYS || (signal == SIGTRAP && info.si_code == SI_KERNEL)) {
        kill(tracee->process->pid, SIGKILL);
        return false;
    }
    task_end(trace, tracee, signal);
    ptrace_detach(tid, signal);
    return true;
}
