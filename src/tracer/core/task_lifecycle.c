#include "tracer/core/task_lifecycle.h"

#include "arch/registers.h"
#include "event/event.h"
#include "os/proc/files.h"
#include "tracer/core/call.h"
#include "tracer/core/code.h"
#include "tracer/core/cpu_time.h"
#include "tracer/core/emit.h"
#include "tracer/core/gate.h"
#include "tracer/core/job.h"
#include "tracer/core/tracee_reader.h"
#include "tracer/core/usage.h"

#include <sched.h>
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
            /* An orphan whose parent is unknown may be of either family. */
            .attached = relative ? relative->process->attached
                                 : trace->options->pid_count && (!trace->job || trace->serials > 1),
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

static struct tracee *find_in_process(const struct trace *trace, pid_t pid)
{
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (tracee->process && tracee->process->pid == pid)
            return tracee;
    }
    return NULL;
}

static void enter_space(struct trace *trace, struct tracee *tracee, struct address_space *space,
                        struct tracee *parent)
{
    tracee_join_space(tracee, space);
    FEATURES_CALL(trace, at_birth, parent, tracee);
}

static void leave_space(struct trace *trace, struct tracee *tracee)
{
    struct address_space *space = tracee->space;

    if (!space)
        return;
    FEATURES_CALL(trace, forget_task, tracee);
    free(tracee->remainder);
    tracee->remainder = NULL;
    tracee_leave_space(tracee);
    if (space->users)
        return;
    FEATURES_CALL(trace, forget_space, space);
    vector_free(&space->walked);
    free(space);
}

/* For a process whose birth we did not see. If its parent is traced, only the parent is compared,
 * which keeps attaching to a large family linear. */
static struct address_space *find_shared_space(const struct trace *trace, pid_t tid)
{
    struct procfs_status status = {0};

    procfs_status(tid, &status);
    const struct tracee *parent = find_in_process(trace, status.parent);

    FOR_EACH_TRACEE (other, &trace->tracees) {
        if (other->space && (parent ? other == parent : other == other->space->first) &&
            procfs_share_memory(other->tid, tid, false))
            return other->space;
    }
    return NULL;
}

static struct address_space *find_space(const struct trace *trace, const struct tracee *tracee,
                                        const struct tracee *relative)
{
    return relative && relative->process == tracee->process ? relative->space
                                                            : find_shared_space(trace, tracee->tid);
}

void task_admit(struct trace *trace, struct tracee *tracee, pid_t pid, struct tracee *relative)
{
    admit(trace, tracee, pid, relative, false);
    enter_space(trace, tracee, find_space(trace, tracee, relative), NULL);
}

/* At STOP_BIRTH. This serves where kcmp does not: most containers' filters refuse it. */
static bool asked_to_share_memory(const struct tracee *parent)
{
    struct event_call call = {.abi = ABI_NATIVE};
    struct registers registers;

    if (!registers_get(parent->tid, &registers) || !registers_read_call(&registers, &call))
        return false;
    const struct call_row *row = call_of_event(&call);
    uint64_t flags = row && row->id == CALL_clone ? call.args[0] : 0;

    if (row && row->id == CALL_clone3)
        reader_copy(parent, call.args[0], &flags, sizeof flags);
    return flags & CLONE_VM || (row && row->id == CALL_vfork);
}

static bool shares_memory(const struct tracee *parent, const struct tracee *child)
{
    return parent->process == child->process ||
           procfs_share_memory(parent->tid, child->tid, asked_to_share_memory(parent));
}

static bool hides_children(const struct trace *trace, const struct tracee *parent)
{
    return !trace->options->follow || (parent && parent->process->hidden);
}

/* If hidepid hides the child, only tgkill with signal 0 tells whether it is a thread. */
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

struct tracee *task_birth(struct trace *trace, struct tracee *parent)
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
    enter_space(trace, child, shares_memory(parent, child) ? parent->space : NULL, parent);
    emit_task(trace, child, parent, status.parent);
    return parked;
}

