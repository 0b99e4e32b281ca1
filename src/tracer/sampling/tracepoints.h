/* Tracepoints of the whole machine, whose records come through the profiler's rings. */
#ifndef TRACER_SAMPLING_TRACEPOINTS_H
#define TRACER_SAMPLING_TRACEPOINTS_H

#include "os/perf/trace_files.h"
#include "tracer/sampling/perf_tasks.h"

/* The trace's present is its time. */
struct hit {
    struct profiler *profiler;
    /* Its tid is 0 for an idle CPU, and for any task outside our pid namespace. */
    struct perf_task *task;
    const struct tracepoint *point;
    const uint8_t *record;
    bool is_narrow; /* the task runs 32-bit code, if the watch asks */
};

struct watch {
    const char *name;
    const char *fields; /* as for tracepoint_find */
    void (*take)(const struct hit *hit);
    const char *filter; /* or null */
    bool is_optional;
    bool asks_width;
    struct tracepoint point; /* these two are filled in as it is opened */
    uint64_t first_id;
};

/* They stay disabled until the rings are enabled. The reason is a phrase. */
bool tracepoints_watch(struct profiler *profiler, const struct watch *watches, size_t count,
                       struct error *reason);
/* Returns false if the sample is no tracepoint's of these. */
bool tracepoints_take(struct profiler *profiler, const struct perf_sample_record *sample);

/* Appends to a filter: or the call is this one, in any ABI of the host. */
void tracepoints_add_call(struct buffer *filter, enum call_id id);

static inline uint64_t hit_number(const struct hit *hit, unsigned field)
{
    return tracepoint_number(hit->point, hit->record, field);
}

static inline const void *hit_bytes(const struct hit *hit, unsigned field)
{
    return hit->record + hit->point->fields[field].offset;
}

#endif
