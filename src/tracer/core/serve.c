#include "tracer/core/serve.h"

#include "event/event.h"
#include "tracer/core/attach.h"
#include "tracer/core/call.h"
#include "tracer/core/code.h"
#include "tracer/core/detach.h"
#include "tracer/core/emit.h"
#include "tracer/core/first_process.h"
#include "tracer/core/gate.h"
#include "tracer/core/job.h"
#include "tracer/core/remainder.h"
#include "tracer/core/restart.h"
#include "tracer/core/stop_on.h"
#include "tracer/core/sync_step.h"
#include "tracer/core/task_lifecycle.h"
#include "tracer/core/timeout.h"
#include "tracer/core/usage.h"

#define ORPHAN_TIME (200 * MILLISECOND)

static bool is_intercepted(const struct trace *trace, struct tracee *tracee)
{
    FOR_EACH_FEATURE (feature, trace, intercept)
        if (feature->calls->intercept(feature->state, tracee))
            return true;
    return false;
}

static void serve_entry(struct trace *trace, struct tracee *tracee, const struct event_call *entry,
                        bool by_filter)
{
    struct pending_call *call = &tracee->call;

    if (restart_resume(trace, tracee, entry)) {
        /* CLONE_UNTRACED was put back at the interrupted exit, so it must be taken out again. */
        if (call->row->classes & CLASS_PROCESS)
            gate_enter(trace, tracee);
        return;
    }
    call_begin(trace, tracee, entry);
    if (!host_runs(ABI_I386) && entry->number > 0 && entry->number & FOREIGN_CALL_BIT)
        emit_gap(trace, GAP_FOREIGN_PROGRAM);
    if (trace->stage == STAGE_STARTING && call_is(call, CALL_execve))
        trace->origin = call->entered;
    /* Detaching or PTRACE_INTERRUPT wakes the thread as a signal does, which would interrupt this
     * call. */
    if ((trace_is_in(trace, DETACH_RELEASING) || trace_is_in(trace, DETACH_HOLDING) ||
         tracee->awaits_last_stop) &&
        sync_step_back_before_call(tracee)) {
        /* Any ptrace-stop consumes a pending PTRACE_INTERRUPT, which a feature may be awaiting. */
        if (!trace_is_withdrawn(trace))
            tracee_interrupt(tracee);
        return;
    }
    if (stop_on_at_call(trace, tracee) || is_intercepted(trace, tracee)) {
        call->state = IN_CALL;
        return;
    }
    bool needs_exit = gate_enter(trace, tracee);

    if (call->row && call->row->traits & NEVER_RETURNS) {
        /* A leader's end is reported only with that of its last thread. */
        emit_call(trace, tracee, EVENT_CALL, call->entered);
        call->reported = call->selected = false;
    }
    call->state = !by_filter || needs_exit || call->reported ? IN_CALL : IN_UNWATCHED_CALL;
}

/* When a seccomp filter answers with SIGSYS, the result's register holds its value from the entry,
 * which is no result. */
static bool was_trapped(const struct tracee *tracee)
{
    const struct event_call *call = &tracee->call.event;

    return call->result == (HOST_RESULT_IN_ARGUMENT ? (int64_t)call->args[0] : call->number) &&
           ptrace_call_was_trapped(tracee->tid);
}

static void serve_result(struct trace *trace, struct tracee *tracee, uint64_t time)
{
    struct pending_call *call = &tracee->call;

    call_restore_argument(tracee->tid, call->event.abi, &call->changed);
    gate_leave(trace, tracee);
    if (was_trapped(tracee)) {
        call_abandon(trace, tracee, false);
        return;
    }
    if (restart_hold(trace, tracee)) {
        call->left = time;
        return;
    }
    call_finish(trace, tracee, time);
    /* With HOST_FORGETS_CALL, a later signal-delivery-stop could not tell this EINTR, perhaps
     * restored by sigreturn, from an EINTR that tracing caused. */
    tracee->keeps_eintr |= HOST_FORGETS_CALL && call->event.result == -EINTR;
}

static void serve_exit(struct trace *trace, struct tracee *tracee, int64_t result, uint64_t time)
{
    if (tracee->call.state != IN_CALL)
        return;
    tracee->call.event.result = result;
    if (!remainder_is_owed(tracee, &tracee->call.event) || !remainder_begin(trace, tracee))
        serve_result(trace, tracee, time);
}

