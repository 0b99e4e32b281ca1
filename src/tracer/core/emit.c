#include "tracer/core/emit.h"

#include "event/start.h"
#include "os/net/socket.h"
#include "os/proc/inner_ids.h"
#include "tracer/core/detach.h"
#include "tracer/core/job.h"
#include "tracer/core/usage.h"

#include <unistd.h>

/* Appends an event's fixed part, whose head is filled in here, and what follows it. */
static inline struct event *queue(struct trace *trace, const struct tracee *tracee,
                                  enum event_kind kind, const void *fixed, size_t fixed_size,
                                  const struct buffer *rest)
{
    size_t size = align_up(fixed_size + (rest ? rest->size : 0), EVENT_ALIGNMENT);
    char *bytes = buffer_reserve(&trace->events, size);
    struct event *event = (void *)bytes;

    memset(bytes + size - EVENT_ALIGNMENT, 0, EVENT_ALIGNMENT);
    memcpy(bytes, fixed, fixed_size);
    if (rest && rest->size)
        memcpy(bytes + fixed_size, rest->data, rest->size);
    trace->events.size += size;
    event->size = (uint32_t)size;
    event->kind = (uint16_t)kind;
    event->task = tracee ? tracee->serial : 0;
    event->time_ns = MAX(trace->now, trace->origin) - trace->origin;
    return event;
}

static void queue_for(struct trace *trace, const struct tracee *tracee, enum event_kind kind,
                      const void *event, size_t size)
{
    if (tracee ? trace_reports_on(trace, tracee) : trace->stage == STAGE_TRACING)
        queue(trace, tracee, kind, event, size, NULL);
}

static void add_selection(struct buffer *properties, const char *key,
                          const struct selection *selection)
{
    SCOPED_BUFFER text = {0};

    selection_describe(selection, &text);
    start_add_property(properties, key, buffer_text(&text));
}

static void add_watched(struct buffer *properties, const struct live_options *options)
{
    const struct buffer *names = &options->sampling.counters;
    SCOPED_BUFFER functions = {0};
    SCOPED_BUFFER counters = {0};

    function_set_describe(&options->functions, &functions);
    function_set_describe(&options->sampling.kernel_functions, &functions);
    for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1)
        buffer_add_format(&counters, "%s%s", at ? "," : "", names->data + at);
    if (functions.size)
        start_add_property(properties, PROPERTY_FUNCTIONS, buffer_text(&functions));
    if (counters.size)
        start_add_property(properties, PROPERTY_COUNTERS, buffer_text(&counters));
}

static void add_ports(struct buffer *properties, const struct live_options *options)
{
    SCOPED_BUFFER ports = {0};
    SCOPED_BUFFER udp_ports = {0};

    if (!options->pid_count)
        return;
    socket_add_listening_ports(options->pids[0], &ports);
    start_add_property(properties, PROPERTY_PORTS, buffer_text(&ports));
    socket_add_bound_udp_ports(options->pids[0], &udp_ports);
    start_add_property(properties, PROPERTY_UDP_PORTS, buffer_text(&udp_ports));
}

void emit_start(struct trace *trace, const char *execname)
{
    const struct live_options *options = trace->options;
    SCOPED_BUFFER properties = {0};
    SCOPED_BUFFER tracer = {0};
    struct event_start start = {
        .head.flags = (trace->job ? 0 : START_ATTACHED) |
                      (live_watches_machine(options) ? START_MACHINE : 0) |
                      (options->sampling.kernel_functions.count ? START_KERNEL_FUNCTIONS : 0),
        .epoch_ns = clock_read(CLOCK_REALTIME) - (clock_now() - trace->origin),
        .engine = trace->untraced              ? ENGINE_PERF
                  : trace->needs.records_calls ? ENGINE_FAST
                  : trace->filtered            ? ENGINE_SECCOMP
                                               : ENGINE_PTRACE,
        .wants = options->wants,
        .string_limit = options->string_limit,
        .ticks_per_second = (uint32_t)sysconf(_SC_CLK_TCK),
    };

    start_add_property(&properties, PROPERTY_EXECNAME, execname);
    buffer_add_signed(&tracer, getpid());
    start_add_property(&properties, PROPERTY_TRACER, buffer_text(&tracer));
    add_selection(&properties, PROPERTY_CALLS, options->calls);
    add_selection(&properties, PROPERTY_VERBOSE, options->verbose);
    add_watched(&properties, options);
    if (options->detail->exec_arguments || options->detail->exec_environment)
        start_add_property(&properties, PROPERTY_EXEC,
                           options->detail->exec_environment ? "environment" : "arguments");
    if (options->wants & WANT_PEERS)
        add_ports(&properties, options);
    queue(trace, NULL, EVENT_START, &start, sizeof start, &properties)->time_ns = 0;
    trace->stage = STAGE_TRACING;
    if (trace->filtered && trace->outer_filter)
        emit_gap(trace, GAP_OUTER_FILTER);
    FEATURES_CALL(trace, at_start);
}

