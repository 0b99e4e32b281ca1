#include "tracer/sampling/method.h"

#include "arch/frame.h"
#include "os/perf/thread_figures.h"
#include "tracer/sampling/interpreted.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

/* Neither is a round number, so as not to keep step with the program's own timers. */
enum { PERF_FREQUENCY = 999, PTRACE_FREQUENCY = 499, HIGHEST_PTRACE_FREQUENCY = 10000 };
enum { PLAIN_RING = 256 << 10, LARGE_RING = 4 << 20, SAMPLES_IN_A_RING = 32 };
enum { LARGEST_STACK_COPY = 32 << 10, SMALLEST_STACK_COPY = 8 << 10 };

/* Settles for user mode where the kernel is closed to us. Returns false with the reason. */
static bool fit_to_privilege(struct perf_meaning *meaning, bool all_cpus, struct error *reason)
{
    struct perf_event_attr *attr = &meaning->attr;

    if (meaning->in_kernel && attr->exclude_kernel)
        return error_set(reason, "it happens only in the kernel");
    int cause = perf_try(attr, all_cpus);

    if ((cause == EACCES || cause == EPERM) && !meaning->mode_chosen && !meaning->in_kernel) {
        attr->exclude_kernel = attr->exclude_hv = true;
        cause = perf_try(attr, all_cpus);
    }
    if (cause)
        perf_explain(attr, cause, reason);
    return cause == 0;
}

bool method_for_counter(const char *name, bool all_cpus, struct counter *counter,
                        struct error *error)
{
    struct perf_meaning *meaning = &counter->meaning;
    enum perf_lookup lookup = perf_names_find(name, meaning, &counter->reason);

    if (lookup == PERF_UNKNOWN)
        return error_set(error, "%s", counter->reason.text);
    counter->name = name;
    counter->flags = meaning->timed ? COUNTER_TIMED : 0;
    /* The clocks count on in either mode, whatever they are told. */
    if (meaning->timed && meaning->mode_chosen) {
        counter->flags |= COUNTER_UNAVAILABLE;
        error_set(&counter->reason, "a clock cannot tell user mode from the kernel");
    } else if (lookup == PERF_FOUND && fit_to_privilege(meaning, all_cpus, &counter->reason)) {
        if (meaning->attr.exclude_kernel && !meaning->mode_chosen && !meaning->timed)
            counter->flags |= COUNTER_USER_ONLY;
    } else if (!all_cpus && !meaning->mode_chosen &&
               thread_figures_read(gettid(), meaning->figure, &(uint64_t){0})) {
        counter->flags |= COUNTER_FROM_PROC;
    } else {
        counter->flags |= COUNTER_UNAVAILABLE;
    }
    return true;
}

/* The kernel's own events come one by one, so each is sampled unless the user says otherwise. */
static void choose_pace(const struct sampling_options *options, const struct perf_meaning *meaning,
                        uint32_t usual_frequency, struct sampling *sampling)
{
    bool is_hardware =
        meaning->attr.type != PERF_TYPE_SOFTWARE && meaning->attr.type != PERF_TYPE_TRACEPOINT;

    sampling->frequency = 0;
    sampling->period = options->period;
    if (!options->period && (options->frequency || meaning->timed || is_hardware))
        sampling->frequency = (uint32_t)options->frequency ?: usual_frequency;
    if (!options->period)
        sampling->period = meaning->timed ? SECOND / sampling->frequency : !sampling->frequency;
}

static bool check_pace(const struct sampling *sampling, uint64_t highest, struct error *error)
{
    uint64_t frequency = sampling->frequency;

    if (!frequency && sampling->flags & SAMPLER_TIMED)
        frequency = SECOND / sampling->period;
    return frequency <= highest ||
           error_set(error, "%" PRIu64 " samples a second are too many: %s allows %" PRIu64,
                     frequency,
                     sampling->sampler == SAMPLER_PERF ? "kernel.perf_event_max_sample_rate"
                                                       : "sampling with ptrace",
                     highest);
}

static void ask_for_stacks(struct perf_event_attr *attr, size_t ring_size)
{
    attr->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr->exclude_callchain_user = true;
    attr->exclude_callchain_kernel = attr->exclude_kernel;
    attr->sample_regs_user = frame_sample_mask();
    attr->sample_stack_user =
        (uint32_t)MAX(MIN(ring_size / SAMPLES_IN_A_RING, LARGEST_STACK_COPY), SMALLEST_STACK_COPY);
}