/* Returns the verdict that is left once VERDICT_RETURNED has been acted on. */
static enum verdict heed(struct trace *trace, struct tracee *tracee, enum verdict verdict)
{
    if (verdict != VERDICT_RETURNED)
        return verdict;
    call_take_over(tracee);
    serve_exit(trace, tracee, tracee->call.event.result, tracee->call.left ?: trace->now);
    return VERDICT_PASS;
}

static enum verdict offer_stop(struct trace *trace, struct tracee *tracee, struct stop *stop)
{
    FOR_EACH_FEATURE (feature, trace, at_stop) {
        enum verdict verdict =
            heed(trace, tracee, feature->calls->at_stop(feature->state, tracee, stop));

        if (verdict != VERDICT_PASS)
            return verdict;
    }
    return VERDICT_PASS;
}

static enum verdict offer_entry(struct trace *trace, struct tracee *tracee, struct event_call *seen)
{
    FOR_EACH_FEATURE (feature, trace, before_entry) {
        enum verdict verdict =
            heed(trace, tracee, feature->calls->before_entry(feature->state, tracee, seen));

        if (verdict != VERDICT_PASS)
            return verdict;
    }
    return VERDICT_PASS;
}

static enum verdict serve_call(struct trace *trace, struct tracee *tracee, bool by_filter)
{
    struct event_call seen;
    struct stop_call stop;

    if (!call_reader_read(&tracee->reader, tracee->tid, by_filter, &seen, &stop))
        return VERDICT_PASS;
    if (stop.is_exit) {
        serve_exit(trace, tracee, seen.result, trace->now);
        return VERDICT_PASS;
    }
    enum verdict verdict = offer_entry(trace, tracee, &seen);

    if (verdict != VERDICT_PASS)
        return verdict;
    if (tracee->call.state == IN_RECORDED_CALL)
        call_abandon(trace, tracee, false);
    /* Under PTRACE_SYSCALL, the seccomp stop follows a syscall-enter-stop for the same call. */
    if (!by_filter || tracee->call.state != IN_CALL)
        serve_entry(trace, tracee, &seen, by_filter);
    /* The kernel will skip a negative number, and leave whatever the result's register holds. The
     * number is the program's, and not the one that we have put there to skip a call. */
    bool lacks_result = HOST_RESULT_IN_ARGUMENT && tracee->call.event.number < 0;

    /* Untraced, SECCOMP_RET_TRACE from the program's own filter gives ENOSYS. */
    if (by_filter && (stop.filter_data != FILTER_MARK || lacks_result))
        call_skip(tracee, -ENOSYS);
    return VERDICT_PASS;
}

static void serve_signal(struct trace *trace, struct tracee *tracee, int signal)
{
    restart_adopt(trace, tracee);
    restart_after_signal(trace, tracee);
    tracee->held_signal =
        (struct event_signal){.number = signal, .instruction = ptrace_instruction(tracee->tid)};
    ptrace_read_signal(tracee->tid, tracee->held_signal.info);
    tracee->held_signal_stack = code_stack_at_signal(trace, tracee);
    /* The interrupt's ptrace-stop comes once the kernel has ignored the signal or has set up its
     * handler. */
    if (tracee->call.state == IN_INTERRUPTED_CALL)
        tracee_interrupt(tracee);
    else
        emit_held_signal(trace, tracee);
    if (trace->job)
        job_note_signal(trace, tracee, signal);
}

static void serve_job_stop(struct trace *trace, struct tracee *tracee, int signal)
{
    restart_after_signal(trace, tracee);
    restart_at_job_stop(trace, tracee);
    if (!tracee->job_stopped)
        emit_stop(trace, tracee, signal);
    tracee->job_stopped = true;
    if (trace->job)
        job_note_stop(trace, tracee, signal);
}

static void serve_trap(struct trace *trace, struct tracee *tracee)
{
    call_restore_argument(tracee->tid, tracee->inherited_abi, &tracee->inherited_change);
    if (tracee->job_stopped && trace->job)
        job_note_stop(trace, tracee, 0);
    tracee->job_stopped = false;
    restart_adopt(trace, tracee);
    restart_after_signal(trace, tracee);
}

