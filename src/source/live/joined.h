/* The call that a task was in when we attached. */
#ifndef SOURCE_LIVE_JOINED_H
#define SOURCE_LIVE_JOINED_H

#include "source/live/trace.h"

/* Just before the task is interrupted for the first time. */
void joined_prepare(const struct trace *trace, struct tracee *tracee);

/* At its first stop, given the call in its registers. If that was cut short and can go on, makes it
 * the pending call and returns true. */
bool joined_begin(struct trace *trace, struct tracee *tracee, const struct event_call *seen);
/* For a call that we cut short and cannot restart. */
void joined_warn_of_interruption(struct trace *trace, const struct tracee *tracee,
                                 const struct event_call *seen);

#endif