void emit_bare(struct trace *trace, enum event_kind kind)
{
    queue_for(trace, NULL, kind, &(struct event){0}, sizeof(struct event));
}

void emit_gap(struct trace *trace, enum gap gap)
{
    struct event_gap event = {.gap = gap};

    if (!(trace->gaps & 1U << gap))
        queue_for(trace, NULL, EVENT_GAP, &event, sizeof event);
    trace->gaps |= 1U << gap;
}

void emit_plain(struct trace *trace, const struct tracee *tracee, enum event_kind kind,
                const void *event, size_t size)
{
    queue_for(trace, tracee, kind, event, size);
}

void emit_measured(struct trace *trace, uint64_t serial, enum event_kind kind, const void *event,
                   size_t size)
{
    if (trace->stage == STAGE_TRACING)
        queue(trace, NULL, kind, event, size, NULL)->task = serial;
}

void emit_definition(struct trace *trace, const struct event *event)
{
    queue_for(trace, NULL, event->kind, event, event->size);
}

static void emit_command(struct trace *trace, const struct tracee *tracee)
{
    enum { LONGEST_COMMAND = 32 << 10 };
    SCOPED_BUFFER words = {0};

    if (!(trace->options->wants & WANT_PROCESSES) || !trace_reports_on(trace, tracee) ||
        !procfs_read(tracee->tid, "cmdline", &words))
        return;
    struct event_command event = {
        .head.flags = words.size > LONGEST_COMMAND ? COMMAND_CUT : 0,
        .size = (uint32_t)MIN(words.size, LONGEST_COMMAND),
    };

    words.size = event.size;
    queue(trace, tracee, EVENT_COMMAND, &event, sizeof event, &words);
}

void emit_cpu_time(struct trace *trace, const struct tracee *tracee, uint64_t used_ns)
{
    struct event_cpu_time event = {.used_ns = used_ns};

    if (event.used_ns)
        queue_for(trace, tracee, EVENT_CPU_TIME, &event, sizeof event);
}

void emit_task(struct trace *trace, struct tracee *tracee, const struct tracee *creator,
               pid_t parent_pid)
{
    struct event_task event = {
        .head.flags = creator ? 0 : TASK_PREEXISTING,
        .process = tracee->process->serial,
        .creator = creator ? creator->serial : 0,
        .tid = tracee->tid,
        .pid = tracee->process->pid,
        .parent_pid = parent_pid,
    };
    SCOPED_BUFFER inner_ids = {0};

    procfs_name(tracee->tid, tracee->name);
    memcpy(event.name, tracee->name, sizeof event.name);
    if (trace->options->inner_ids)
        inner_ids_add(tracee->tid, &inner_ids);
    if (trace_reports_on(trace, tracee))
        queue(trace, tracee, EVENT_TASK, &event, sizeof event, &inner_ids);
    usage_begin(trace, tracee);
    FEATURES_CALL(trace, report_task, tracee);
    if (!creator && tracee->process->serial == tracee->serial)
        emit_command(trace, tracee);
}

void emit_exec(struct trace *trace, struct tracee *tracee)
{
    struct event_exec event = {0};

    FEATURES_CALL(trace, report_exec, tracee);
    procfs_name(tracee->tid, tracee->name);
    memcpy(event.name, tracee->name, sizeof event.name);
    queue_for(trace, tracee, EVENT_EXEC, &event, sizeof event);
    emit_command(trace, tracee);
}

void emit_name_if_changed(struct trace *trace, struct tracee *tracee)
{
    struct event_name event = {0};

    if (!trace_reports_on(trace, tracee))
        return;
    procfs_name(tracee->tid, event.name);
    if (!event.name[0] || strcmp(event.name, tracee->name) == 0)
        return;
    memcpy(tracee->name, event.name, sizeof event.name);
    queue_for(trace, tracee, EVENT_NAME, &event, sizeof event);
}