/* Turns the stop into one that only needs resuming, with no signal. */
static void mark_served(struct stop *stop)
{
    stop->kind = STOP_SIGNAL;
    stop->status = 0;
}

static int signal_of(const struct stop *stop)
{
    return stop->kind == STOP_SIGNAL ? stop->status : 0;
}

/* Whether every feature lets the task be detached. A remote call leaves it at a call's exit, with
 * the stop's signal queued again. */
static bool features_let_go(struct trace *trace, struct tracee *tracee, struct stop *stop)
{
    bool was_at_exit = tracee->reader.at_exit;
    bool may_go = true;

    FOR_EACH_FEATURE (feature, trace, let_go) {
        may_go &= feature->calls->let_go(feature->state, tracee, signal_of(stop));
        if (tracee->reader.at_exit && !was_at_exit)
            mark_served(stop);
    }
    return may_go;
}

static bool is_to_be_released(struct trace *trace, struct tracee *tracee, struct stop *stop)
{
    if (trace->detach.goal == GOAL_RELEASE || tracee->to_release)
        detach_advance(trace);
    if (tracee->to_release)
        return features_let_go(trace, tracee, stop) || trace->halted == tracee->process->pid;
    return trace_is_in(trace, DETACH_RELEASING) && tracee->call.state == OUTSIDE_CALL &&
           !tracee->delayed_until;
}

/* While detaching: returns whether the tracee stays in this ptrace-stop. Between calls, a stop that
 * cannot be held is followed by a PTRACE_INTERRUPT. */
static bool hold(struct tracee *tracee, const struct stop *stop)
{
    if (tracee->call.state != OUTSIDE_CALL)
        return false;
    tracee->awaits_last_stop = stop->kind != STOP_CALL && stop->kind != STOP_TRAP;
    if (tracee->awaits_last_stop)
        tracee_interrupt(tracee);
    else
        ptrace_acknowledge(tracee->tid);
    return !tracee->awaits_last_stop;
}

static void resume_or_release(struct trace *trace, struct tracee *tracee, struct stop *stop)
{
    tracee->awaits_first_stop = false;
    tracee->awaits_last_stop &= tracee->call.state == IN_CALL;
    if (first_process_is_spared(tracee, signal_of(stop)))
        mark_served(stop);
    if (signal_of(stop) && stop_on_at_signal(trace, tracee, stop->status))
        stop->status = SIGSTOP;
    tracee->stops_at_calls = false;
    usage_sample(trace, tracee, true);
    if (signal_of(stop) && first_process_let_die(trace, tracee, stop->status))
        return;
    if (is_to_be_released(trace, tracee, stop))
        task_release(trace, tracee, signal_of(stop));
    else if (stop->kind == STOP_GROUP)
        ptrace_listen(tracee->tid);
    else if (!tracee->delayed_until && !(trace_is_in(trace, DETACH_HOLDING) && hold(tracee, stop)))
        gate_resume(trace, tracee, signal_of(stop));
}

/* Returns a new task that had been parked. */
static struct tracee *serve_tracee(struct trace *trace, struct tracee *tracee, struct stop stop)
{
    struct tracee *parked = NULL;

    call_reader_note(&tracee->reader, stop.kind);
    trace->cpu.stops++;
    tracee->process->cpu.stops++;
    tracee->is_stopped = true;
    tracee->is_interrupted = false;
    tracee->stop_signal = signal_of(&stop);
    bool had_remainder = tracee->remainder != NULL;

    if (remainder_drops_signal(tracee, &stop))
        mark_served(&stop);
    if (had_remainder && remainder_advance(trace, tracee, &stop) == REMAINDER_DONE)
        serve_result(trace, tracee, trace->now);
    enum verdict verdict = offer_stop(trace, tracee, &stop);

