/* The profiler from the start of the trace to its end: what is due at certain times. */
#include "symbols/debuginfod.h"
#include "tracer/core/code.h"
#include "tracer/core/emit.h"
#include "tracer/sampling/counting.h"
#include "tracer/sampling/machine.h"
#include "tracer/sampling/perf_tasks.h"
#include "tracer/sampling/poller.h"
#include "tracer/sampling/records.h"
#include "tracer/sampling/sampled_thread.h"

#define DRAIN_TIME (50 * MILLISECOND)
#define BUSY_DRAIN_TIME (10 * MILLISECOND)
#define CENSUS_TIME (100 * MILLISECOND)
#define CENSUS_TIME_EACH MILLISECOND

static void send_with_texts(struct profiler *profiler, enum event_kind kind, const void *fixed,
                            size_t size, const char *name, const char *reason)
{
    SCOPED_BUFFER event = {0};

    buffer_add(&event, fixed, size);
    buffer_add_format(&event, "%s%c%s%c", name, '\0', reason, '\0');
    emit_measured(profiler->trace, 0, kind, event.data, event.size);
}

static bool counts_ticks(const struct profiler *profiler)
{
    return profiler->trace->untraced && sampling_wants(profiler, WANT_SAMPLES) &&
           !sampling_covers_all_cpus(profiler);
}

static void announce(struct profiler *profiler)
{
    const struct sampling *sampling = &profiler->sampling;
    struct event_sampler sampler = {.head.flags = sampling->flags,
                                    .sampler = sampling->sampler,
                                    .frequency = sampling->frequency,
                                    .period = sampling->frequency ? 0 : sampling->period};

    if (sampling->sampler)
        send_with_texts(profiler, EVENT_SAMPLER, &sampler, sizeof sampler, sampling->name,
                        sampling->reason.text);
    for (uint32_t id = 0; id < profiler->counter_count; id++) {
        const struct counter *counter = &profiler->counters[id];
        struct event_counter event = {.head.flags = counter->flags, .id = id};

        send_with_texts(profiler, EVENT_COUNTER, &event, sizeof event, counter->name,
                        counter->flags & COUNTER_UNAVAILABLE ? counter->reason.text : "");
    }
    perf_tasks_announce(profiler);
}

/* Tracepoints and functions can come a thousand times as often as samples. */
static uint64_t time_of_next_drain(const struct profiler *profiler, uint64_t now)
{
    if (machine_is_open(profiler))
        return now + BUSY_DRAIN_TIME;
    return profiler->rings ? now + DRAIN_TIME : NEVER;
}

static void at_start(void *state)
{
    struct profiler *profiler = state;
    uint64_t now = profiler->trace->now;

    AT_TIME (profiler->trace, profiler->trace->origin)
        announce(profiler);
    for (struct counter_set *set = profiler->shared_sets; set && !profiler->trace->job;
         set = set->next)
        counting_reset(profiler, set, 0);
    if (counts_ticks(profiler) && !profiler->trace->job)
        perf_tasks_count_ticks(profiler, false);
    if (profiler->rings)
        perf_rings_start(profiler->rings);
    machine_start(profiler);
    profiler->next_drain = time_of_next_drain(profiler, now);
    profiler->last_poll = now;
    profiler->next_poll = sampling_polls(profiler) ? now : NEVER;
}

static uint64_t deadline(const void *state)
{
    const struct profiler *profiler = state;

    return profiler->trace->stage == STAGE_TRACING ? MIN(profiler->next_drain, profiler->next_poll)
                                                   : NEVER;
}

static void send_losses(struct profiler *profiler)
{
    uint64_t counted = profiler->rings ? perf_rings_count_lost(profiler->rings) : 0;

    if (sampling_polls(profiler))
        profiler->losses[LOSS_DOWNLOADS] = debuginfod_delay_ns();
    /* No ring has told of these yet, and at the end none will. */
    if (counted > MAX(profiler->losses[LOSS_RECORDS], profiler->losses_sent[LOSS_RECORDS]))
        machine_note_loss(profiler);
    for (uint32_t loss = 0; loss < LOSS_COUNT; loss++) {
        uint64_t total = MAX(profiler->losses[loss], loss == LOSS_RECORDS ? counted : 0) +
                         machine_count_lost(profiler, loss);
        struct event_loss event = {.loss = loss, .count = total - profiler->losses_sent[loss]};

        if (event.count)
            emit_measured(profiler->trace, 0, EVENT_LOSS, &event, sizeof event);
        if (event.count && loss == LOSS_RECORDS && profiler->machine.watches.count)
            emit_gap(profiler->trace, GAP_LOST_RECORDS);
        profiler->losses_sent[loss] = total;
    }
}

