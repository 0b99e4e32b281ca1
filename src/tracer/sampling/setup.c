/* Choosing the means of measuring, and opening the events. */
#include "os/perf/thread_figures.h"
#include "os/ptrace/refusal.h"
#include "tracer/core/code.h"
#include "tracer/core/gate.h"
#include "tracer/sampling/counting.h"
#include "tracer/sampling/machine.h"
#include "tracer/sampling/method.h"
#include "tracer/sampling/perf_tasks.h"

#include <errno.h>
#include <unistd.h>

static bool plan_counters(struct profiler *profiler, struct error *error)
{
    const struct sampling_options *options = &profiler->trace->options->sampling;
    const struct buffer *names = &options->counters;
    uint16_t common = COUNTER_UNAVAILABLE;

    for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1) {
        profiler->counters =
            memory_extend(profiler->counters, profiler->counter_count, sizeof *profiler->counters);
        struct counter *counter = &profiler->counters[profiler->counter_count++];

        *counter = (struct counter){0};
        if (!method_for_counter(names->data + at, options->all_cpus, counter, error))
            return false;
        common &= counter->flags;
        if (!profiler->core_kinds.count && perf_depends_on_core(&counter->meaning.attr))
            profiler->core_kinds = perf_find_core_kinds(PERF_UNITS);
    }
    if (common && profiler->counter_count && !profiler->trace->options->quiet)
        notice("%s cannot be counted: %s", profiler->counters->name,
               profiler->counters->reason.text);
    return true;
}

bool sampling_polls(const struct profiler *profiler)
{
    return profiler->sampling.sampler == SAMPLER_PTRACE || sampling_wants(profiler, WANT_OFF_CPU);
}

/* An inherited counter gives only the family's sum, and /proc forgets a thread when it ends. */
static bool needs_tracees(const struct profiler *profiler)
{
    const uint32_t own_wants =
        WANT_SAMPLES | WANT_COUNTERS | WANT_STACKS | WANT_LINES | WANT_FUNCTIONS;
    const struct live_options *options = profiler->trace->options;

    for (size_t i = 0; i < profiler->counter_count; i++)
        if (profiler->counters[i].flags & COUNTER_FROM_PROC || options->sampling.by_task ||
            !options->follow)
            return true;
    return !profiler->trace->spares_calls || options->wants & ~own_wants ||
           options->engine != ENGINE_AUTO || options->kill_on_exit ||
           gate_must_stay_clean(options) || sampling_polls(profiler);
}

static void keep_set(struct profiler *profiler, struct counter_set *set)
{
    struct counter_set **end = &profiler->shared_sets;

    /* Those of CPUs stay in their order. */
    while (*end && set->cpu != PERF_ANY)
        end = &(*end)->next;
    set->next = *end;
    *end = set;
}

/* Sets errno on failure. The events that tell of births come last, so that a birth that is told is
 * of a thread that has inherited them all. */
static bool open_on(struct profiler *profiler, pid_t tid, bool from_exec)
{
    struct perf_event_attr attr = profiler->sampling.attr;

    if (profiler->trace->untraced && profiler->counter_count) {
        struct counter_set *set = counting_open(profiler, tid, PERF_ANY,
                                                from_exec ? COUNT_FAMILY_FROM_EXEC : COUNT_FAMILY);

        if (!set)
            return false;
        keep_set(profiler, set);
    }
    attr.inherit = true;
    attr.disabled = attr.enable_on_exec = from_exec;
    return !profiler->rings || perf_rings_add(profiler->rings, &attr, tid);
}

static bool open_on_cpus(struct profiler *profiler, struct error *error)
{
    struct id_list cpus = perf_online_cpus();
    bool good =
        !profiler->rings || perf_rings_add(profiler->rings, &profiler->sampling.attr, PERF_ANY);

    for (size_t i = 0; good && profiler->counter_count && i < cpus.count; i++) {
        struct counter_set *set = counting_open(profiler, PERF_ANY, cpus.ids[i], COUNT_ALONE);

        good = set;
        if (set)
            keep_set(profiler, set);
    }
    if (!good)
        error_set(error, "cannot open perf events on every CPU: %s", perf_describe_failure(errno));
    free(cpus.ids);
    return good;
}

static bool check_polling(const struct profiler *profiler, struct error *error)
{
    enum engine engine = profiler->trace->options->engine;
    const char *what =
        sampling_wants(profiler, WANT_OFF_CPU) ? "--profile=wall" : "sampling without perf events";

    if (engine != ENGINE_AUTO && engine != ENGINE_PTRACE)
        return error_set(error, "%s needs --engine=ptrace", what);
    if (live_wants_functions(profiler->trace->options))
        return error_set(
            error, "%s cannot go with hooks in functions, as of --funcs or --locks=hold", what);
    return thread_figures_times(gettid(), &(struct thread_times){0}) ||
           error_set(error, "%s needs /proc/PID/schedstat, which this kernel does not keep", what);
}

