/* Breakpoints in functions, for --funcs, --locks=hold and --stop-on. All but the first of
 * these need trace->breakpoints. */
#ifndef TRACER_FUNCTIONS_BREAKPOINTS_H
#define TRACER_FUNCTIONS_BREAKPOINTS_H

#include "tracer/core/trace.h"

/* Sets trace->breakpoints, if they are wanted. Fails if this build has none. */
bool breakpoints_create(struct trace *trace, struct error *error);

/* In the tracing thread: from now on, its crash takes the breakpoints out. */
void breakpoints_guard(struct trace *trace);
/* Reads the objects of a process, which is slow and so is best done before seizing it. Returns how
 * many of their functions are chosen. */
size_t breakpoints_study(struct trace *trace, pid_t tid);
/* With processes seized and not yet disturbed: whether the globs suit them. */
bool breakpoints_check_seized(struct trace *trace, struct error *error);

/* Comes first at every stop. Returns what is left to serve: of a stop that was ours, a STOP_SIGNAL
 * without a signal. */
struct stop breakpoints_at_stop(struct trace *trace, struct tracee *tracee, struct stop stop);
/* Whether the tracee's next entry or exit must stop for our sake. */
bool breakpoints_watch_calls(const struct trace *trace, const struct tracee *tracee);

/* The parent is stopped at the birth, or is only a relative, or is null. */
void breakpoints_birth(struct trace *trace, struct tracee *parent, struct tracee *child);
void breakpoints_forget(struct tracee *tracee);

/* For a stopped task that is not followed: takes its breakpoints out, unless it shares them with
 * one that is. Returns whether it may be detached. */
bool breakpoints_let_go(struct tracee *tracee);
/* Takes all out for good. A thread may have hit one already, so each that is awake is interrupted.
 */
void breakpoints_lift(struct trace *trace);
/* Whether one of those has yet to stop; if `surely`, one that is sure to do so soon. */
bool breakpoints_unsettled(const struct trace *trace, bool surely);

#endif