void emit_exit(struct trace *trace, const struct tracee *tracee, int status, uint16_t flags)
{
    struct event_exit event = {.head.flags = flags, .status = status};

    FEATURES_CALL(trace, report_exit, tracee, flags & EXIT_SUPERSEDED);
    queue_for(trace, tracee, EVENT_EXIT, &event, sizeof event);
}

void emit_stop(struct trace *trace, const struct tracee *tracee, int signal)
{
    struct event_stop event = {.signal = signal};

    queue_for(trace, tracee, EVENT_STOP, &event, sizeof event);
}

void emit_held_signal(struct trace *trace, struct tracee *tracee)
{
    if (!tracee->held_signal.number)
        return;
    struct {
        struct event_signal signal;
        struct chunk_stack chunk;
    } event = {tracee->held_signal,
               {{sizeof event.chunk, CHUNK_STACK, PHASE_ENTRY, 0}, tracee->held_signal_stack, 0}};

    queue_for(trace, tracee, EVENT_SIGNAL, &event,
              tracee->held_signal_stack ? sizeof event : sizeof event.signal);
    tracee->held_signal.number = 0;
}

void emit_title(struct trace *trace, const struct tracee *tracee)
{
    uint64_t calls = ++tracee->process->reported_calls;
    struct event_title event = {0};

    if (!(calls & (calls - 1)) && procfs_title(tracee->tid, event.text))
        emit_plain(trace, tracee, EVENT_TITLE, &event, sizeof event);
}

void emit_call(struct trace *trace, const struct tracee *tracee, enum event_kind kind, uint64_t end)
{
    const struct pending_call *call = &tracee->call;

    if (!call->reported || !trace_reports_on(trace, tracee))
        return;
    struct event_call *event =
        (void *)queue(trace, tracee, kind, &call->event, sizeof call->event, &call->chunks);
    uint64_t start = MAX(call->entered, trace->origin);

    end = MAX(end, start);
    event->head.time_ns = end - trace->origin;
    event->duration_ns = end - start;
}

void emit_ticks(struct trace *trace, const struct tracee *tracee, enum event_kind kind,
                struct event_cpu ticks)
{
    if (ticks.user_ticks || ticks.kernel_ticks)
        queue_for(trace, tracee, kind, &ticks, sizeof ticks);
}

void emit_peak_memory(struct trace *trace, const struct tracee *tracee)
{
    struct event_memory event = {.peak_bytes = procfs_peak_memory(tracee->tid)};

    if (event.peak_bytes <= trace->peak_memory)
        return;
    trace->peak_memory = event.peak_bytes;
    queue_for(trace, tracee, EVENT_MEMORY, &event, sizeof event);
}

void emit_operation(struct trace *trace, const struct tracee *tracee,
                    const struct event_call *operation, const struct buffer *chunks, uint64_t began)
{
    if (!trace_reports_on(trace, tracee))
        return;
    struct event_call *event =
        (void *)queue(trace, tracee, EVENT_OPERATION, operation, sizeof *operation, chunks);

    event->duration_ns = MIN(trace->now - MIN(began, trace->now), event->head.time_ns);
}

void emit_schedule(struct trace *trace, const struct tracee *tracee,
                   const struct event_schedule *event)
{
    queue_for(trace, tracee, EVENT_SCHEDULE, event, sizeof *event);
}

bool emit_deliver(const struct live_consumer *consumer, struct buffer *events)
{
    bool taken = true;

    for (size_t at = 0; taken && at < events->size;) {
        const struct event *event = (const void *)(events->data + at);

        taken = consumer->take(consumer->context, event);
        at += event->size;
    }
    events->size = 0;
    return taken;
}

void emit_fall_silent(struct trace *trace)
{
    trace->stage = STAGE_SILENT;
    trace->events.size = 0;
    /* A launched command's status is still to come. */
    if (!job_owes_status(trace))
        detach_request(trace, GOAL_LEAVE);
}

void emit_deliver_now(struct trace *trace)
{
    trace->unflushed |= trace->events.size != 0;
    if (!emit_deliver(trace->consumer, &trace->events))
        emit_fall_silent(trace);
}
