#include "os/errand.h"

#include "arch/step.h"
#include "base/clock.h"
#include "os/procfs.h"

#include <errno.h>
#include <sched.h>

enum { EAGER_LOOKS = 200 };

/* A blocking wait would never end for a leader that is killed while other threads are unreaped. */
bool errand_await(pid_t tid, struct stop *stop)
{
    const struct timespec glance = clock_timespec(50 * MICROSECOND);
    struct procfs_status status;

    for (unsigned looks = 0; !ptrace_peek_stop(tid, stop); looks++) {
        if (looks < EAGER_LOOKS)
            sched_yield();
        else if (procfs_status(tid, &status) && status.tracer && status.state != 'Z')
            nanosleep(&glance, NULL);
        else
            return false;
    }
    return stop->kind != STOP_ENDED && stop->kind != STOP_EXEC;
}

/* Returns false if the task is gone. */
static bool see_through(pid_t tid, int signal, int64_t *result)
{
    struct event_call seen = {.abi = ABI_NATIVE};
    struct registers registers;
    struct stop stop;

    for (int call_stops = 0; call_stops < 2; call_stops += stop.kind == STOP_CALL) {
        ptrace_resume(tid, true, signal);
        if (!errand_await(tid, &stop))
            return false;
        signal = stop.kind == STOP_SIGNAL ? stop.status : 0;
        /* All others are blocked, so this one was forced, and by our call. */
        if (signal && signal != SIGSTOP)
            return true;
    }
    if (!registers_get(tid, &registers))
        return false;
    registers_read_call(&registers, &seen);
    *result = seen.result;
    return true;
}

static int64_t run(pid_t tid, int signal, const struct errand_call *call)
{
    struct registers own;
    int64_t result = -EPERM;
    uint64_t mask;

    if (!registers_get(tid, &own) || !ptrace_read_mask(tid, &mask))
        return -ESRCH;
    struct registers ours = own;

    step_prepare_call(&ours, call->instruction, call->number, call->args);
    ptrace_write_mask(tid, UINT64_MAX);
    registers_set(tid, &ours);
    if (!see_through(tid, signal, &result))
        return -ESRCH;
    registers_set(tid, &own);
    ptrace_write_mask(tid, mask);
    /* This takes it through signal delivery, which restarts a call that it was in, and brings back
     * any trap or job-control stop that we have passed over. */
    ptrace_interrupt(tid);
    return result;
}

/* We must not die of a signal while the tracee has our registers. */
int64_t errand_run(pid_t tid, int signal, const struct errand_call *call)
{
    sigset_t all;
    sigset_t former;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &former);
    int64_t result = run(tid, signal, call);

    sigprocmask(SIG_SETMASK, &former, NULL);
    return result;
}
