#include "tracer/sampling/sampled_thread.h"

#include "tracer/core/emit.h"
#include "tracer/sampling/counting.h"
#include "tracer/sampling/records.h"

#include <errno.h>

struct watched *watched_find(const struct meter *meter, const struct tracee *tracee)
{
    struct watched *watched;

    HASH_FIND(hh, meter->watched, &tracee->serial, sizeof tracee->serial, watched);
    return watched;
}

void watched_free(struct meter *meter, struct watched *watched)
{
    HASH_DEL(meter->watched, watched);
    counting_close(meter, watched->counters);
    free(watched);
}

static uint64_t excess(uint64_t amount, uint64_t part)
{
    return amount - MIN(amount, part);
}

static void send(struct trace *trace, const struct watched *watched, struct event_sample *event)
{
    if (event->weight)
        emit_measured(trace, watched->serial, EVENT_SAMPLE, event, sizeof *event);
    event->weight = event->count = 0;
}

void watched_send_running(struct trace *trace, struct watched *watched, struct event_sample *event)
{
    watched->running_sent += event->weight;
    send(trace, watched, event);
}

uint64_t watched_running_owed(const struct watched *watched)
{
    return excess(watched->seen.running_ns, watched->at_start.running_ns + watched->running_sent);
}

/* The kernel's figures are exact for a thread that sleeps, and the rest of its time was sleep. */
static void credit_sleep(struct watched *watched, uint64_t now)
{
    uint64_t awake = watched->seen.running_ns + watched->seen.queued_ns -
                     watched->at_start.running_ns - watched->at_start.queued_ns;
    uint64_t owed = excess(now, watched->began + awake + watched->asleep_sent);

    watched->sleep.weight += owed;
    watched->asleep_sent += owed;
}

void watched_note_sleep(struct trace *trace, struct watched *watched,
                        const struct event_sample *place)
{
    struct event_sample *sleep = &watched->sleep;

    if (place && (place->stack != sleep->stack || place->number != sleep->number ||
                  place->head.flags != sleep->head.flags)) {
        send(trace, watched, sleep);
        *sleep = *place;
    }
    credit_sleep(watched, trace->now);
    sleep->count++;
}

static void settle_wall_time(struct trace *trace, struct watched *watched, pid_t tid)
{
    struct thread_times times = watched->seen;

    thread_figures_times(tid, &times);
    if (watched->was_asleep && times.turns == watched->seen.turns)
        credit_sleep(watched, trace->now);
    else
        watched->was_asleep = false;
    watched->seen = times;
    send(trace, watched, &watched->sleep);

    struct event_sample queued = {
        .head.flags = SAMPLE_OFF_CPU | SAMPLE_QUEUED,
        .weight = excess(times.queued_ns, watched->at_start.queued_ns + watched->queued_sent),
    };
    struct event_sample unseen = {.head.flags = SAMPLE_KERNEL,
                                  .weight = watched_running_owed(watched)};

    watched->queued_sent += queued.weight;
    send(trace, watched, &queued);
    if (trace->meter->sampling.flags & SAMPLER_USER_ONLY) {
        watched->kernel_owed = excess(watched->kernel_owed, unseen.weight);
        watched_send_running(trace, watched, &unseen);
    }
}

void watched_report(struct trace *trace, struct watched *watched, pid_t tid)
{
    if (watched->counters)
        counting_send(trace, watched->counters, watched->serial, tid, watched->stops);
    if (meter_wants(trace, WANT_OFF_CPU))
        settle_wall_time(trace, watched, tid);
}

void meter_begin_tracee(struct trace *trace, const struct tracee *tracee)
{
    struct meter *meter = trace->meter;

    if (!trace_reports_on(trace, tracee))
        return;
    struct watched *watched = memory_zeroed(1, sizeof *watched);
    struct procfs_stat stat;

    watched->serial = tracee->serial;
    watched->began = watched->code_since = clock_now();
    HASH_ADD(hh, meter->watched, serial, sizeof watched->serial, watched);
    if (meter_polls(trace) && !thread_figures_times(tracee->tid, &watched->at_start))
        meter->losses[LOSS_THREADS]++;
    watched->seen = watched->sampled = watched->at_start;
    if (meter_polls(trace) && procfs_thread_stat(tracee->tid, &stat))
        watched->ticks = (struct ticks){stat.user_ticks, stat.kernel_ticks};
    if (!meter->counter_count)
        return;
    watched->counters = counting_open(meter, tracee->tid, PERF_ANY, COUNT_ALONE);
    if (watched->counters)
        counting_reset(meter, watched->counters, tracee->tid);
    else if (errno != ESRCH)
        meter->losses[LOSS_THREADS]++;
}

void meter_note_exec(struct trace *trace, const struct tracee *tracee)
{
    struct watched *watched = watched_find(trace->meter, tracee);

    records_drain(trace, trace->now);
    if (watched)
        watched->code_since = watched->next_code_check = trace->now;
}

void meter_end_tracee(struct trace *trace, const struct tracee *tracee, bool superseded)
{
    struct watched *watched = watched_find(trace->meter, tracee);

    if (!watched)
        return;
    records_drain(trace, trace->now);
    watched_report(trace, watched, superseded ? 0 : tracee->tid);
    watched_free(trace->meter, watched);
}
