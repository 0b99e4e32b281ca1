#include "tracer/core/nested_tracer.h"

#include <sched.h>
#include <sys/ptrace.h>

/* LeakSanitizer stops the program's threads from such a child, which we may never see. Its own
 * variable is read under AddressSanitizer too, and replaces no ASAN_OPTIONS of the user's. */
void nested_tracer_note_clone(struct trace *trace, const struct tracee *tracee, uint64_t flags)
{
    if (flags == (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_UNTRACED) &&
        trace_first_notice(trace, NOTICE_NESTED_TRACER))
        notice("process %d (%s) seems to run LeakSanitizer, which fails under any tracer; %s "
               "LSAN_OPTIONS=detect_leaks=0",
               tracee->process->pid, tracee->name,
               tracee->process->attached ? "start it with" : "add -E");
}

/* --no-follow spares only a process that was born under the trace. */
static bool is_followed_child(const struct trace *trace, const struct traced_process *process)
{
    for (size_t i = 0; i < trace->options->pid_count; i++)
        if (trace->options->pids[i] == process->pid)
            return false;
    return trace->options->follow && process->serial > 1;
}

void nested_tracer_note_refusal(struct trace *trace, const struct tracee *tracee)
{
    const uint64_t *args = tracee->call.event.args;
    const struct tracee *wanted =
        args[0] == PTRACE_TRACEME ? tracee : tracees_find(&trace->tracees, (pid_t)args[1]);

    if (wanted && wanted->process && trace_first_notice(trace, NOTICE_NESTED_TRACER))
        notice("ptrace failed in process %d (%s): a process can have only one tracer%s",
               tracee->process->pid, tracee->name,
               is_followed_child(trace, wanted->process) ? "; try --no-follow" : "");
}