bool sampling_create(struct trace *trace, struct error *error)
{
    const struct live_options *options = trace->options;

    if (!(options->wants & (WANT_SAMPLES | WANT_COUNTERS)) && !options->sampling.all_cpus &&
        !options->sampling.kernel_functions.count)
        return true;
    struct profiler *profiler = memory_zeroed(1, sizeof *profiler);

    profiler->trace = trace;
    profiler->untraced = sampling_untraced_run(profiler);
    trace_add_feature(trace, &sampling_feature, profiler);
    profiler->sampling.attr = perf_dummy();
    if ((options->sampling.all_cpus && !machine_is_allowed(options, error)) ||
        !plan_counters(profiler, error) ||
        (sampling_wants(profiler, WANT_SAMPLES) && !method_for_sampling(profiler, error)))
        return false;
    if (sampling_polls(profiler) && !check_polling(profiler, error))
        return false;
    if (profiler->sampling.sampler == SAMPLER_PERF)
        profiler->code_maps =
            code_maps_create(interner_objects(code_interner(trace)), CODE_MAPS_TOLD);
    profiler->sampling.attr.mmap = profiler->sampling.attr.mmap2 =
        !options->sampling.all_cpus || profiler->code_maps;
    profiler->sampling.attr.task = profiler->sampling.attr.comm =
        profiler->sampling.attr.comm_exec = true;
    if (options->sampling.all_cpus ||
        (!needs_tracees(profiler) && (profiler->sampling.sampler == SAMPLER_PERF ||
                                      perf_rings_are_possible(&(struct error){""}))))
        trace->untraced = &profiler->untraced;
    /* Only a living tracer can restart a wait that a sample has woken. And a poll that is late
     * comes just as a tracee has stopped, and finds it in no code. */
    trace->needs.living_tracer = trace->needs.punctual_wakeups = sampling_polls(profiler);
    /* Otherwise the reading would be part of the profile. */
    if (options->sampling.all_cpus && profiler->code_maps)
        kallsyms_read(&profiler->kallsyms);
    return true;
}

bool sampling_open(struct profiler *profiler, struct error *error)
{
    perf_make_room();
    return method_for_rings(profiler, error) &&
           (!sampling_covers_all_cpus(profiler) || open_on_cpus(profiler, error)) &&
           machine_open(profiler, error);
}

bool sampling_add_command(struct profiler *profiler, pid_t pid, struct error *error)
{
    if (!sampling_open(profiler, error) || !machine_add_process(profiler, pid, true, error))
        return false;
    if (sampling_covers_all_cpus(profiler))
        return true;
    if (!open_on(profiler, pid, true))
        return error_set(error, "cannot open perf events on the command: %s",
                         perf_describe_failure(errno));
    profiler->command = pid;
    profiler->awaits_command = profiler->rings;
    if (profiler->rings)
        perf_tasks_add_running(profiler, pid, pid)->sampled_process->awaits_code = true;
    return true;
}

static void explain_refusal(pid_t pid, int cause, struct error *reason)
{
    struct refusal refusal = refusal_gather(pid, cause == EACCES ? EPERM : cause);

    /* Neither another tracer nor Yama prevents perf_event_open. */
    refusal.target.tracer = 0;
    refusal.yama_scope = 0;
    if (cause == EACCES || cause == ESRCH)
        refusal_explain(&refusal, reason);
    else
        error_set(reason, "%s", perf_describe_failure(cause));
}

/* Threads may be created meanwhile. A thread that inherits our events has a PERF_RECORD_FORK in the
 * rings, so this ends when a pass finds no thread without events. The child of a clone that is
 * under way as we open them has that record too, but no events, and nothing shows the difference.
 */
bool sampling_add_process(struct profiler *profiler, pid_t pid, struct error *error)
{
    bool reached = false;
    int cause = ESRCH;
    unsigned passes = 0;

    for (bool found = profiler->rings; found; passes++) {
        struct id_list threads = procfs_threads(pid);
        uint64_t missed = 0;

        found = false;
        for (size_t i = 0; i < threads.count; i++) {
            pid_t tid = threads.ids[i];

            if (perf_tasks_find(profiler, tid) || perf_rings_hold_birth(profiler->rings, tid)) {
                reached = true;
            } else if (open_on(profiler, tid, false)) {
                perf_tasks_add_running(profiler, pid, tid);
                found = reached = true;
            } else if (errno != ESRCH) {
                cause = errno;
                missed++;
            } else if (tid != pid && passes < PROCFS_MOST_PASSES) {
                found = true;
            }
        }
        profiler->losses[LOSS_THREADS] += found ? 0 : missed;
        free(threads.ids);
    }
    if (!reached && profiler->rings)
        explain_refusal(pid, cause, error);
    return (reached || !profiler->rings) && machine_add_process(profiler, pid, false, error);
}
