#include "tracer/sampling/sampled_thread.h"

#include "tracer/core/emit.h"
#include "tracer/sampling/counting.h"
#include "tracer/sampling/records.h"

#include <errno.h>

struct sampled_thread *sampled_thread_find(const struct profiler *profiler,
                                           const struct tracee *tracee)
{
    struct sampled_thread *sampled;

    HASH_FIND(hh, profiler->sampled, &tracee->serial, sizeof tracee->serial, sampled);
    return sampled;
}

void sampled_thread_free(struct profiler *profiler, struct sampled_thread *sampled)
{
    HASH_DEL(profiler->sampled, sampled);
    counting_close(profiler, sampled->counters);
    free(sampled);
}

static uint64_t excess(uint64_t amount, uint64_t part)
{
    return amount - MIN(amount, part);
}

static void send(struct profiler *profiler, const struct sampled_thread *sampled,
                 struct event_sample *event)
{
    if (event->weight)
        emit_measured(profiler->trace, sampled->serial, EVENT_SAMPLE, event, sizeof *event);
    event->weight = event->count = 0;
}

void sampled_thread_send_running(struct profiler *profiler, struct sampled_thread *sampled,
                                 struct event_sample *event)
{
    sampled->running_sent += event->weight;
    send(profiler, sampled, event);
}

static uint64_t awake_ns(const struct sampled_thread *sampled)
{
    return sampled->seen.running_ns + sampled->seen.queued_ns - sampled->at_start.running_ns -
           sampled->at_start.queued_ns;
}

/* Weighing by the time used would favour what a thread does late in its life or in a burst, and
 * lose the threads that no look found. So each look stands for the time between two looks, of which
 * the kernel's accounts give the share in user mode. What that pays too much or too little is made
 * up by and by. While calls stop, our looks fall in step with those, and only the accounts hold. */
void sampled_thread_send_user(struct profiler *profiler, struct sampled_thread *sampled,
                              struct event_sample *event, uint64_t used_ns)
{
    enum { INSTALMENTS = 8 };
    uint64_t awake = MAX(awake_ns(sampled) - sampled->weighed_at, 1);
    /* While we were held up, it may have slept or stood in a stop. */
    uint64_t runnable = MAX(sampled->found_runnable_ns,
                            MIN(sampled->found_runnable_ns + sampled->overdue_ns, awake));
    int64_t estimate =
        (int64_t)MAX((double)used_ns * (double)runnable / (double)awake, (double)event->weight);

    event->weight = profiler->trace->spares_calls
                        ? (uint64_t)MAX(estimate - sampled->advance_ns / INSTALMENTS, 0)
                        : used_ns;
    sampled->advance_ns += (int64_t)(event->weight - used_ns);
    sampled->running_sent += used_ns;
    sampled->weighed_at = awake_ns(sampled);
    sampled->found_runnable_ns = sampled->overdue_ns = 0;
    send(profiler, sampled, event);
}

uint64_t sampled_thread_running_owed(const struct sampled_thread *sampled)
{
    return excess(sampled->seen.running_ns, sampled->at_start.running_ns + sampled->running_sent);
}

/* The kernel's figures are exact for a thread that sleeps, and the rest of its time was sleep. */
static void credit_sleep(struct sampled_thread *sampled, uint64_t now)
{
    uint64_t owed = excess(now, sampled->began + awake_ns(sampled) + sampled->asleep_sent);

    sampled->sleep.weight += owed;
    sampled->asleep_sent += owed;
}

void sampled_thread_note_sleep(struct profiler *profiler, struct sampled_thread *sampled,
                               const struct event_sample *place)
{
    struct event_sample *sleep = &sampled->sleep;

    if (place && (place->stack != sleep->stack || place->number != sleep->number ||
                  place->head.flags != sleep->head.flags)) {
        send(profiler, sampled, sleep);
        *sleep = *place;
    }
    credit_sleep(sampled, profiler->trace->now);
    sleep->count++;
}

