#include "tracer/core/detach.h"

#include "tracer/core/call.h"
#include "tracer/core/restart.h"
#include "tracer/core/serve.h"
#include "tracer/core/timeout.h"

#define SETTLING_TIME (500 * MILLISECOND)
#define LONGEST_WITHDRAWAL (10 * SECOND)
#define RECHECK_TIME (25 * MILLISECOND)

static enum detach_phase phase_after_withdrawal(const struct trace *trace)
{
    if (trace->filtered || trace->detach.goal == GOAL_STAY)
        return DETACH_SERVING;
    if (trace->detach.goal == GOAL_RELEASE)
        return DETACH_RELEASING;
    return trace->spares_calls ? DETACH_READY : DETACH_HOLDING;
}

void detach_request(struct trace *trace, enum detach_goal goal)
{
    trace->detach.goal = MAX(trace->detach.goal, goal);
    if (trace_is_withdrawn(trace))
        trace->detach.phase = phase_after_withdrawal(trace);
}

void detach_advance(struct trace *trace)
{
    struct detachment *detach = &trace->detach;

    if (detach->phase == DETACH_NOT_BEGUN &&
        (detach->goal != GOAL_STAY || trace->stage == STAGE_SILENT)) {
        detach->phase = DETACH_WITHDRAWING;
        detach->began = clock_now();
        FEATURES_CALL(trace, withdraw);
    }
    if (detach->phase != DETACH_WITHDRAWING)
        return;
    uint64_t now = clock_now();
    bool done = true;

    FOR_EACH_FEATURE (feature, trace, is_withdrawn)
        done &= feature->calls->is_withdrawn(feature->state, now >= detach->began + SETTLING_TIME);
    if (done || now >= detach->began + LONGEST_WITHDRAWAL)
        detach->phase = phase_after_withdrawal(trace);
    else
        trace_check_by(trace, now + RECHECK_TIME);
}

/* Whether some tracee has a ptrace-stop to come that must be served before the tracing thread
 * exits. */
static bool is_unsettled(const struct trace *trace)
{
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (tracee->awaits_first_stop || tracee->awaits_last_stop ||
            (tracee->call.state == IN_INTERRUPTED_CALL && !tracee->job_stopped))
            return true;
        /* The SIGCHLD for this exit could interrupt a traced parent's wait just as we detach. */
        if (trace_is_in(trace, DETACH_HOLDING) && tracee->call.state == IN_CALL &&
            call_is(&tracee->call, CALL_exit_group))
            return true;
    }
    return false;
}

/* Whether a thread in a wait that the kernel fails with EINTR is running or stopped: it has been
 * woken, and we may have to restart its call. */
static bool has_woken_wait(const struct trace *trace)
{
    struct procfs_status status;

    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (tracee->call.state == IN_CALL && timeout_is_fragile(tracee) &&
            procfs_status(tracee->tid, &status) && (status.state == 'R' || status.state == 't'))
            return true;
    }
    return false;
}

/* Whether the present phase needs another stop, and until when to wait for it. */
static bool awaits_stop(const struct trace *trace, uint64_t settling_ends, uint64_t *until)
{
    *until = trace_deadline(trace);
    if (trace_is_in(trace, DETACH_WITHDRAWING))
        return true;
    if (trace_is_in(trace, DETACH_SERVING))
        return trace->tracees.by_tid;
    uint64_t now = clock_now();
    bool is_sure = is_unsettled(trace);

    *until = is_sure ? settling_ends : now + MILLISECOND;
    return now < settling_ends &&
           (is_sure || (trace_is_in(trace, DETACH_HOLDING) && has_woken_wait(trace)));
}

static void serve_next(struct trace *trace, struct waiter *waiter, uint64_t until)
{
    /* We are detaching already. Discard our own signals, which would make each wait return at
     * once. */
    signals_take();
    struct stops stops = waiter_collect(waiter, tracees_roster(&trace->tracees), until);

    serve_catch_up(trace, stops, NEVER);
    serve_batch(trace, stops);
    if (trace->detach.phase < DETACH_HOLDING && trace->now >= trace->next_check)
        serve_checks(trace);
}

/* Serves stops until the present phase is over, or needs no more. */
static void serve_phase(struct trace *trace, struct waiter *waiter)
{
    enum detach_phase phase = trace->detach.phase;
    uint64_t settling_ends = clock_now() + SETTLING_TIME;
    uint64_t until = 0;

    do {
        serve_next(trace, waiter, until);
        detach_advance(trace);
    } while (trace_is_in(trace, phase) && awaits_stop(trace, settling_ends, &until));
    /* If we were kept off the CPU for all that time, stops have piled up. */
    if (phase >= DETACH_HOLDING && clock_now() >= settling_ends)
        serve_next(trace, waiter, 0);
}

/* When the tracing thread exits, the kernel wakes each tracee that is in a ptrace-stop as a signal
 * would, and at a syscall-enter-stop that interrupts the call. So each tracee that could reach an
 * entry is stopped once more, between calls, and held there. If it ran on without syscall-stops, a
 * signal that it ignores could still fail its call with EINTR. A tracee that we have woken must get
 * as far as its call's restart. */
static void ask_for_last_stops(struct trace *trace)
{
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        tracee->awaits_last_stop = tracee->stops_at_calls && tracee->call.state == OUTSIDE_CALL;
        if (tracee->awaits_last_stop)
            tracee_interrupt(tracee);
    }
}

void detach_settle(struct trace *trace, struct waiter *waiter)
{
    detach_request(trace, GOAL_LEAVE);
    FOR_EACH_TRACEE (tracee, &trace->tracees)
        FEATURES_CALL(trace, check_task, tracee);
    detach_advance(trace);
    if (trace_is_in(trace, DETACH_WITHDRAWING))
        serve_phase(trace, waiter);
    if (!trace->tracees.by_tid || trace_is_in(trace, DETACH_SERVING))
        return;
    serve_next(trace, waiter, 0);
    ask_for_last_stops(trace);
    serve_phase(trace, waiter);
}

void detach_finish(struct trace *trace, bool stays)
{
    struct waiter waiter = {0};

    while (stays && trace->tracees.by_tid)
        serve_phase(trace, &waiter);
    if (trace_is_in(trace, DETACH_HOLDING))
        serve_phase(trace, &waiter);
    waiter_free(&waiter);
}