static void drain(struct profiler *profiler, uint64_t now)
{
    records_drain(profiler, profiler->trace->now);
    /* A replay may have other intervals, or end early. */
    if (profiler->losses[LOSS_RECORDS] > profiler->losses_sent[LOSS_RECORDS])
        send_losses(profiler);
    profiler->next_drain = time_of_next_drain(profiler, now);
    if (now < profiler->next_census)
        return;
    perf_tasks_sweep(profiler);
    if (counts_ticks(profiler))
        perf_tasks_count_ticks(profiler, true);
    profiler->next_census =
        now + CENSUS_TIME + HASH_COUNT(profiler->sampled_processes) * CENSUS_TIME_EACH;
}

static void catch_up(void *state, uint64_t now, uint64_t until)
{
    struct profiler *profiler = state;

    if (now >= profiler->next_drain && profiler->trace->stage == STAGE_TRACING)
        AT_TIME (profiler->trace, until)
            drain(profiler, now);
}

static void after_batch(void *state, uint64_t until)
{
    struct profiler *profiler = state;

    if (profiler->trace->now >= profiler->next_poll && profiler->trace->stage == STAGE_TRACING &&
        !trace_is_leaving(profiler->trace))
        AT_TIME (profiler->trace, MIN(clock_now(), until))
            poller_look(profiler);
}

static void report_totals(void *state)
{
    struct profiler *profiler = state;

    if (profiler->awaits_command)
        records_drain(profiler, profiler->trace->now);
    for (struct counter_set *set = profiler->shared_sets; set && !profiler->awaits_command;
         set = set->next)
        counting_send(profiler, set, 0, 0, 0);
    if (counts_ticks(profiler))
        perf_tasks_count_ticks(profiler, true);
    records_drain(profiler, profiler->trace->now);
    FOR_EACH_TRACEE (tracee, &profiler->trace->tracees) {
        struct sampled_thread *sampled = sampled_thread_find(profiler, tracee);

        if (sampled)
            sampled_thread_report(profiler, sampled, tracee->tid);
    }
    machine_send_totals(profiler);
    send_losses(profiler);
}

static void note_command_end(void *state, pid_t pid, int status)
{
    struct profiler *profiler = state;

    if (sampling_covers_all_cpus(profiler))
        return;
    records_drain(profiler, profiler->trace->now);
    if (counts_ticks(profiler))
        perf_tasks_count_ticks(profiler, true);
    perf_tasks_end(profiler, pid, status, 0);
    profiler->command = 0;
    /* What it used no longer shows in the sum. */
    profiler->ticks = (struct ticks){0};
    if (counts_ticks(profiler))
        perf_tasks_count_ticks(profiler, false);
}

static void release(void *profiler)
{
    perf_tasks_end(profiler, 0, 0, EXIT_RELEASED);
}

static void at_end(void *state)
{
    struct profiler *profiler = state;

    release(profiler);
    machine_close(profiler);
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
    profiler->trace->untraced = NULL;
    trace_remove_feature(profiler->trace, profiler);
    free(profiler);
}

static bool before_attach(void *profiler, struct error *error)
{
    return sampling_open(profiler, error);
}

static bool add_process(void *profiler, pid_t pid, bool is_command, struct error *error)
{
    return (is_command ? sampling_add_command : sampling_add_process)(profiler, pid, error);
}

static enum verdict at_stop(void *profiler, struct tracee *tracee, struct stop *stop)
{
    (void)stop;
    sampling_note_stop(profiler, tracee);
    return VERDICT_PASS;
}

static void withdraw(void *profiler)
{
    ((struct profiler *)profiler)->next_poll = NEVER;
}

static bool is_withdrawn(void *profiler, bool overdue)
{
    return !sampling_is_unsettled(profiler, overdue);
}

const struct feature sampling_feature = {
    .before_attach = before_attach,
    .add_process = add_process,
    .at_start = at_start,
    .at_stop = at_stop,
    .report_task = sampling_begin_tracee,
    .report_exec = sampling_note_exec,
    .report_exit = sampling_end_tracee,
    .report_totals = report_totals,
    .catch_up = catch_up,
    .after_batch = after_batch,
    .deadline = deadline,
    .withdraw = withdraw,
    .is_withdrawn = is_withdrawn,
    .at_end = at_end,
};

struct untraced_run sampling_untraced_run(struct profiler *profiler)
{
    return (struct untraced_run){profiler, note_command_end, sampling_has_family,
                                 sampling_visit_family, release};
}
