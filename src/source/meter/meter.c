/* The meter's life: choosing the means, opening the events, and what is due at certain times. */
#include "os/refusal.h"
#include "source/live/code.h"
#include "source/live/emit.h"
#include "source/live/gate.h"
#include "source/meter/counting.h"
#include "source/meter/members.h"
#include "source/meter/plan.h"
#include "source/meter/poller.h"
#include "source/meter/records.h"
#include "source/meter/watched.h"

#include <errno.h>
#include <unistd.h>

#define DRAIN_TIME (50 * MILLISECOND)
#define CENSUS_TIME (100 * MILLISECOND)
#define CENSUS_TIME_EACH MILLISECOND

static bool plan_counters(const struct trace *trace, struct error *error)
{
    const struct meter_options *options = &trace->options->meter;
    const struct buffer *names = &options->counters;
    struct meter *meter = trace->meter;
    uint16_t common = COUNTER_UNAVAILABLE;

    for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1) {
        meter->counters =
            memory_extend(meter->counters, meter->counter_count, sizeof *meter->counters);
        struct counter *counter = &meter->counters[meter->counter_count++];

        *counter = (struct counter){0};
        if (!plan_counter(names->data + at, options->all_cpus, counter, error))
            return false;
        common &= counter->flags;
    }
    if (common && meter->counter_count && !trace->options->quiet)
        notice("%s cannot be counted: %s", meter->counters->name, meter->counters->reason.text);
    return true;
}

bool meter_polls(const struct trace *trace)
{
    return trace->meter->sampling.sampler == SAMPLER_PTRACE || meter_wants(trace, WANT_OFF_CPU);
}

/* An inherited counter gives only the family's sum, and /proc forgets a thread when it ends. */
static bool needs_tracees(const struct trace *trace)
{
    const uint32_t own_wants = WANT_SAMPLES | WANT_COUNTERS | WANT_STACKS | WANT_LINES;
    const struct live_options *options = trace->options;
    const struct meter *meter = trace->meter;

    for (size_t i = 0; i < meter->counter_count; i++)
        if (meter->counters[i].flags & COUNTER_FROM_PROC || options->meter.by_task ||
            !options->follow)
            return true;
    return !trace->spares_calls || options->wants & ~own_wants || options->engine != ENGINE_AUTO ||
           options->kill_on_exit || gate_must_stay_clean(options) || meter_polls(trace);
}

static void keep_set(struct meter *meter, struct counter_set *set)
{
    struct counter_set **end = &meter->shared_sets;

    /* Those of CPUs stay in their order. */
    while (*end && set->cpu != PERF_ANY)
        end = &(*end)->next;
    set->next = *end;
    *end = set;
}

/* Sets errno on failure. The events that tell of births come last, so that a birth that is told is
 * of a thread that has inherited them all. */
static bool open_on(struct trace *trace, pid_t tid, bool from_exec)
{
    struct meter *meter = trace->meter;
    struct perf_event_attr attr = meter->sampling.attr;

    if (trace->untraced && meter->counter_count) {
        struct counter_set *set =
            counting_open(meter, tid, PERF_ANY, from_exec ? COUNT_FAMILY_FROM_EXEC : COUNT_FAMILY);

        if (!set)
            return false;
        keep_set(meter, set);
    }
    attr.inherit = true;
    attr.disabled = attr.enable_on_exec = from_exec;
    return !meter->rings || perf_rings_add(meter->rings, &attr, tid);
}

static bool open_on_cpus(struct trace *trace, struct error *error)
{
    struct meter *meter = trace->meter;
    struct id_list cpus = perf_online_cpus();
    bool good = !meter->rings || perf_rings_add(meter->rings, &meter->sampling.attr, PERF_ANY);

    for (size_t i = 0; good && meter->counter_count && i < cpus.count; i++) {
        struct counter_set *set = counting_open(meter, PERF_ANY, cpus.ids[i], COUNT_ALONE);

        good = set;
        if (set)
            keep_set(meter, set);
    }
    if (!good)
        error_set(error, "cannot open perf events on every CPU: %s", strerror(errno));
    free(cpus.ids);
    return good;
}

static bool check_polling(const struct trace *trace, struct error *error)
{
    enum engine engine = trace->options->engine;
    const char *what =
        meter_wants(trace, WANT_OFF_CPU) ? "--profile=wall" : "sampling without perf events";

    if (engine != ENGINE_AUTO && engine != ENGINE_PTRACE)
        return error_set(error, "%s needs --engine=ptrace", what);
    if (trace->breakpoints)
        return error_set(error, "%s cannot go with breakpoints, as of --funcs or --locks=hold",
                         what);
    return thread_figures_times(gettid(), &(struct thread_times){0}) ||
           error_set(error, "%s needs /proc/PID/schedstat, which this kernel lacks", what);
}

