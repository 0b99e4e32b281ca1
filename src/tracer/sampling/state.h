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

/* What tracepoints and ftrace tell. Each part is null, or empty, unless it is wanted. */
struct machine {
    VECTOR(struct watch *) watches;
    struct pid_vector own_pids;
    pid_t unborn; /* the command, which is ours too until it calls execve; or 0 */
    struct block_requests *requests;
    struct page_cache *cache;
    struct kernel_functions *functions;
    struct ticks ticks; /* the machine's, as of `ticks_time` */
    uint64_t ticks_time;
    uint64_t next_totals; /* 0 if there are none to send */
};

struct profiler {
    struct trace *trace;
    struct untraced_run untraced;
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
    struct machine machine;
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
    uint64_t last_poll;
    uint64_t next_poll;
    int64_t advance_ns; /* that of threads which have settled, and is not yet made up for */
    uint64_t hold_ns;   /* how long a sample has lately kept its thread stopped */
    bool has_missed_interpreter;
    unsigned jitter; /* the state of its random numbers */
};

extern const struct feature sampling_feature;
struct untraced_run sampling_untraced_run(struct profiler *profiler);

/* Whether it looks at the threads itself, which goes with no engine but ptrace. */
bool sampling_polls(const struct profiler *profiler);

/* Before the first process is added, and after the last fork. sampling_add_command does this
 * itself.
 */
bool sampling_open(struct profiler *profiler, struct error *error);
/* These two come before the trace starts: a command that has yet to exec, or a running process.
 * For the latter, the error is only the reason. */
bool sampling_add_command(struct profiler *profiler, pid_t pid, struct error *error);
bool sampling_add_process(struct profiler *profiler, pid_t pid, struct error *error);
/* Just after a tracee's EVENT_TASK, at its exec, and just before its EVENT_EXIT. */
void sampling_begin_tracee(void *state, const struct tracee *tracee);
void sampling_note_exec(void *state, const struct tracee *tracee);
void sampling_end_tracee(void *state, const struct tracee *tracee, bool superseded);
void sampling_note_stop(struct profiler *profiler, struct tracee *tracee);
/* Whether we have yet to serve a tracee that we interrupted. None counts if `overdue`. */
bool sampling_is_unsettled(struct profiler *profiler, bool overdue);

/* Whether some process that was launched or named, or a descendant, is still to be measured. */
bool sampling_has_family(const void *state);
void sampling_visit_family(void *state, void (*visit)(void *context, pid_t pid, const char *name),
                           void *context);

static inline bool sampling_wants(const struct profiler *profiler, enum want want)
{
    return profiler->trace->options->wants & want;
}

static inline bool sampling_covers_all_cpus(const struct profiler *profiler)
{
    return profiler->trace->options->sampling.all_cpus;
}

#endif
