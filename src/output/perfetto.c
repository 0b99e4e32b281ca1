#include "output/perfetto.h"

#include "abi/names.h"
#include "base/array.h"
#include "base/clock.h"
#include "base/json.h"
#include "event/start.h"
#include "model/traffic.h"
#include "output/call_theme.h"
#include "output/listing_line.h"
#include "output/perfetto_code.h"
#include "output/perfetto_event.h"
#include "output/perfetto_machine.h"

#include <stdlib.h>

/* Counters are rates over windows of this length. */
#define WINDOW (10 * MILLISECOND)

enum counter { COUNTER_CALLS, COUNTER_ERRORS, COUNTER_IN, COUNTER_OUT, COUNTERS };

struct track {
    uint64_t process;
    int32_t pid;
    int32_t exec_tid; /* of a thread that is taking the leader's id by an exec; or 0 */
    uint64_t window;
    uint64_t counts[COUNTERS];
    uint64_t shown[COUNTERS];
    uint64_t user_ticks;
    uint64_t kernel_ticks;
    UT_hash_handle hh;
};

struct perfetto {
    struct writer *out;
    struct listing *listing;
    struct track *tracks;
    struct perfetto_code code;
    struct perfetto_machine machine;
    struct track *track; /* of the event in hand */
    bool begun;
    bool of_machine;
};

static void add_slice(const struct listing_line *line, struct buffer *out)
{
    struct track *track = ((struct perfetto *)line->context)->track;
    const struct event_call *call = line->walk->call;
    char room[CALL_NAME_SIZE];

    /* Slices of one thread must not overlap, and that exec began while the leader was in a call. */
    trace_event_open(out, "X", call_name(call, room), track->pid,
                     track->exec_tid ?: line->task->tid, line->time_ns);
    track->exec_tid = 0;
    trace_event_add_time(out, "dur", call->duration_ns);
    json_text(out, "cat", call_theme_name(call_theme_of(line->walk->row)));
    walk_arguments(line->walk);
    /* The result joins the arguments, since a viewer shows nothing outside them. */
    out->size--;
    listing_add_result_json(out, line->walk);
}

static void open_instant(const struct listing_line *line, const char *category, const char *name)
{
    struct buffer *out = line->emitter->out;

    trace_event_open(out, "i", name ? name : category, line->task->process->pid, line->task->tid,
                     line->time_ns);
    json_text(out, "s", "t");
    json_text(out, "cat", category);
    json_open_object(out, "args");
}

static void add_line(const struct listing_line *line)
{
    const struct event *event = line->event;
    struct buffer *out = line->emitter->out;

    if (line->walk) {
        add_slice(line, out);
    } else if (event->kind == EVENT_SIGNAL) {
        open_instant(line, "signal", signal_name(EVENT_AS(event_signal, event)->number));
        decode_signal_info(EVENT_AS(event_signal, event), &line->depth, line->emitter);
    } else if (event->kind == EVENT_STOP) {
        open_instant(line, "signal", "stopped");
        json_signed(out, "signal", EVENT_AS(event_stop, event)->signal);
    } else {
        open_instant(line, "exit", event->flags & EXIT_RELEASED ? "detached" : NULL);
        listing_add_exit_json(out, EVENT_AS(event_exit, event));
    }
    trace_event_close(out);
}

static void add_name(struct buffer *out, const char *what, const struct task *task,
                     const char *name)
{
    trace_event_open(out, "M", what, task->process->pid, task->tid, 0);
    json_open_object(out, "args");
    json_text(out, "name", name);
    trace_event_end_line(out);
}

static void add_counter(struct buffer *out, const struct track *track, const char *name,
                        const char *unit, uint64_t time_ns, uint64_t value)
{
    trace_event_open(out, "C", name, track->pid, track->pid, time_ns);
    json_open_object(out, "args");
    json_unsigned(out, unit, value);
    trace_event_end_line(out);
}

/* A counter keeps its value until the next, so only changes are written. */
static void close_window(struct buffer *out, struct track *track)
{
    static const char *const names[COUNTERS] = {"calls", "errors", "bytes in", "bytes out"};

    for (size_t i = 0; i < COUNTERS; i++) {
        if (track->counts[i] != track->shown[i])
            add_counter(out, track, names[i], "per second", track->window * WINDOW,
                        track->counts[i] * (SECOND / WINDOW));
        track->shown[i] = track->counts[i];
        track->counts[i] = 0;
    }
    track->window++;
}

static void advance(struct buffer *out, struct track *track, uint64_t window)
{
    /* The second one is empty, and brings the counters down for the pause that follows. */
    for (int i = 0; i < 2 && track->window < window; i++)
        close_window(out, track);
    track->window = MAX(track->window, window);
}

static void count_call(struct buffer *out, struct track *track, const struct event_call *call,
                       bool counts_bytes)
{
    struct evidence evidence = evidence_of_call(call);
    struct traffic traffic;

    advance(out, track, call->head.time_ns / WINDOW);
    track->counts[COUNTER_CALLS]++;
    track->counts[COUNTER_ERRORS] += event_call_errno(call) != 0;
    if (!counts_bytes)
        return;
    traffic_measure(call, call_of_event(call), &evidence, &traffic);
    for (unsigned i = 0; i < traffic.count; i++)
        track->counts[traffic.ends[i].outward ? COUNTER_OUT : COUNTER_IN] += traffic.ends[i].bytes;
}

