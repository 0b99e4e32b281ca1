/* Brings the tracees to where the kernel can let go of them without harm, which it does when the
 * tracing thread exits. */
#ifndef TRACER_CORE_DETACH_H
#define TRACER_CORE_DETACH_H

#include "os/ptrace/waiter.h"
#include "tracer/core/trace.h"

/* If all tracees are to be let go: tells the features so, and sees whether they are done. */
void detach_withdraw(struct trace *trace);
void detach_settle(struct trace *trace, struct waiter *waiter);
/* The last thing before the tracing thread exits. While a process is traced, even the signals that
 * it ignores wake it, and a call that one has cut short would fail if we left its stop unserved. */
void detach_serve_stragglers(struct trace *trace);

#endif