/* Running time without a sample was in the kernel, but for what other samples already stand for. */
static void send_unseen(struct profiler *profiler, struct sampled_thread *sampled)
{
    uint64_t owed = sampled_thread_running_owed(sampled);
    int64_t left = (int64_t)owed - profiler->advance_ns - sampled->advance_ns;

    sampled->kernel_owed = excess(sampled->kernel_owed, owed);
    sampled->running_sent += owed;
    sampled->advance_ns = 0;
    profiler->advance_ns = MAX(-left, 0);
    send(profiler, sampled,
         &(struct event_sample){.head.flags = SAMPLE_KERNEL, .weight = (uint64_t)MAX(left, 0)});
}

static void settle_wall_time(struct profiler *profiler, struct sampled_thread *sampled, pid_t tid)
{
    struct thread_times times = sampled->seen;

    thread_figures_times(tid, &times);
    if (sampled->was_asleep && times.turns == sampled->seen.turns)
        credit_sleep(sampled, profiler->trace->now);
    else
        sampled->was_asleep = false;
    sampled->seen = times;
    send(profiler, sampled, &sampled->sleep);

    struct event_sample queued = {
        .head.flags = SAMPLE_OFF_CPU | SAMPLE_QUEUED,
        .weight = excess(times.queued_ns, sampled->at_start.queued_ns + sampled->queued_sent),
    };

    sampled->queued_sent += queued.weight;
    send(profiler, sampled, &queued);
    if (profiler->sampling.flags & SAMPLER_USER_ONLY)
        send_unseen(profiler, sampled);
}

void sampled_thread_report(struct profiler *profiler, struct sampled_thread *sampled, pid_t tid)
{
    if (sampled->counters)
        counting_send(profiler, sampled->counters, sampled->serial, tid, sampled->stops);
    if (sampling_wants(profiler, WANT_OFF_CPU))
        settle_wall_time(profiler, sampled, tid);
}

void sampling_begin_tracee(void *state, const struct tracee *tracee)
{
    struct profiler *profiler = state;

    if (!trace_reports_on(profiler->trace, tracee))
        return;
    struct sampled_thread *sampled = memory_zeroed(1, sizeof *sampled);
    struct procfs_stat stat;

    sampled->serial = tracee->serial;
    sampled->began = sampled->code_since = clock_now();
    HASH_ADD(hh, profiler->sampled, serial, sizeof sampled->serial, sampled);
    if (sampling_polls(profiler) && !thread_figures_times(tracee->tid, &sampled->at_start))
        profiler->losses[LOSS_THREADS]++;
    sampled->seen = sampled->sampled = sampled->at_start;
    if (sampling_polls(profiler) && procfs_thread_stat(tracee->tid, &stat))
        sampled->ticks = (struct ticks){stat.user_ticks, stat.kernel_ticks};
    if (!profiler->counter_count)
        return;
    sampled->counters = counting_open(profiler, tracee->tid, PERF_ANY, COUNT_ALONE);
    if (sampled->counters)
        counting_reset(profiler, sampled->counters, tracee->tid);
    else if (errno != ESRCH)
        profiler->losses[LOSS_THREADS]++;
}

void sampling_note_exec(void *state, const struct tracee *tracee)
{
    struct profiler *profiler = state;
    struct sampled_thread *sampled = sampled_thread_find(profiler, tracee);

    records_drain(profiler, profiler->trace->now);
    if (sampled)
        sampled->code_since = sampled->next_code_check = profiler->trace->now;
}

void sampling_end_tracee(void *state, const struct tracee *tracee, bool superseded)
{
    struct profiler *profiler = state;
    struct sampled_thread *sampled = sampled_thread_find(profiler, tracee);

    if (!sampled)
        return;
    records_drain(profiler, profiler->trace->now);
    sampled_thread_report(profiler, sampled, superseded ? 0 : tracee->tid);
    sampled_thread_free(profiler, sampled);
}
