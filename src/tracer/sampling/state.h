/* What the files of this folder share. */
#ifndef TRACER_SAMPLING_STATE_H
#define TRACER_SAMPLING_STATE_H

#include "base/vector.h"
#include "os/perf/perf_counter.h"
#include "os/perf/perf_names.h"
#include "os/perf/perf_rings.h"
#include "symbols/kallsyms.h"
#include "tracer/sampling/sampling.h"

struct counter {
    const char *name;
    struct perf_meaning meaning;
    uint16_t flags;      /* enum counter_flag */
    struct error reason; /* why it is unavailable */
};

struct sampling {
    enum sampler sampler; /* SAMPLER_AUTO if no samples are wanted */
    const char *name;
    struct perf_event_attr attr; /* without samples, a dummy that only tells of tasks */
    uint16_t flags;              /* enum sampler_flag */
    uint32_t frequency;
    uint64_t period;     /* 0 if the kernel varies it */
    struct error reason; /* why perf events are not used */
};

struct ticks {
    uint64_t user;
    uint64_t kernel;
};

struct profiler {
    struct sampling sampling;
    struct counter *counters;
    size_t counter_count;
    struct perf_core_kinds core_kinds;
    struct counter_set *shared_sets; /* those that are inherited, or count on a CPU */
    struct perf_rings *rings;        /* or null */
    struct perf_task *perf_tasks;    /* these two are as the rings' records tell */
    struct sampled_process *sampled_processes;
    struct code_maps *code_maps;
    struct kallsyms kallsyms;
    struct sampled_thread *sampled; /* the tracees, by serial */
    struct frame_distance *distances;
    struct u32_vector frames; /* room for one stack */
    pid_t command;            /* until it is reaped; or 0 */
    bool awaits_command;      /* no code of it has been mapped, so its counts mean nothing yet */
    struct ticks ticks;
    uint64_t losses[LOSS_COUNT];
    uint64_t losses_sent[LOSS_COUNT];
    uint64_t drained_until;
    uint64_t next_drain;
    uint64_t next_census;
    uint64_t next_poll;
    unsigned jitter; /* the state of its random numbers */
};

extern const struct feature sampling_feature;

static inline bool sampling_wants(const struct trace *trace, enum want want)
{
    return trace->options->wants & want;
}

static inline bool sampling_covers_all_cpus(const struct trace *trace)
{
    return trace->options->profiler.all_cpus;
}

#endif
