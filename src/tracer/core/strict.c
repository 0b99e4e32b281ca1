#include "tracer/core/strict.h"

#include "tracer/core/call.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

void strict_enter(const struct trace *trace, struct tracee *tracee)
{
    struct procfs_status status;

    /* The process's filter may be another thread's alone, or may have been refused. */
    if (trace->outer_filter ||
        (tracee->process->own_filter &&
         !(procfs_status(tracee->tid, &status) && status.seccomp_filters == 1)))
        return;
    call_skip(tracee, 0);
    tracee->strict = true;
}

void strict_enforce(struct tracee *tracee)
{
    enum { STATUS_OF_KILLED = 128 + SIGKILL };
    const struct pending_call *call = &tracee->call;

    if (call_is(call, CALL_read) || call_is(call, CALL_write) || call_is(call, CALL_exit) ||
        call_is(call, CALL_rt_sigreturn) || call_is(call, CALL_sigreturn))
        return;
    /* The kernel ends only the thread, which no signal can do. */
    if (tracee->process->tracees > 1) {
        call_change_argument(tracee, 0, STATUS_OF_KILLED);
        call_replace(tracee, call_by_id(CALL_exit));
        return;
    }
    call_skip(tracee, -ENOSYS);
    syscall(SYS_tgkill, tracee->process->pid, tracee->tid, SIGKILL);
}
