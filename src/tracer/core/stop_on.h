/* --stop-on: leaving a process stopped and untraced, just before a call or a signal. When it is
 * continued, it makes that call or gets that signal. The trace ends there. */
#ifndef TRACER_CORE_STOP_ON_H
#define TRACER_CORE_STOP_ON_H

#include "tracer/core/trace.h"

/* At the entry of the pending call, and before a signal is delivered. Each returns whether the
 * tracee is now to be released; in place of the signal, it is to get SIGSTOP. */
bool stop_on_at_call(struct trace *trace, struct tracee *tracee);
bool stop_on_at_signal(struct trace *trace, struct tracee *tracee, int signal);
/* Likewise, at the first instruction of a function. */
bool stop_on_at_function(struct trace *trace, struct tracee *tracee, const char *name);

/* Once the tracing thread is leaving: waits for all threads to be stopped and free, and says so. */
void stop_on_announce(const struct trace *trace);

/* The kernel sends SIGHUP and SIGCONT to a process group that has a stopped member and becomes
 * orphaned, as a launched command's would when sctrace ends. So the tracer ends the proxy process
 * with this status, and stays as a parent in another group of the session until its descendants are
 * gone. */
_Noreturn void stop_on_stay_behind(struct trace *trace, int status);

#endif
