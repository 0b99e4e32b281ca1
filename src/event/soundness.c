#include "event/soundness.h"

#include "base/array.h"
#include "event/event.h"
#include "event/evidence.h"

#include <signal.h>

static size_t least_size(enum event_kind kind)
{
    static const size_t sizes[] = {
        [EVENT_START] = sizeof(struct event_start),
        [EVENT_TASK] = sizeof(struct event_task),
        [EVENT_NAME] = sizeof(struct event_name),
        [EVENT_EXEC] = sizeof(struct event_exec),
        [EVENT_EXIT] = sizeof(struct event_exit),
        [EVENT_CALL] = sizeof(struct event_call),
        [EVENT_BLOCKED] = sizeof(struct event_call),
        [EVENT_SIGNAL] = sizeof(struct event_signal),
        [EVENT_STOP] = sizeof(struct event_stop),
        [EVENT_CPU] = sizeof(struct event_cpu),
        [EVENT_WAIT] = sizeof(struct event_wait),
        [EVENT_GAP] = sizeof(struct event_gap),
        [EVENT_SCHEDULE] = sizeof(struct event_schedule),
        [EVENT_PENDING] = sizeof(struct event_call),
        [EVENT_FRAME] = sizeof(struct event_frame),
        [EVENT_STACK] = sizeof(struct event_stack),
        [EVENT_FUNCTION] = sizeof(struct event_function),
        [EVENT_PROBE] = sizeof(struct event_probe),
        [EVENT_HOLD] = sizeof(struct event_hold),
        [EVENT_BLOCK] = sizeof(struct event_block),
        [EVENT_STALL] = sizeof(struct event_stall),
        [EVENT_TITLE] = sizeof(struct event_title),
        [EVENT_COMMAND] = sizeof(struct event_command),
        [EVENT_CPU_TIME] = sizeof(struct event_cpu_time),
        [EVENT_SAMPLER] = sizeof(struct event_sampler),
        [EVENT_SAMPLE] = sizeof(struct event_sample),
        [EVENT_LOSS] = sizeof(struct event_loss),
        [EVENT_COUNTER] = sizeof(struct event_counter),
        [EVENT_OPERATION] = sizeof(struct event_call),
        [EVENT_MEMORY] = sizeof(struct event_memory),
        [EVENT_OVERHEAD] = sizeof(struct event_cpu),
        [EVENT_FAMILY_CPU] = sizeof(struct event_cpu),
        [EVENT_READING] = sizeof(struct event_reading),
        [EVENT_REQUEST] = sizeof(struct event_request),
        [EVENT_PAGES] = sizeof(struct event_pages),
    };

    return (size_t)kind < ARRAY_LENGTH(sizes) ? sizes[kind] : 0;
}

static const char *find_call_fault(const struct event_call *call)
{
    if (call->abi >= ABI_COUNT)
        return "a call has an unknown ABI";
    if (call->duration_ns > call->head.time_ns)
        return "a call began before the trace";
    return evidence_is_sound(call) ? NULL : "a call's data does not fit in it";
}

static const char *find_signal_fault(int32_t number)
{
    return number > 0 && number < NSIG ? NULL : "a signal has an impossible number";
}

static const char *find_schedule_fault(const struct event_schedule *sample)
{
    uint64_t bits = sample->running_ns | sample->queued_ns | sample->held_ns | sample->asleep_ns;

    return bits > INT64_MAX / 4 ? "a thread has spent an impossible time" : NULL;
}

/* Two texts, each ended by a NUL, follow the fixed part. */
static const char *find_texts_fault(const struct event *event)
{
    size_t ends = 0;

    for (size_t at = least_size(event->kind); at < event->size; at++)
        ends += ((const char *)event)[at] == '\0';
    return ends < 2 ? "a name does not fit in its event" : NULL;
}

static const char *find_sample_fault(const struct event_sample *sample)
{
    if (sample->abi >= ABI_COUNT)
        return "a sample has an unknown ABI";
    return sample->weight > INT64_MAX / 4 ? "a sample has an impossible weight" : NULL;
}

static const char *find_request_fault(const struct event_request *request)
{
    if (request->operation >= DISK_OPERATIONS)
        return "a request has an unknown operation";
    return MAX(request->duration_ns, request->queued_ns) > request->head.time_ns
               ? "a request began before the trace"
               : NULL;
}

/* A checksum shows only that the event is as it was written, and anyone can write one. */
const char *event_find_fault(const struct event *event, bool first)
{
    if (event->size < least_size(event->kind))
        return "an event is too short for its kind";
    if (event->time_ns > INT64_MAX)
        return "an event has an impossible time";
    if (first != (event->kind == EVENT_START))
        return first ? "the trace has no start" : "the trace starts twice";
    switch (event->kind) {
    case EVENT_START:
        if (EVENT_AS(event_start, event)->epoch_ns > INT64_MAX ||
            EVENT_AS(event_start, event)->ticks_per_second == 0)
            return "the trace has an impossible clock";
        return event->task ? "the trace's start belongs to a task" : NULL;
    case EVENT_CALL:
    case EVENT_BLOCKED:
    case EVENT_PENDING:
    case EVENT_OPERATION:
        return find_call_fault(EVENT_AS(event_call, event));
    case EVENT_SCHEDULE:
        return find_schedule_fault(EVENT_AS(event_schedule, event));
    case EVENT_SIGNAL:
        return find_signal_fault(EVENT_AS(event_signal, event)->number);
    case EVENT_COMMAND:
        if (EVENT_AS(event_command, event)->size > event->size - sizeof(struct event_command))
            return "a command line does not fit in its event";
        return NULL;
    case EVENT_SAMPLER:
    case EVENT_COUNTER:
        return find_texts_fault(event);
    case EVENT_SAMPLE:
        return find_sample_fault(EVENT_AS(event_sample, event));
    case EVENT_REQUEST:
        return find_request_fault(EVENT_AS(event_request, event));
    case EVENT_HOLD:
        return EVENT_AS(event_hold, event)->kind < HOLD_KINDS ? NULL : "a lock has an unknown kind";
    case EVENT_STOP:
        return find_signal_fault(EVENT_AS(event_stop, event)->signal);
    default:
        return NULL;
    }
}