bool method_for_rings(struct profiler *profiler, struct error *error)
{
    bool samples = profiler->sampling.sampler == SAMPLER_PERF;
    bool with_stacks = samples && sampling_wants(profiler, WANT_STACKS);
    bool watches = live_watches_machine(profiler->trace->options);
    struct error reason;

    if (!samples && !watches && (!profiler->trace->untraced || sampling_covers_all_cpus(profiler)))
        return true;
    profiler->rings = perf_rings_create(with_stacks || watches ? LARGE_RING : PLAIN_RING, &reason);
    if (!profiler->rings)
        return error_set(error, "cannot use perf events: %s", reason.text);
    if (with_stacks)
        ask_for_stacks(&profiler->sampling.attr, perf_rings_size(profiler->rings));
    return true;
}

/* Returns false with the sampling's reason set. */
static bool use_perf(struct profiler *profiler, struct perf_meaning *meaning)
{
    struct sampling *sampling = &profiler->sampling;
    struct perf_event_attr *attr = &meaning->attr;

    choose_pace(&profiler->trace->options->sampling, meaning,
                (uint32_t)MIN(PERF_FREQUENCY, perf_highest_frequency()), sampling);
    attr->freq = !sampling->period;
    attr->sample_period = sampling->period ?: MIN(sampling->frequency, perf_highest_frequency());
    attr->sample_type = attr->freq ? PERF_SAMPLE_PERIOD : 0;
    attr->exclude_idle = meaning->timed;
    if (!fit_to_privilege(meaning, sampling_covers_all_cpus(profiler), &sampling->reason))
        return false;
    if (!perf_rings_are_possible(&sampling->reason))
        return false;
    sampling->attr = *attr;
    sampling->sampler = SAMPLER_PERF;
    sampling->reason.text[0] = '\0';
    if (attr->exclude_kernel)
        sampling->flags |= SAMPLER_USER_ONLY;
    return true;
}

/* Polling leaves calls no hooks, which matters little if each stops for its stack anyway. */
static bool stops_are_better(struct profiler *profiler)
{
    const struct live_options *options = profiler->trace->options;
    const struct sampling_options *asked = &options->sampling;

    if (asked->sampler != SAMPLER_AUTO || asked->event || asked->all_cpus || asked->period ||
        asked->frequency > HIGHEST_PTRACE_FREQUENCY || live_wants_functions(options) ||
        (options->engine != ENGINE_AUTO && options->engine != ENGINE_PTRACE) ||
        !(profiler->trace->spares_calls || options->wants & (WANT_STACKS | WANT_OFF_CPU)) ||
        !interpreted_is_likely(options))
        return false;
    error_set(&profiler->sampling.reason, "Python's frames can be read only at a stop");
    return true;
}

bool method_for_sampling(struct profiler *profiler, struct error *error)
{
    const struct sampling_options *options = &profiler->trace->options->sampling;
    struct sampling *sampling = &profiler->sampling;
    struct perf_meaning meaning;

    sampling->name = options->event ?: options->all_cpus ? "cpu-clock" : "task-clock";
    enum perf_lookup lookup = perf_names_find(sampling->name, &meaning, &sampling->reason);

    if (lookup == PERF_UNKNOWN)
        return error_set(error, "%s", sampling->reason.text);
    if (sampling_wants(profiler, WANT_OFF_CPU) && !meaning.timed)
        return error_set(error, "--profile=wall samples time, so it cannot go with --event %s",
                         sampling->name);
    sampling->flags = (meaning.timed ? SAMPLER_TIMED : 0) | (options->all_cpus * SAMPLER_ALL_CPUS);
    if (options->sampler != SAMPLER_PTRACE && lookup == PERF_FOUND && !stops_are_better(profiler) &&
        use_perf(profiler, &meaning))
        return check_pace(sampling, perf_highest_frequency(), error);
    if (options->sampler == SAMPLER_PTRACE && (!meaning.timed || meaning.attr.exclude_user))
        return error_set(error, "--sampler=ptrace can sample only CPU time, not %s",
                         sampling->name);
    if (options->sampler == SAMPLER_PERF || options->all_cpus || !meaning.timed ||
        meaning.attr.exclude_user)
        return error_set(error, "cannot sample on %s: %s", sampling->name, sampling->reason.text);
    sampling->sampler = SAMPLER_PTRACE;
    sampling->flags |= SAMPLER_USER_ONLY;
    choose_pace(options, &meaning, PTRACE_FREQUENCY, sampling);
    return check_pace(sampling, HIGHEST_PTRACE_FREQUENCY, error);
}
