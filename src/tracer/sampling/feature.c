/* The profiler from the start of the trace to its end: what is due at certain times. */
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
    return trace->untraced && sampling_wants(trace, WANT_SAMPLES) &&
           !sampling_covers_all_cpus(trace);
}

void sampling_start(struct trace *trace)
{
    struct profiler *profiler = trace->profiler;
    const struct sampling *sampling = &profiler->sampling;
    struct event_sampler sampler = {.head.flags = sampling->flags,
                                    .sampler = sampling->sampler,
                                    .frequency = sampling->frequency,
                                    .period = sampling->frequency ? 0 : sampling->period};
    uint64_t now = trace->now;

    trace->now = trace->origin;
    if (sampling->sampler)
        send_with_texts(trace, EVENT_SAMPLER, &sampler, sizeof sampler, sampling->name,
                        sampling->reason.text);
    for (uint32_t id = 0; id < profiler->counter_count; id++) {
        const struct counter *counter = &profiler->counters[id];
        struct event_counter event = {.head.flags = counter->flags, .id = id};

        send_with_texts(trace, EVENT_COUNTER, &event, sizeof event, counter->name,
                        counter->flags & COUNTER_UNAVAILABLE ? counter->reason.text : "");
    }
    perf_tasks_announce(trace);
    trace->now = now;
    for (struct counter_set *set = profiler->shared_sets; set && !trace->job; set = set->next)
        counting_reset(profiler, set, 0);
    if (counts_ticks(trace) && !trace->job)
        perf_tasks_count_ticks(trace, false);
    if (profiler->rings)
        perf_rings_start(profiler->rings);
    profiler->next_drain = profiler->rings ? now + DRAIN_TIME : NEVER;
    profiler->next_poll = sampling_polls(trace) ? now : NEVER;
}

uint64_t sampling_deadline(const struct trace *trace)
{
    return trace->stage == STAGE_TRACING
               ? MIN(trace->profiler->next_drain, trace->profiler->next_poll)
               : NEVER;
}

void sampling_catch_up(struct trace *trace, uint64_t until)
{
    struct profiler *profiler = trace->profiler;
    uint64_t now = trace->now;

    if (now < profiler->next_drain || trace->stage != STAGE_TRACING)
        return;
    trace->now = until;
    records_drain(trace, until);
    profiler->next_drain = now + DRAIN_TIME;
    if (now >= profiler->next_census) {
        perf_tasks_sweep(trace);
        if (counts_ticks(trace))
            perf_tasks_count_ticks(trace, true);
        profiler->next_census =
            now + CENSUS_TIME + HASH_COUNT(profiler->sampled_processes) * CENSUS_TIME_EACH;
    }
    trace->now = now;
}

void sampling_check(struct trace *trace, uint64_t until)
{
    uint64_t now = trace->now;

    if (now < trace->profiler->next_poll || trace->stage != STAGE_TRACING || trace->leaving)
        return;
    trace->now = MIN(clock_now(), until);
    poller_look(trace);
    trace->now = now;
}

static void send_losses(struct trace *trace)
{
    struct profiler *profiler = trace->profiler;
    uint64_t counted = profiler->rings ? perf_rings_count_lost(profiler->rings) : 0;

    for (uint32_t loss = 0; loss < LOSS_COUNT; loss++) {
        uint64_t total = MAX(profiler->losses[loss], loss == LOSS_RECORDS ? counted : 0);
        struct event_loss event = {.loss = loss, .count = total - profiler->losses_sent[loss]};

        if (event.count)
            emit_measured(trace, 0, EVENT_LOSS, &event, sizeof event);
        profiler->losses_sent[loss] = total;
    }
}

void sampling_report(struct trace *trace)
{
    struct profiler *profiler = trace->profiler;

    if (profiler->awaits_command)
        records_drain(trace, trace->now);
    for (struct counter_set *set = profiler->shared_sets; set && !profiler->awaits_command;
         set = set->next)
        counting_send(trace, set, 0, 0, 0);
    if (counts_ticks(trace))
        perf_tasks_count_ticks(trace, true);
    records_drain(trace, trace->now);
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        struct sampled_thread *sampled = sampled_thread_find(profiler, tracee);

        if (sampled)
            sampled_thread_report(trace, sampled, tracee->tid);
    }
    send_losses(trace);
}

void sampling_note_command_end(struct trace *trace, pid_t pid, int status)
{
    if (sampling_covers_all_cpus(trace))
        return;
    records_drain(trace, trace->now);
    if (counts_ticks(trace))
        perf_tasks_count_ticks(trace, true);
    perf_tasks_end(trace, pid, status, 0);
    trace->profiler->command = 0;
    /* What it used no longer shows in the sum. */
    trace->profiler->ticks = (struct ticks){0};
    if (counts_ticks(trace))
        perf_tasks_count_ticks(trace, false);
}

void sampling_release(struct trace *trace)
{
    perf_tasks_end(trace, 0, 0, EXIT_RELEASED);
}

void sampling_free(struct trace *trace)
{
    struct profiler *profiler = trace->profiler;

    sampling_release(trace);
    perf_rings_free(profiler->rings);
    for (struct counter_set *set; (set = profiler->shared_sets); counting_close(profiler, set))
        profiler->shared_sets = set->next;
    while (profiler->sampled)
        sampled_thread_free(profiler, profiler->sampled);
    poller_free(profiler);
    code_maps_free(profiler->code_maps);
    kallsyms_free(&profiler->kallsyms);
    vector_free(&profiler->frames);
    free(profiler->counters);
    free(profiler);
    trace->profiler = NULL;
}

static enum verdict at_stop(void *state, struct tracee *tracee, struct stop *stop)
{
    struct trace *trace = state;

    (void)stop;
    if (trace->profiler)
        sampling_note_stop(trace, tracee);
    return VERDICT_PASS;
}

static void catch_up(void *state, uint64_t now, uint64_t until)
{
    struct trace *trace = state;

    (void)now;
    if (trace->profiler)
        sampling_catch_up(trace, until);
}

static uint64_t deadline(const void *trace)
{
    return sampling_deadline(trace);
}

static void withdraw(void *trace)
{
    ((struct trace *)trace)->profiler->next_poll = NEVER;
}

static bool is_withdrawn(void *trace, bool overdue)
{
    return !sampling_is_unsettled(trace, overdue);
}

const struct feature sampling_feature = {
    .at_stop = at_stop,
    .catch_up = catch_up,
    .deadline = deadline,
    .withdraw = withdraw,
    .is_withdrawn = is_withdrawn,
};
