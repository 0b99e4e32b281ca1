/* Brings the tracees to where the kernel can let go of them without harm, which it does when the
 * tracing thread exits. */
#ifndef TRACER_CORE_DETACH_H
#define TRACER_CORE_DETACH_H

#include "os/ptrace/waiter.h"
#include "tracer/core/trace.h"

/* Changes no tracee, so it may be called in the midst of serving one. */
void detach_request(struct trace *trace, enum detach_goal goal);
/* Begins the withdrawal if there is a goal or nothing is reported any more, and sees whether the
 * features have finished it. */
void detach_advance(struct trace *trace);
/* Goes through the phases, until the tracing thread may exit or has to stay for our seccomp
 * filter. */
void detach_settle(struct trace *trace, struct waiter *waiter);
/* The last thing before the tracing thread exits. While a process is traced, even the signals that
 * it ignores wake it, and a call that such a signal has interrupted could fail with EINTR if we
 * left its ptrace-stop unserved. With `stays`, this serves the tracees that have our seccomp filter
 * until the last has ended. */
void detach_finish(struct trace *trace, bool stays);

#endif
