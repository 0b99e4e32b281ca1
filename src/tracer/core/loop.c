#include "tracer/core/loop.h"

#include "os/ptrace/waiter.h"
#include "tracer/core/detach.h"
#include "tracer/core/emit.h"
#include "tracer/core/job.h"
#include "tracer/core/serve.h"
#include "tracer/core/task_lifecycle.h"

#define FLUSH_TIME (100 * MILLISECOND)

struct schedule {
    uint64_t flush;
    uint64_t sample;
    uint64_t end;
};

/* The samples are dated just before the boundary, so that the interval's report includes them. */
static void sample(struct trace *trace, struct schedule *schedule)
{
    uint64_t interval = trace->options->interval_ns;
    uint64_t now = trace->now;

    /* The machine's records wait while we are late, and must come before the clock passes them. */
    if (live_watches_machine(trace->options))
        schedule->sample += (now - schedule->sample) / interval * interval;
    AT_TIME (trace, schedule->sample - 1)
        task_sample(trace);
    emit_bare(trace, EVENT_CLOCK);
    schedule->sample += ((now - schedule->sample) / interval + 1) * interval;
}

static void follow_schedule(struct trace *trace, struct schedule *schedule)
{
    const struct live_consumer *consumer = trace->consumer;

    if (trace->now >= schedule->end) {
        schedule->end = NEVER;
        if (trace->job)
            job_terminate(trace);
        else
            detach_request(trace, GOAL_LEAVE);
    }
    if (trace->now >= schedule->sample && !trace_is_leaving(trace))
        sample(trace, schedule);
    if (trace->now >= schedule->flush) {
        schedule->flush = NEVER;
        if (!consumer->flush(consumer->context))
            emit_fall_silent(trace);
    }
}

static void take_signals(struct trace *trace)
{
    struct received_signals received = signals_take();

    if (trace->options->saves_on_request && received.all & SIGNAL_BIT(SIGUSR1)) {
        received.all &= ~SIGNAL_BIT(SIGUSR1);
        task_sample(trace);
        emit_bare(trace, EVENT_CLOCK);
        emit_deliver_now(trace);
        trace->consumer->save(trace->consumer->context);
        if (!received.all)
            return;
    }
    trace->received = received;
    if (trace->job)
        job_take_signals(trace, trace->received);
    else
        detach_request(trace, GOAL_LEAVE);
}

/* A launched command's status is still to come, so the tracing thread cannot detach by exiting. */
static void finish_early(struct trace *trace)
{
    if (!job_owes_status(trace) || trace->options->kill_on_exit) {
        detach_request(trace, GOAL_LEAVE);
        return;
    }
    task_report_release(trace);
    emit_bare(trace, EVENT_END);
    emit_deliver(trace->consumer, &trace->events);
    emit_fall_silent(trace);
    if (!trace->filtered)
        detach_request(trace, GOAL_RELEASE);
}

static void deliver(struct trace *trace, struct schedule *schedule)
{
    emit_deliver_now(trace);
    if (trace->unflushed && schedule->flush == NEVER)
        schedule->flush = trace->now + FLUSH_TIME;
    trace->unflushed = false;
    if ((trace->options->releases_early || trace->options->may_be_dismissed) &&
        trace->stage == STAGE_TRACING && trace->consumer->has_enough(trace->consumer->context))
        finish_early(trace);
}

static uint64_t next_deadline(const struct trace *trace, const struct schedule *schedule)
{
    uint64_t deadline =
        MIN(MIN(schedule->flush, schedule->sample), MIN(schedule->end, trace_deadline(trace)));

    return trace->job ? MIN(deadline, job_deadline(trace)) : deadline;
}

static bool is_over(const struct trace *trace)
{
    if (trace_is_leaving(trace) || (trace->job && job_is_over(trace)))
        return true;
    if (trace->job && job_runs_untraced(trace))
        return false;
    if (trace->untraced)
        return !trace->untraced->has_processes(trace->untraced->state);
    /* A parked task may turn out to be one to report on. */
    return trace->visible_tracees == 0 && trace->parked_tracees == 0;
}

void loop_trace(struct trace *trace)
{
    const struct live_options *options = trace->options;
    struct schedule schedule = {NEVER, NEVER, NEVER};
    struct waiter waiter = {0};

    if (trace->needs.punctual_wakeups)
        waiter_be_punctual(&waiter);
    for (bool scheduled = false; !is_over(trace);) {
        if (!scheduled && trace->stage == STAGE_TRACING) {
            scheduled = true;
            schedule.sample = options->interval_ns ? trace->origin + options->interval_ns : NEVER;
            schedule.end = options->duration_ns ? trace->origin + options->duration_ns : NEVER;
        }
        deliver(trace, &schedule);
        detach_advance(trace);
        struct stops stops =
            waiter_collect(&waiter, tracees_roster(&trace->tracees),
                           trace_is_leaving(trace) ? 0 : next_deadline(trace, &schedule));

        serve_catch_up(trace, stops, schedule.sample);
        follow_schedule(trace, &schedule);
        detach_advance(trace);
        serve_batch(trace, stops);
        if (signals_arrived())
            take_signals(trace);
        if (trace->now >= trace->next_check)
            serve_checks(trace);
        FEATURES_CALL(trace, after_batch, schedule.sample - 1);
        if (trace->job)
            job_check(trace);
    }
    detach_settle(trace, &waiter);
    waiter_free(&waiter);
    serve_catch_up(trace, (struct stops){0}, NEVER);
    task_report_release(trace);
    emit_bare(trace, EVENT_END);
}
