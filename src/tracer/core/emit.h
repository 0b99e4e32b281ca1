/* Queues events, stamped with the trace's present time, and delivers them. Nothing is queued for a
 * tracee that is not reported on. */
#ifndef TRACER_CORE_EMIT_H
#define TRACER_CORE_EMIT_H

#include "tracer/core/trace.h"

/* Sends EVENT_START and enters STAGE_TRACING. */
void emit_start(struct trace *trace, const char *execname);
void emit_bare(struct trace *trace, enum event_kind kind);
void emit_gap(struct trace *trace, enum gap gap);
/* An event of a fixed size, whose head is filled in here but for its flags. The tracee may be null.
 */
void emit_plain(struct trace *trace, const struct tracee *tracee, enum event_kind kind,
                const void *event, size_t size);
/* For a frequent event, of a tracee that is reported on: queues it, and leaves all but its head for
 * the caller to write at once. The size is a multiple of EVENT_ALIGNMENT. */
static inline void *emit_begin(struct trace *trace, const struct tracee *tracee,
                               enum event_kind kind, size_t size, uint16_t flags)
{
    struct event *event = (void *)buffer_reserve(&trace->events, size);

    trace->events.size += size;
    *event = (struct event){(uint32_t)size, (uint16_t)kind, flags, tracee->serial,
                            MAX(trace->now, trace->origin) - trace->origin};
    return event;
}

/* Sends a whole event that has no task, such as a frame. */
void emit_definition(struct trace *trace, const struct event *event);

/* Sends a whole event of the profiler's, for the task with that serial, or for none. */
void emit_measured(struct trace *trace, uint64_t serial, enum event_kind kind, const void *event,
                   size_t size);

void emit_task(struct trace *trace, struct tracee *tracee, const struct tracee *creator,
               pid_t parent_pid);
void emit_exec(struct trace *trace, struct tracee *tracee);
void emit_name_if_changed(struct trace *trace, struct tracee *tracee);
/* For each call. None tells that a title has changed, so it is read ever more seldom. */
void emit_title(struct trace *trace, const struct tracee *tracee);
void emit_exit(struct trace *trace, const struct tracee *tracee, int status, uint16_t flags);
void emit_stop(struct trace *trace, const struct tracee *tracee, int signal);
/* Sends the tracee's held signal, if it has one. */
void emit_held_signal(struct trace *trace, struct tracee *tracee);
/* Sends its pending call as it stands, as having lasted until `end`. */
void emit_call(struct trace *trace, const struct tracee *tracee, enum event_kind kind,
               uint64_t end);
/* Each of these two sends nothing if there is nothing to tell. */
void emit_ticks(struct trace *trace, const struct tracee *tracee, enum event_kind kind,
                struct event_cpu ticks);
void emit_peak_memory(struct trace *trace, const struct tracee *tracee);
void emit_operation(struct trace *trace, const struct tracee *tracee,
                    const struct event_call *operation, const struct buffer *chunks,
                    uint64_t began);
void emit_cpu_time(struct trace *trace, const struct tracee *tracee, uint64_t used_ns);
void emit_schedule(struct trace *trace, const struct tracee *tracee,
                   const struct event_schedule *event);

/* Delivers the trace's queue. If the consumer can take no more, the trace enters STAGE_SILENT. */
void emit_deliver_now(struct trace *trace);
void emit_fall_silent(struct trace *trace);

/* Empties a queue. Returns false if the consumer can take no more. */
bool emit_deliver(const struct live_consumer *consumer, struct buffer *events);

#endif