static void count_cpu(struct buffer *out, struct track *track, const struct event_cpu *cpu,
                      const struct model *model)
{
    uint64_t ticks_per_second = MAX(model->start->ticks_per_second, 1);

    track->user_ticks += cpu->user_ticks;
    track->kernel_ticks += cpu->kernel_ticks;
    if (cpu->user_ticks)
        add_counter(out, track, "user CPU", "ms", cpu->head.time_ns,
                    track->user_ticks * 1000 / ticks_per_second);
    if (cpu->kernel_ticks)
        add_counter(out, track, "system CPU", "ms", cpu->head.time_ns,
                    track->kernel_ticks * 1000 / ticks_per_second);
}

static struct track *find_track(struct perfetto *perfetto, const struct process *process)
{
    struct track *track;

    HASH_FIND(hh, perfetto->tracks, &process->serial, sizeof process->serial, track);
    if (!track) {
        track = memory_zeroed(1, sizeof *track);
        *track = (struct track){.process = process->serial, .pid = process->pid};
        HASH_ADD(hh, perfetto->tracks, process, sizeof track->process, track);
    }
    return track;
}

static void close_track(struct perfetto *perfetto, struct track *track)
{
    advance(&perfetto->out->pending, track, NEVER);
    HASH_DEL(perfetto->tracks, track);
    free(track);
}

static void begin(struct perfetto *perfetto, const struct event_start *start)
{
    struct buffer *out = &perfetto->out->pending;
    const char *name = start_property(start, PROPERTY_EXECNAME);

    json_open_object(out, NULL);
    json_text(out, "displayTimeUnit", "ns");
    json_open_object(out, "otherData");
    json_text(out, "program", name ? name : "unknown");
    json_text(out, "engine", engine_name(start->engine));
    json_unsigned(out, "epoch_ns", start->epoch_ns);
    json_close_object(out);
    json_open_array(out, "traceEvents");
    buffer_add_char(out, '\n');
    perfetto->begun = true;
    perfetto->of_machine = start->head.flags & START_MACHINE;
}

struct perfetto *perfetto_create(const struct listing_options *options, struct writer *out)
{
    struct perfetto *perfetto = memory_zeroed(1, sizeof *perfetto);
    struct listing_options own = *options;

    own.json = own.paths = true;
    perfetto->out = out;
    perfetto->listing = listing_create(&own, out);
    listing_set_form(perfetto->listing, add_line, perfetto);
    return perfetto;
}

void perfetto_add(struct perfetto *perfetto, const struct event *event, const struct model *model,
                  const struct task *task)
{
    struct buffer *out = &perfetto->out->pending;

    if (event->kind == EVENT_START)
        begin(perfetto, model->start);
    if (event->kind == EVENT_SAMPLER)
        perfetto->code.counts_events = !(event->flags & SAMPLER_TIMED);
    if (perfetto->of_machine) {
        perfetto_machine_add(&perfetto->machine, event, task, out);
        writer_commit(perfetto->out);
    }
    if (!task || event->kind == EVENT_BLOCKED)
        return;
    struct track *track = perfetto->track = find_track(perfetto, task->process);

    /* Of the whole machine, neither a task's status nor the time of its end is known. */
    if (perfetto->of_machine && event->kind == EVENT_EXIT)
        listing_skip(perfetto->listing, event);
    else
        listing_show(perfetto->listing, event, model, task);
    perfetto_code_add(&perfetto->code, event, model, task, out);
    if (event->kind == EVENT_CALL) {
        /* Some calls give their sizes only in memory, which a trace of the machine lacks. */
        count_call(out, track, EVENT_AS(event_call, event), !perfetto->of_machine);
    } else if (event->kind == EVENT_CPU) {
        count_cpu(out, track, EVENT_AS(event_cpu, event), model);
    } else if (event->kind == EVENT_TASK || event->kind == EVENT_NAME ||
               event->kind == EVENT_EXEC) {
        add_name(out, "thread_name", task, task->name);
        if (task->tid == track->pid)
            add_name(out, "process_name", task, task->name);
    } else if (event->kind == EVENT_EXIT && event->flags & EXIT_SUPERSEDED) {
        track->exec_tid = EVENT_AS(event_exit, event)->status;
    } else if (event->kind == EVENT_EXIT && task->process->tasks == 1) {
        close_track(perfetto, track);
    }
    writer_commit(perfetto->out);
}

void perfetto_close(struct perfetto *perfetto, const struct model *model)
{
    struct buffer *out = &perfetto->out->pending;

    perfetto_code_close(&perfetto->code, model, out);
    while (perfetto->tracks)
        close_track(perfetto, perfetto->tracks);
    if (perfetto->begun) {
        /* Every other event ends with a comma. */
        trace_event_open(out, "i", "end of trace", 0, 0, model->time_ns);
        json_text(out, "s", "g");
        buffer_add_text(out, "}\n]}\n");
    }
    listing_free(perfetto->listing);
    free(perfetto);
}