    if (verdict == VERDICT_RESUME)
        mark_served(&stop);
    /* A birth is served before the parent is released, since the child has inherited the hooks
     * that the parent still has. */
    if (tracee->process->hidden && !trace->filtered && stop.kind != STOP_BIRTH &&
        !tracee->remainder && features_let_go(trace, tracee, &stop)) {
        task_release(trace, tracee, signal_of(&stop));
        return NULL;
    }
    if (stop.kind == STOP_CALL || stop.kind == STOP_FILTER)
        verdict =
            had_remainder ? VERDICT_PASS : serve_call(trace, tracee, stop.kind == STOP_FILTER);
    else if (signal_of(&stop))
        serve_signal(trace, tracee, stop.status);
    else if (stop.kind == STOP_GROUP)
        serve_job_stop(trace, tracee, stop.status);
    else if (stop.kind == STOP_TRAP)
        serve_trap(trace, tracee);
    else if (stop.kind == STOP_BIRTH)
        parked = task_birth(trace, tracee);
    if (verdict == VERDICT_RESUME)
        mark_served(&stop);
    /* A PTRACE_INTERRUPT from before a syscall-enter-stop may still cut that call short. */
    tracee->maybe_cut_short =
        tracee->is_interrupted || (tracee->maybe_cut_short && tracee->reader.inside);
    resume_or_release(trace, tracee, &stop);
    return parked;
}

static void serve_end(struct trace *trace, struct tracee *tracee, const struct stop *stop)
{
    if (tracee)
        task_end(trace, tracee, stop->status);
    if (trace->untraced)
        trace->untraced->note_command_end(trace->untraced->state, stop->tid, stop->status);
    if (!trace->job || !job_defers_reaping(trace, stop->tid))
        ptrace_reap(stop->tid);
    if (trace->job)
        job_note_end(trace, stop->tid, stop->status);
}

/* A new task's first ptrace-stop may come before its parent's STOP_BIRTH, which alone tells what
 * the two share. The task stays stopped until then, or for ORPHAN_TIME if the parent was killed. */
static void park(struct trace *trace, struct tracee *tracee, const struct stop *stop)
{
    if (!tracee) {
        tracee = tracees_add(&trace->tracees, stop->tid);
        trace->parked_tracees++;
    }
    tracee->parked_stop = *stop;
    if (stop->kind == STOP_SIGNAL)
        ptrace_acknowledge(stop->tid);
    trace_check_by(trace, stop->time + ORPHAN_TIME);
}

static void serve_stop(struct trace *trace, const struct stop *stop)
{
    bool starting = trace->stage == STAGE_STARTING;

    trace->now = stop->time;
    if (stop->kind == STOP_EXEC && starting)
        job_note_started(trace);
    struct tracee *tracee = stop->kind == STOP_EXEC ? task_exec(trace, stop->tid)
                                                    : tracees_find(&trace->tracees, stop->tid);

    if (tracee && tracee->may_be_cloning)
        attach_note_stop(trace, tracee, stop->kind == STOP_ENDED);
    if (stop->kind == STOP_ENDED) {
        serve_end(trace, tracee, stop);
    } else if (!tracee || !tracee->process) {
        if (!trace->job || !job_takes_untraced_stop(trace, stop))
            park(trace, tracee, stop);
    } else {
        if (stop->kind == STOP_EXEC && !starting && trace->options->releases_at_exec)
            tracee->to_release = true;
        struct tracee *child = serve_tracee(trace, tracee, *stop);

        if (child)
            serve_tracee(trace, child, child->parked_stop);
    }
}

void serve_catch_up(struct trace *trace, struct stops stops, uint64_t boundary)
{
    trace->now = stops.count ? stops.items[stops.count - 1].time : clock_now();
    FEATURES_CALL(trace, catch_up, trace->now, MIN(trace->now, boundary - 1));
}

void serve_batch(struct trace *trace, struct stops stops)
{
    for (size_t i = 0; i < stops.count; i++)
        serve_stop(trace, &stops.items[i]);
}

void serve_checks(struct trace *trace)
{
    struct tracee *tracee;
    struct tracee *next;

    trace->next_check = NEVER;
    attach_check(trace);
    HASH_ITER (hh, trace->tracees.by_tid, tracee, next) {
        if (tracee->process) {
            call_check_blocked(trace, tracee);
            timeout_check(trace, tracee);
            FEATURES_CALL(trace, check_task, tracee);
        } else if (trace->now < tracee->parked_stop.time + ORPHAN_TIME) {
            trace_check_by(trace, tracee->parked_stop.time + ORPHAN_TIME);
        } else {
            task_adopt_orphan(trace, tracee);
            serve_tracee(trace, tracee, tracee->parked_stop);
        }
    }
}
