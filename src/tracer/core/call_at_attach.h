/* The call that a task was in when we attached. */
#ifndef TRACER_CORE_CALL_AT_ATTACH_H
#define TRACER_CORE_CALL_AT_ATTACH_H

#include "tracer/core/trace.h"

/* Just before PTRACE_INTERRUPT, for a task whose call's entry we have not seen: finds out when its
 * wait began, if the kernel will not keep the deadline. */
void call_at_attach_date_wait(struct tracee *tracee, bool forbids_restart);

/* At its first stop, given the call in its registers. If that call was interrupted and can be
 * restarted, makes it the pending call and returns true. */
bool call_at_attach_begin(struct trace *trace, struct tracee *tracee,
                          const struct event_call *seen);
/* For a call that we cut short and cannot restart. */
void call_at_attach_warn_of_interruption(struct trace *trace, const struct tracee *tracee,
                                         const struct event_call *seen);

/* For a call that attaching has woken, and that cannot be finished. */
void call_at_attach_warn_of_short_write(const struct tracee *tracee, const struct event_call *call);

#endif