bool meter_create(struct trace *trace, struct error *error)
{
    const struct live_options *options = trace->options;

    if (!(options->wants & (WANT_SAMPLES | WANT_COUNTERS)))
        return true;
    struct meter *meter = trace->meter = memory_zeroed(1, sizeof *meter);

    meter->sampling.attr = perf_dummy();
    if ((options->meter.all_cpus && !perf_allows_all_cpus(error)) || !plan_counters(trace, error) ||
        (meter_wants(trace, WANT_SAMPLES) && !plan_sampling(trace, error)))
        return false;
    if (meter_polls(trace) && !check_polling(trace, error))
        return false;
    if (meter->sampling.sampler == SAMPLER_PERF)
        meter->atlas = atlas_create(book_objects(code_book(trace)), ATLAS_TOLD);
    meter->sampling.attr.task = meter->sampling.attr.comm = meter->sampling.attr.comm_exec = true;
    trace->untraced = options->meter.all_cpus ||
                      (!needs_tracees(trace) && (meter->sampling.sampler == SAMPLER_PERF ||
                                                 perf_rings_are_possible(&(struct error){""})));
    /* Otherwise the reading would be part of the profile. */
    if (options->meter.all_cpus && meter->atlas)
        kallsyms_read(&meter->kallsyms);
    return true;
}

bool meter_open(struct trace *trace, struct error *error)
{
    perf_make_room();
    return plan_rings(trace, error) &&
           (!meter_covers_all_cpus(trace) || open_on_cpus(trace, error));
}

bool meter_add_command(struct trace *trace, pid_t pid, struct error *error)
{
    if (!meter_open(trace, error))
        return false;
    if (meter_covers_all_cpus(trace))
        return true;
    if (!open_on(trace, pid, true))
        return error_set(error, "cannot open perf events on the command: %s", strerror(errno));
    trace->meter->command = pid;
    if (trace->meter->rings)
        members_add_running(trace, pid, pid)->household->awaits_exec = true;
    return true;
}

static void explain_refusal(pid_t pid, int cause, struct error *reason)
{
    struct refusal refusal = refusal_gather(pid, cause == EACCES ? EPERM : cause);

    /* Neither keeps perf events away. */
    refusal.target.tracer = 0;
    refusal.yama_scope = 0;
    if (cause == EACCES || cause == ESRCH)
        refusal_explain(&refusal, reason);
    else
        error_set(reason, "%s", strerror(cause));
}

/* Threads may be born while we work. Those that inherit our events are told of in the rings, so
 * this ends when a pass finds no other. */
bool meter_add_process(struct trace *trace, pid_t pid, struct error *error)
{
    struct meter *meter = trace->meter;
    bool reached = false;
    int cause = ESRCH;

    for (bool found = meter->rings; found;) {
        struct id_list threads = procfs_threads(pid);
        uint64_t missed = 0;

        found = false;
        for (size_t i = 0; i < threads.count; i++) {
            pid_t tid = threads.ids[i];

            if (members_find(meter, tid) || perf_rings_hold_birth(meter->rings, tid)) {
                reached = true;
            } else if (open_on(trace, tid, false)) {
                members_add_running(trace, pid, tid);
                found = reached = true;
            } else if (errno != ESRCH) {
                cause = errno;
                missed++;
            }
        }
        meter->losses[LOSS_THREADS] += found ? 0 : missed;
        free(threads.ids);
    }
    if (!reached && meter->rings)
        explain_refusal(pid, cause, error);
    return reached || !meter->rings;
}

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

void meter_report(struct trace *trace)
{
    struct meter *meter = trace->meter;

    for (struct counter_set *set = meter->shared_sets; set; set = set->next)
        counting_send(trace, set, 0, 0, 0);
    if (counts_ticks(trace))
        members_count_ticks(trace, true);
    records_drain(trace, trace->now);
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        struct watched *watched = watched_find(meter, tracee);

        if (watched)
            watched_report(trace, watched, tracee->tid);
    }
    for (uint32_t loss = 0; loss < LOSS_COUNT; loss++) {
        struct event_loss event = {.loss = loss, .count = meter->losses[loss]};

        if (event.count)
            emit_measured(trace, 0, EVENT_LOSS, &event, sizeof event);
        meter->losses[loss] = 0;
    }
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
