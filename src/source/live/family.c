#include "source/live/family.h"

#include "os/files.h"
#include "source/breakpoints/breakpoints.h"
#include "source/fast/fast.h"
#include "source/live/call.h"
#include "source/live/code.h"
#include "source/live/emit.h"
#include "source/live/gate.h"
#include "source/live/job.h"
#include "source/live/usage.h"
#include "source/meter/hooks.h"

#include <sys/syscall.h>
#include <unistd.h>

static void admit(struct trace *trace, struct tracee *tracee, pid_t pid, struct tracee *relative,
                  bool hidden)
{
    bool is_thread = relative && relative->process->pid == pid;

    trace->parked_tracees -= tracee->parked_stop.tid != 0;
    tracee->serial = ++trace->serials;
    if (is_thread) {
        tracee->process = relative->process;
    } else {
        tracee->process = memory_zeroed(1, sizeof *tracee->process);
        *tracee->process = (struct traced_process){
            .serial = tracee->serial,
            .pid = pid,
            .hidden = hidden,
            .timed_sockets = relative && relative->process->timed_sockets,
            .pages_itself = relative && relative->process->pages_itself,
            .own_filter = relative && relative->process->own_filter,
        };
    }
    tracee->process->tracees++;
    trace->visible_tracees += !tracee->process->hidden;
    if (!relative)
        tracee->descriptors = descriptors_create();
    else if (procfs_share_descriptors(relative->tid, tracee->tid, is_thread))
        tracee->descriptors = descriptors_share(relative->descriptors);
    else
        tracee->descriptors = descriptors_fork(relative->descriptors);
}

void family_admit(struct trace *trace, struct tracee *tracee, pid_t pid, struct tracee *relative)
{
    admit(trace, tracee, pid, relative, false);
}

static bool hides_children(const struct trace *trace, const struct tracee *parent)
{
    return !trace->options->follow || (parent && parent->process->hidden);
}

/* If hidepid hides it, only a null signal tells whether it is a thread. */
static bool identify_child(const struct tracee *parent, pid_t tid, struct procfs_status *status)
{
    pid_t maker = parent->process->pid;

    if (procfs_status(tid, status))
        return status->tracer == getpid();
    bool is_thread = syscall(SYS_tgkill, maker, tid, 0) == 0;

    *status =
        (struct procfs_status){.pid = is_thread ? maker : tid, .parent = is_thread ? 0 : maker};
    return procfs_hides(tid);
}

struct tracee *family_birth(struct trace *trace, struct tracee *parent)
{
    pid_t tid = ptrace_related_task(parent->tid);
    struct tracee *child = tracees_find(&trace->tracees, tid);
    struct tracee *parked = child;
    struct procfs_status status;

    /* The child may have been taken for an orphan, or have been killed and reaped by now. */
    if ((child && child->process) || !identify_child(parent, tid, &status))
        return NULL;
    if (!child)
        child = tracees_add(&trace->tracees, tid);
    bool untraced = gate_pass_to_child(parent, child);

    admit(trace, child, status.pid, parent, untraced || hides_children(trace, parent));
    if (trace->fast)
        fast_birth(trace, parent, child);
    if (trace->breakpoints)
        breakpoints_birth(trace, parent, child);
    emit_task(trace, child, parent, status.parent);
    return parked;
}

static struct tracee *find_in_process(const struct trace *trace, pid_t pid)
{
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (tracee->process && tracee->process->pid == pid)
            return tracee;
    }
    return NULL;
}

void family_adopt_orphan(struct trace *trace, struct tracee *tracee)
{
    struct procfs_status status = {.pid = tracee->tid};

    procfs_status(tracee->tid, &status);
    struct tracee *relative =
        find_in_process(trace, status.pid == tracee->tid ? status.parent : status.pid);

    admit(trace, tracee, status.pid, relative, hides_children(trace, relative));
    if (trace->fast)
        fast_birth(trace, NULL, tracee);
    if (trace->breakpoints)
        breakpoints_birth(trace, relative, tracee);
    emit_task(trace, tracee, relative, status.parent);
}

void family_forget(struct trace *trace, struct tracee *tracee)
{
    if (tracee->process && tracee->process->tracees == 1)
        code_forget(trace, tracee->process->pid);
    trace->visible_tracees -= tracee_is_visible(tracee);
    trace->parked_tracees -= !tracee->process;
    breakpoints_forget(tracee);
    tracees_remove(&trace->tracees, tracee);
}

struct tracee *family_exec(struct trace *trace, pid_t pid)
{
    struct tracee *leader = tracees_find(&trace->tracees, pid);
    struct tracee *tracee = tracees_find(&trace->tracees, ptrace_related_task(pid));

    if (!tracee || !tracee->process)
        return leader;
    if (tracee != leader) {
        if (leader) {
            fast_forget(trace, leader);
            call_abandon(trace, leader, false);
            emit_exit(trace, leader, tracee->tid, EXIT_SUPERSEDED);
            family_forget(trace, leader);
        }
        tracees_renumber(&trace->tracees, tracee, pid);
    }
    fast_forget(trace, tracee);
    code_forget(trace, pid);
    /* Which descriptors were close-on-exec is not known. */
    descriptors_release(tracee->descriptors);
    tracee->descriptors = descriptors_create();
    emit_exec(trace, tracee);
    if (!(trace->notices & NOTICE_LOST_PRIVILEGE) && files_program_lost_privilege(pid) &&
        trace_first_notice(trace, NOTICE_LOST_PRIVILEGE))
        notice("%s is setuid, setgid or has capabilities, and runs without that privilege: the "
               "kernel gives none to a program that an ordinary user traces",
               tracee->name);
    return tracee;
}

void family_end(struct trace *trace, struct tracee *tracee, int status)
{
    fast_forget(trace, tracee);
    if (tracee->process) {
        call_abandon(trace, tracee, false);
        usage_sample(trace, tracee, false);
        emit_name_if_changed(trace, tracee);
        if (tracee->process->tracees == 1)
            emit_cpu(trace, tracee);
        emit_exit(trace, tracee, status, 0);
    }
    family_forget(trace, tracee);
}

void family_release(struct trace *trace, struct tracee *tracee, int signal)
{
    if (trace->breakpoints && trace->leaving)
        breakpoints_lift(trace);
    call_abandon(trace, tracee, true);
    emit_cpu(trace, tracee);
    emit_exit(trace, tracee, 0, EXIT_RELEASED);
    ptrace_detach(tracee->tid, signal);
    if (trace->job)
        job_note_release(trace, tracee->tid);
    family_forget(trace, tracee);
}

void family_sample(struct trace *trace)
{
    trace->samples++;
    if (trace->meter)
        meter_report(trace);
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (!tracee->process)
            continue;
        /* One thread can name another through /proc, which is no call that we watch for. */
        emit_name_if_changed(trace, tracee);
        usage_sample(trace, tracee, false);
        if (tracee->process->last_sample != trace->samples)
            emit_cpu(trace, tracee);
        tracee->process->last_sample = trace->samples;
    }
}

void family_report_release(struct trace *trace)
{
    family_sample(trace);
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (!tracee->process)
            continue;
        /* A tracer that stays behind still has to see the call through. */
        enum call_state state = tracee->call.state;

        call_abandon(trace, tracee, true);
        tracee->call.state = state;
        emit_exit(trace, tracee, 0, EXIT_RELEASED);
    }
    if (trace->untraced)
        meter_release(trace);
}
