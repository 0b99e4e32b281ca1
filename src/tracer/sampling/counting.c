#include "tracer/sampling/counting.h"

#include "os/perf/thread_figures.h"
#include "tracer/core/emit.h"

#include <errno.h>

struct counter_set *counting_open(const struct profiler *profiler, pid_t tid, int cpu,
                                  enum counting_scope scope)
{
    struct counter_set *set =
        memory_zeroed(1, sizeof *set + profiler->counter_count * sizeof *set->gauges);
    int cause = 0;

    set->cpu = cpu;
    set->owes_zeros = scope != COUNT_FAMILY_FROM_EXEC;
    for (size_t i = 0; i < profiler->counter_count; i++) {
        struct perf_event_attr attr = profiler->counters[i].meaning.attr;

        if (cause || profiler->counters[i].flags & (COUNTER_FROM_PROC | COUNTER_UNAVAILABLE))
            continue;
        attr.inherit = scope != COUNT_ALONE;
        attr.disabled = attr.enable_on_exec = scope == COUNT_FAMILY_FROM_EXEC;
        if (!perf_counter_open(&set->gauges[i].events, &profiler->core_kinds, &attr, tid, cpu))
            cause = errno;
    }
    if (!cause)
        return set;
    counting_close(profiler, set);
    errno = cause;
    return NULL;
}

void counting_close(const struct profiler *profiler, struct counter_set *set)
{
    for (size_t i = 0; set && i < profiler->counter_count; i++)
        perf_counter_close(&set->gauges[i].events);
    free(set);
}

static bool read_gauge(const struct counter *counter, const struct perf_counter *events, pid_t tid,
                       struct perf_reading *reading)
{
    *reading = (struct perf_reading){0};
    if (counter->flags & COUNTER_FROM_PROC)
        return thread_figures_read(tid, counter->meaning.figure, &reading->count);
    return perf_counter_read(events, reading);
}

void counting_reset(const struct profiler *profiler, struct counter_set *set, pid_t tid)
{
    for (size_t i = 0; i < profiler->counter_count; i++)
        read_gauge(&profiler->counters[i], &set->gauges[i].events, tid, &set->gauges[i].last);
}

static uint64_t advance(uint64_t *last, uint64_t now)
{
    uint64_t gain = now - MIN(now, *last);

    *last += gain;
    return gain;
}

void counting_send(struct profiler *profiler, struct counter_set *set, uint64_t serial, pid_t tid,
                   uint64_t stops)
{
    for (uint32_t i = 0; i < profiler->counter_count; i++) {
        struct perf_reading *last = &set->gauges[i].last;
        struct perf_reading now;

        if (!read_gauge(&profiler->counters[i], &set->gauges[i].events, tid, &now))
            continue;
        if (profiler->counters[i].meaning.figure == FIGURE_SWITCHES)
            now.count -= MIN(now.count, stops);
        struct event_reading event = {
            .counter = i,
            .cpu = set->cpu,
            .count = advance(&last->count, now.count),
            .enabled_ns = advance(&last->enabled_ns, now.enabled_ns),
            .running_ns = advance(&last->running_ns, now.running_ns),
        };

        if (event.count || event.enabled_ns || set->owes_zeros)
            emit_measured(profiler->trace, serial, EVENT_READING, &event, sizeof event);
    }
    set->owes_zeros = false;
}
