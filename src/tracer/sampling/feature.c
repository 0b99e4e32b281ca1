/* The meter from the start of the trace to its end: what is due at certain times. */
#include "tracer/core/code.h"
#include "tracer/core/emit.h"
#include "tracer/sampling/counting.h"
#include "tracer/sampling/perf_tasks.h"
#include "tracer/sampling/poller.h"
#include "tracer/sampling/records.h"
#include "tracer/sampling/sampled_thread.h"

#define DRAIN_TIME (50 * MILLISECOND)
#define CENSUS_TIME (100 * MILLISECOND)
#define CENSUS_TIME_EACH MILLISECOND

static void send_with_texts(struct trace *trace, enum event_kind kind, const void *fixed,
                            size_t size, const char *name, const char *reason)
{
    SCOPED_BUFFER event = {0};

    buffer_add(&event, fixed, size);
    buffer_add_format(&event, "%s%c%s%c", name, '\0', reason, '\0');
    emit_measured(trace, 0, kind, event.data, event.size);
}

static bool counts_ticks(const struct trace *trace)
{
    return trace->untraced && meter_wants(trace, WANT_SAMPLES) && !meter_covers_all_cpus(trace);
}

void meter_start(struct trace *trace)
{
    struct meter *meter = trace->meter;
    const struct sampling *sampling = &meter->sampling;
    struct event_sampler sampler = {.head.flags = sampling->flags,
                                    .sampler = sampling->sampler,
                                    .frequency = sampling->frequency,
                                    .period = sampling->frequency ? 0 : sampling->period};
    uint64_t now = trace->now;

    trace->now = trace->origin;
    if (sampling->sampler)
        send_with_texts(trace, EVENT_SAMPLER, &sampler, sizeof sampler, sampling->name,
                        sampling->reason.text);
    for (uint32_t id = 0; id < meter->counter_count; id++) {
        const struct counter *counter = &meter->counters[id];
        struct event_counter event = {.head.flags = counter->flags, .id = id};

        send_with_texts(trace, EVENT_COUNTER, &event, sizeof event, counter->name,
                        counter->flags & COUNTER_UNAVAILABLE ? counter->reason.text : "");
    }
    members_announce(trace);
    trace->now = now;
    for (struct counter_set *set = meter->shared_sets; set && !trace->job; set = set->next)
        counting_reset(meter, set, 0);
    if (counts_ticks(trace) && !trace->job)
        members_count_ticks(trace, false);
    if (meter->rings)
        perf_rings_start(meter->rings);
    meter->next_drain = meter->rings ? now + DRAIN_TIME : NEVER;
    meter->next_poll = meter_polls(trace) ? now : NEVER;
}

uint64_t meter_deadline(const struct trace *trace)
{
    return trace->stage == STAGE_TRACING ? MIN(trace->meter->next_drain, trace->meter->next_poll)
                                         : NEVER;
}

void meter_catch_up(struct trace *trace, uint64_t until)
{
    struct meter *meter = trace->meter;
    uint64_t now = trace->now;

    if (now < meter->next_drain || trace->stage != STAGE_TRACING)
        return;
    trace->now = until;
    records_drain(trace, until);
    meter->next_drain = now + DRAIN_TIME;
    if (now >= meter->next_census) {
        members_sweep(trace);
        if (counts_ticks(trace))
            members_count_ticks(trace, true);
        meter->next_census = now + CENSUS_TIME + HASH_COUNT(meter->households) * CENSUS_TIME_EACH;
    }
    trace->now = now;
}

void meter_check(struct trace *trace, uint64_t until)
{
    uint64_t now = trace->now;

    if (now < trace->meter->next_poll || trace->stage != STAGE_TRACING || trace->leaving)
        return;
    trace->now = MIN(clock_now(), until);
    poller_look(trace);
    trace->now = now;
}

static void send_losses(struct trace *trace)
{
    struct meter *meter = trace->meter;
    uint64_t counted = meter->rings ? perf_rings_count_lost(meter->rings) : 0;

    for (uint32_t loss = 0; loss < LOSS_COUNT; loss++) {
        uint64_t total = MAX(meter->losses[loss], loss == LOSS_RECORDS ? counted : 0);
        struct event_loss event = {.loss = loss, .count = total - meter->losses_sent[loss]};

        if (event.count)
            emit_measured(trace, 0, EVENT_LOSS, &event, sizeof event);
        meter->losses_sent[loss] = total;
    }
}

void meter_report(struct trace *trace)
{
    struct meter *meter = trace->meter;

    if (meter->awaits_command)
        records_drain(trace, trace->now);
    for (struct counter_set *set = meter->shared_sets; set && !meter->awaits_command;
         set = set->next)
        counting_send(trace, set, 0, 0, 0);
    if (counts_ticks(trace))
        members_count_ticks(trace, true);
    records_drain(trace, trace->now);
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        struct watched *watched = watched_find(meter, tracee);

        if (watched)
            watched_report(trace, watched, tracee->tid);
    }
    send_losses(trace);
}

void meter_note_command_end(struct trace *trace, pid_t pid, int status)
{
    if (meter_covers_all_cpus(trace))
        return;
    records_drain(trace, trace->now);
    if (counts_ticks(trace))
        members_count_ticks(trace, true);
    members_end(trace, pid, status, 0);
    trace->meter->command = 0;
    /* What it used no longer shows in the sum. */
    trace->meter->ticks = (struct ticks){0};
    if (counts_ticks(trace))
        members_count_ticks(trace, false);
}

void meter_release(struct trace *trace)
{
    members_end(trace, 0, 0, EXIT_RELEASED);
}

void meter_free(struct trace *trace)
{
    struct meter *meter = trace->meter;

    meter_release(trace);
    perf_rings_free(meter->rings);
    for (struct counter_set *set; (set = meter->shared_sets); counting_close(meter, set))
        meter->shared_sets = set->next;
    while (meter->watched)
        watched_free(meter, meter->watched);
    poller_free(meter);
    atlas_free(meter->atlas);
    kallsyms_free(&meter->kallsyms);
    buffer_free(&meter->frames);
    free(meter->counters);
    free(meter);
    trace->meter = NULL;
}

static enum verdict at_stop(void *state, struct tracee *tracee, struct stop *stop)
{
    struct trace *trace = state;

    (void)stop;
    if (trace->meter)
        meter_note_stop(trace, tracee);
    return VERDICT_PASS;
}

static void catch_up(void *state, uint64_t now, uint64_t until)
{
    struct trace *trace = state;

    (void)now;
    if (trace->meter)
        meter_catch_up(trace, until);
}

static uint64_t deadline(const void *trace)
{
    return meter_deadline(trace);
}

static void withdraw(void *trace)
{
    ((struct trace *)trace)->meter->next_poll = NEVER;
}

static bool is_withdrawn(void *trace, bool overdue)
{
    return !meter_is_unsettled(trace, overdue);
}

const struct feature meter_feature = {
    .at_stop = at_stop,
    .catch_up = catch_up,
    .deadline = deadline,
    .withdraw = withdraw,
    .is_withdrawn = is_withdrawn,
};
