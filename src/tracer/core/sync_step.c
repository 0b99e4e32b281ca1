#include "tracer/core/sync_step.h"

#include "arch/registers.h"

#include <unistd.h>

#define POLL_INTERVAL (50 * MICROSECOND)

bool sync_step_pause(uint64_t deadline)
{
    struct timespec interval = clock_timespec(POLL_INTERVAL);

    nanosleep(&interval, NULL);
    return clock_now() < deadline;
}

bool sync_step_to_stop(struct tracee *tracee, int signal, enum stop_kind kind)
{
    uint64_t deadline = clock_now() + SYNC_STEP_PATIENCE;
    struct stop stop;

    ptrace_resume(tracee->tid, true, signal);
    while (ptrace_await_stop(tracee->tid, deadline, &stop)) {
        call_reader_note(&tracee->reader, stop.kind);
        /* A SIGCONT from elsewhere discards our SIGSTOP, and the next stop is then at a call. */
        if (stop.kind == kind || stop.kind == STOP_CALL)
            return true;
        ptrace_resume(tracee->tid, true, 0);
    }
    return false;
}

static int count_filters(pid_t tid)
{
    struct procfs_status status;

    /* Older kernels give only the mode. */
    return procfs_status(tid, &status) ? status.seccomp_mode + status.seccomp_filters : 0;
}

bool sync_step_has_own_filter(pid_t tid)
{
    return count_filters(tid) > count_filters(gettid());
}

static void rewind_call(const struct tracee *tracee, const struct registers *at_entry)
{
    struct registers registers = *at_entry;

    registers_rewind_call(&registers);
    registers_set(tracee->tid, &registers);
}

bool sync_step_back_before_call(struct tracee *tracee)
{
    struct registers at_entry;

    if (sync_step_has_own_filter(tracee->tid) || !registers_get(tracee->tid, &at_entry))
        return false;
    /* Rewind at the entry and again at the exit: an inherited seccomp filter may overwrite the
     * result's register, which holds the number for the next try. */
    rewind_call(tracee, &at_entry);
    if (sync_step_to_stop(tracee, 0, STOP_CALL))
        rewind_call(tracee, &at_entry);
    return true;
}
