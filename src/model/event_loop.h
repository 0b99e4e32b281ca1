/* The wait to which an event loop comes back. */
#ifndef MODEL_EVENT_LOOP_H
#define MODEL_EVENT_LOOP_H

#include "abi/call.h"

/* A thread's loop waits in the highest of these that it uses. A lower one is a handler's own. */
enum loop_wait { LOOP_NO_WAIT, LOOP_POLL, LOOP_EPOLL };

/* The row may be null. A poll of one descriptor is how a blocking call gets its timeout. */
static inline enum loop_wait event_loop_wait_of(const struct event_call *call,
                                                const struct call_row *row)
{
    if (!row || !row->polls)
        return LOOP_NO_WAIT;
    if (row->polling == POLLING_EPOLL)
        return LOOP_EPOLL;
    return (row->polling == POLLING_POLL && (uint32_t)call->args[1] > 1) ||
                   (row->polling == POLLING_SELECT && (int)call->args[0] > 0 && call->args[1])
               ? LOOP_POLL
               : LOOP_NO_WAIT;
}

#endif
