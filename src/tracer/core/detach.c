#include "tracer/core/detach.h"

#include "tracer/core/attach.h"
#include "tracer/core/restart.h"
#include "tracer/core/serve.h"
#include "tracer/inject/inject.h"

#define SETTLING_TIME (500 * MILLISECOND)
#define LONGEST_WITHDRAWAL (10 * SECOND)
#define RECHECK_TIME (25 * MILLISECOND)

/* No signal can hurry us any more. */
static void serve_next(struct trace *trace, struct waiter *waiter, uint64_t deadline)
{
    signals_take();
    struct stops stops = waiter_collect(waiter, tracees_roster(&trace->tracees), deadline);

    serve_catch_up(trace, stops, NEVER);
    serve_batch(trace, stops);
}

void detach_withdraw(struct trace *trace)
{
    if (trace->is_withdrawn ||
        !(trace->leaving || trace->releasing || trace->stage == STAGE_SILENT))
        return;
    if (!trace->withdrawal_began) {
        trace->withdrawal_began = clock_now();
        FEATURES_CALL(trace, withdraw);
    }
    uint64_t now = clock_now();
    bool overdue = now >= trace->withdrawal_began + SETTLING_TIME;
    bool done = true;

    FOR_EACH_FEATURE (feature, trace, is_withdrawn)
        done &= feature->calls->is_withdrawn(feature->state, overdue);
    trace->is_withdrawn = done || now >= trace->withdrawal_began + LONGEST_WITHDRAWAL;
    if (!trace->is_withdrawn)
        trace_check_by(trace, now + RECHECK_TIME);
}

static void serve_until_settled(struct trace *trace, struct waiter *waiter)
{
    uint64_t deadline = clock_now() + SETTLING_TIME;

    for (uint64_t patience = 0; clock_now() < deadline;) {
        serve_next(trace, waiter, patience);
        if (attach_is_unsettled(trace))
            patience = deadline;
        else if (trace_is_holding(trace) && attach_has_stirring_wait(trace))
            patience = clock_now() + MILLISECOND;
        else
            break;
    }
    if (clock_now() >= deadline)
        serve_next(trace, waiter, 0);
}

/* The kernel wakes a tracee that is in a stop when we go, and if that is at the entry of a call,
 * the call is cut short. So each one that could come to an entry is stopped once more, and held
 * there. Were it to run on unwatched, a signal that it ignores could still make its call fail. One
 * that we have woken must get as far as its call's restart. */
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
    trace->leaving = true;
    if (!trace->filtered)
        inject_end_delays(trace);
    for (detach_withdraw(trace); !trace->is_withdrawn; detach_withdraw(trace)) {
        serve_next(trace, waiter, trace_deadline(trace));
        serve_checks(trace);
    }
    if (!trace->tracees.by_tid || trace->filtered)
        return;
    serve_next(trace, waiter, 0);
    ask_for_last_stops(trace);
    serve_until_settled(trace, waiter);
}

void detach_serve_stragglers(struct trace *trace)
{
    struct waiter waiter = {0};

    if (trace_is_holding(trace))
        serve_until_settled(trace, &waiter);
    waiter_free(&waiter);
}