void task_adopt_orphan(struct trace *trace, struct tracee *tracee)
{
    struct procfs_status status = {.pid = tracee->tid};

    procfs_status(tracee->tid, &status);
    struct tracee *relative =
        find_in_process(trace, status.pid == tracee->tid ? status.parent : status.pid);

    admit(trace, tracee, status.pid, relative, hides_children(trace, relative));
    enter_space(trace, tracee, find_space(trace, tracee, relative), relative);
    emit_task(trace, tracee, relative, status.parent);
}

void task_forget(struct trace *trace, struct tracee *tracee)
{
    if (tracee->process && tracee->process->tracees == 1)
        code_forget(trace, tracee->process->pid);
    trace->visible_tracees -= tracee_is_visible(tracee);
    trace->parked_tracees -= !tracee->process;
    leave_space(trace, tracee);
    tracees_remove(&trace->tracees, tracee);
}

struct tracee *task_exec(struct trace *trace, pid_t pid)
{
    struct tracee *leader = tracees_find(&trace->tracees, pid);
    struct tracee *tracee = tracees_find(&trace->tracees, ptrace_related_task(pid));

    if (!tracee || !tracee->process)
        return leader;
    /* When another thread execs, the kernel gives it the leader's id, and reports no exit for the
     * leader. */
    if (tracee != leader) {
        if (leader) {
            leave_space(trace, leader);
            call_abandon(trace, leader, false);
            emit_exit(trace, leader, tracee->tid, EXIT_SUPERSEDED);
            task_forget(trace, leader);
        }
        tracees_renumber(&trace->tracees, tracee, pid);
    }
    leave_space(trace, tracee);
    call_take_over(tracee);
    code_forget(trace, pid);
    tracee->stack_end = 0;
    /* Which descriptors were close-on-exec is not known. */
    descriptors_release(tracee->descriptors);
    tracee->descriptors = descriptors_create();
    enter_space(trace, tracee, NULL, NULL);
    emit_exec(trace, tracee);
    if (!(trace->notices & NOTICE_LOST_PRIVILEGE) && files_program_lost_privilege(pid) &&
        trace_first_notice(trace, NOTICE_LOST_PRIVILEGE))
        notice("%s is setuid, setgid or has capabilities, and runs without that privilege: the "
               "kernel gives none to a program that an ordinary user traces",
               tracee->name);
    return tracee;
}

void task_end(struct trace *trace, struct tracee *tracee, int status)
{
    leave_space(trace, tracee);
    if (tracee->process) {
        call_abandon(trace, tracee, false);
        usage_sample(trace, tracee, false);
        emit_name_if_changed(trace, tracee);
        if (tracee->process->tracees == 1)
            cpu_time_report(trace, tracee);
        emit_exit(trace, tracee, status, 0);
    }
    task_forget(trace, tracee);
}

void task_release(struct trace *trace, struct tracee *tracee, int signal)
{
    leave_space(trace, tracee);
    call_abandon(trace, tracee, true);
    cpu_time_report(trace, tracee);
    emit_exit(trace, tracee, 0, EXIT_RELEASED);
    ptrace_detach(tracee->tid, signal);
    if (trace->job)
        job_note_release(trace, tracee->tid);
    task_forget(trace, tracee);
}

void task_sample(struct trace *trace)
{
    trace->samples++;
    FEATURES_CALL(trace, report_totals);
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (!tracee->process)
            continue;
        /* One thread can name another through /proc, which is no call that we watch for. */
        emit_name_if_changed(trace, tracee);
        usage_sample(trace, tracee, false);
        if (tracee->process->last_sample != trace->samples)
            cpu_time_report(trace, tracee);
        tracee->process->last_sample = trace->samples;
    }
}

void task_report_release(struct trace *trace)
{
    task_sample(trace);
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (!tracee->process)
            continue;
        /* A tracer that stays for the seccomp filter must still serve this call's exit, so keep its
         * state. */
        enum call_state state = tracee->call.state;

        call_abandon(trace, tracee, true);
        tracee->call.state = state;
        emit_exit(trace, tracee, 0, EXIT_RELEASED);
    }
    if (trace->untraced)
        trace->untraced->release(trace->untraced->state);
}
