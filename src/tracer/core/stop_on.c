#include "tracer/core/stop_on.h"

#include "abi/names.h"
#include "tracer/core/call.h"
#include "tracer/core/detach.h"
#include "tracer/core/job.h"
#include "tracer/core/sync_step.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void send_stop(const struct tracee *tracee)
{
    syscall(SYS_tgkill, tracee->process->pid, tracee->tid, SIGSTOP);
}

static void note_halt(struct trace *trace, struct tracee *tracee, const char *when,
                      const char *what)
{
    trace->halted = tracee->process->pid;
    snprintf(trace->stop_on_place, sizeof trace->stop_on_place, "%s %s", when, what);
    detach_request(trace, GOAL_LEAVE);
    tracee->to_release = true;
}

bool stop_on_at_call(struct trace *trace, struct tracee *tracee)
{
    const struct selection *calls = trace->options->halting_calls;
    char room[CALL_NAME_SIZE];

    if (!calls || trace_is_leaving(trace) || !trace_reports_on(trace, tracee) ||
        !call_is_among(trace, tracee, calls))
        return false;
    bool puts_off = sync_step_back_before_call(tracee);

    send_stop(tracee);
    note_halt(trace, tracee, puts_off ? "before" : "after", call_name(&tracee->call.event, room));
    return true;
}

bool stop_on_at_function(struct trace *trace, struct tracee *tracee, const char *name)
{
    if (trace_is_leaving(trace) || !trace_reports_on(trace, tracee))
        return false;
    send_stop(tracee);
    note_halt(trace, tracee, "before", name);
    return true;
}

bool stop_on_at_signal(struct trace *trace, struct tracee *tracee, int signal)
{
    const struct number_set *signals = trace->options->halting_signals;
    uint64_t mask;

    if (!signals || !number_set_has(signals, signal) || trace_is_leaving(trace) ||
        !trace_reports_on(trace, tracee) || !ptrace_read_mask(tracee->tid, &mask))
        return false;
    if (signal != SIGSTOP) {
        /* The kernel puts a signal that has become blocked back in the queue, with its details. */
        ptrace_write_mask(tracee->tid, UINT64_MAX);
        send_stop(tracee);
        bool lives = sync_step_to_stop(tracee, signal, STOP_SIGNAL);

        ptrace_write_mask(tracee->tid, mask);
        if (!lives)
            return false;
    }
    note_halt(trace, tracee, "before", signal_name(signal));
    return true;
}

static bool is_halted(pid_t pid)
{
    struct id_list threads = procfs_threads(pid);
    struct procfs_status status;
    size_t stopped = 0;
    size_t others = 0;

    for (size_t i = 0; i < threads.count; i++) {
        if (!procfs_status(threads.ids[i], &status) || status.state == 'Z')
            continue;
        if (status.state == 'T' && !status.tracer)
            stopped++;
        else
            others++;
    }
    free(threads.ids);
    return stopped && !others;
}

void stop_on_announce(const struct trace *trace)
{
    uint64_t deadline = clock_now() + SYNC_STEP_PATIENCE;
    char name[EVENT_NAME_SIZE];
    pid_t pid = trace->halted;
    bool halted;

    while (!(halted = is_halted(pid)) && sync_step_pause(deadline))
        continue;
    procfs_name(pid, name);
    if (halted)
        notice("process %d (%s) is stopped %s; `gdb -p %d` examines it, `kill -CONT %d` resumes it",
               pid, name, trace->stop_on_place, pid, pid);
    else
        notice("process %d was told to stop %s, but has ended or has not stopped yet", pid,
               trace->stop_on_place);
}

void stop_on_stay_behind(struct trace *trace, int status)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    setpgid(0, 0);
    job_conclude(trace, status, true);
    while (wait(NULL) > 0 || errno == EINTR)
        continue;
    exit(EXIT_SUCCESS);
}
