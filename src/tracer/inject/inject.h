/* Injecting results, signals and delays into calls. A delayed tracee is simply left stopped, while
 * the others are served. */
#ifndef TRACER_INJECT_INJECT_H
#define TRACER_INJECT_INJECT_H

#include "tracer/core/trace.h"

/* Whether some use of the call could be tampered with. The row is null for unknown calls. */
bool inject_may_touch(const struct live_options *options, const struct call_row *row);

/* At the entry of the pending call. Returns whether the kernel will not make it. */
bool inject_enter(struct trace *trace, struct tracee *tracee);
/* At its exit, once its result is set. */
void inject_leave(struct trace *trace, struct tracee *tracee);
/* When a signal is about to be delivered. */
void inject_note_signal(struct tracee *tracee);

/* Resumes a tracee whose delay is over, or notes when to look again. */
void inject_check(struct trace *trace, struct tracee *tracee);
/* On leaving: resumes all that are delayed, and does nothing more to their calls. */
void inject_end_delays(struct trace *trace);

#endif
