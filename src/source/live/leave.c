#include "source/live/leave.h"

#include "source/breakpoints/breakpoints.h"
#include "source/live/attach.h"
#include "source/live/serve.h"
#include "source/live/tamper.h"
#include "source/meter/hooks.h"

#define SETTLING_TIME (500 * MILLISECOND)
#define RECHECK_TIME (25 * MILLISECOND)

/* No signal can hurry us any more. */
static void serve_next(struct trace *trace, struct waiter *waiter, uint64_t deadline)
{
    signals_take();
    serve_batch(trace, waiter_collect(waiter, tracees_roster(&trace->tracees), deadline));
}

static void settle_samples(struct trace *trace, struct waiter *waiter)
{
    uint64_t deadline = clock_now() + SETTLING_TIME;

    while (meter_is_unsettled(trace, clock_now() >= deadline))
        serve_next(trace, waiter, clock_now() + RECHECK_TIME);
}

/* A hit that is left unserved would kill the program, so a thread that only lacks a CPU is given
 * longer than others to show that it has none. */
static void take_out_breakpoints(struct trace *trace, struct waiter *waiter)
{
    enum { LONGER = 20 };
    uint64_t start = clock_now();

    breakpoints_lift(trace);
    for (uint64_t now = start; now < start + LONGER * SETTLING_TIME &&
                               breakpoints_unsettled(trace, now >= start + SETTLING_TIME);
         now = clock_now()) {
        serve_next(trace, waiter, now + RECHECK_TIME);
        serve_checks(trace);
    }
    trace->breakpoints_are_out = !breakpoints_unsettled(trace, true);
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
            ptrace_interrupt(tracee->tid);
    }
}

void leave_settle(struct trace *trace, struct waiter *waiter)
{
    if (trace->meter)
        settle_samples(trace, waiter);
    if (!trace->tracees.by_tid || trace->filtered)
        return;
    tamper_end_delays(trace);
    trace->leaving = true;
    serve_next(trace, waiter, 0);
    ask_for_last_stops(trace);
    if (trace->breakpoints) {
        take_out_breakpoints(trace, waiter);
        ask_for_last_stops(trace);
    }
    serve_until_settled(trace, waiter);
}

void leave_serve_stragglers(struct trace *trace)
{
    struct waiter waiter = {0};

    if (trace_is_holding(trace))
        serve_until_settled(trace, &waiter);
    waiter_free(&waiter);
}
