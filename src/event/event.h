/* Making events, and reading the facts that need no table. */
#ifndef EVENT_EVENT_H
#define EVENT_EVENT_H

#include "base/array.h"
#include "base/buffer.h"
#include "sctrace/event.h"

#include <errno.h>
#include <stdbool.h>

/* The kernel's private results for a call that a signal cut short. Programs never see them. */
enum {
    ERESTARTSYS = 512,
    ERESTARTNOINTR = 513,
    ERESTARTNOHAND = 514,
    ERESTART_RESTARTBLOCK = 516,
    ERRNO_MAX = 4095,
};

/* The whole event behind a head whose kind has been checked. */
#define EVENT_AS(type, event) ((const struct type *)(const void *)(event))

/* In a stream that merges recordings, a task's serial tells which one it is from, counted from 0.
 */
enum { SERIAL_RUN_SHIFT = 32, MOST_RUNS = 1 << 16 };

static inline uint64_t serial_run(uint64_t serial)
{
    return serial >> SERIAL_RUN_SHIFT;
}

static inline bool event_holds_call(const struct event *event)
{
    return event->kind == EVENT_CALL || event->kind == EVENT_BLOCKED ||
           event->kind == EVENT_PENDING;
}

/* Pads the event that fills the buffer from `start` on, and sets its size. */
static inline struct event *event_seal(struct buffer *bytes, size_t start)
{
    buffer_add_repeated(bytes, '\0', align_up(bytes->size, EVENT_ALIGNMENT) - bytes->size);
    struct event *event = (void *)(bytes->data + start);

    event->size = (uint32_t)(bytes->size - start);
    return event;
}

static inline bool result_is_error(int64_t result)
{
    return result < 0 && result >= -ERRNO_MAX;
}

static inline bool result_is_restart(int64_t result)
{
    return result == -ERESTARTSYS || result == -ERESTARTNOINTR || result == -ERESTARTNOHAND ||
           result == -ERESTART_RESTARTBLOCK;
}

static inline bool event_call_succeeded(const struct event_call *call)
{
    return !(call->head.flags & CALL_UNFINISHED) && !result_is_error(call->result);
}

/* The error that the program got, or 0. A restart is not an error. */
static inline int event_call_errno(const struct event_call *call)
{
    if (call->head.flags & CALL_UNFINISHED || !result_is_error(call->result))
        return 0;
    if (result_is_restart(call->result))
        return call->head.flags & CALL_INTERRUPTED ? EINTR : 0;
    return (int)-call->result;
}

static inline uint64_t event_call_start(const struct event_call *call)
{
    return call->head.time_ns - call->duration_ns;
}

#endif
