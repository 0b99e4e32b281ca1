/* Calls that a signal or an interruption has cut short.
 *
 * A tracee is woken by things that would not wake it untraced: our attaching, and signals that it
 * ignores. So an interrupted call is held until its fate is known. If a handler runs, it is over.
 * If not, it goes on, and is one call. A call that the kernel would fail with EINTR is given a
 * result that the kernel restarts unless a handler runs. */
#ifndef TRACER_CORE_RESTART_H
#define TRACER_CORE_RESTART_H

#include "tracer/core/trace.h"

/* The one way to ask for a PTRACE_INTERRUPT. Whatever call it hits goes on to its natural end, and
 * a wait keeps its deadline. A tracee that is stopped traps once more when it is resumed. */
void tracee_interrupt(struct tracee *tracee);

/* Whether an interrupted call of the thread is still being followed, so that it must stop at each
 * entry and exit. */
bool restart_is_pending(const struct tracee *tracee);

/* At the exit of the pending call, whose result is set. Returns whether it is now held. */
bool restart_hold(struct trace *trace, struct tracee *tracee);

/* At a signal or a trap: takes up an interrupted call whose exit we did not see. */
void restart_adopt(struct trace *trace, struct tracee *tracee);

/* At the trap that follows the delivery of a signal. */
void restart_after_signal(struct trace *trace, struct tracee *tracee);
void restart_at_job_stop(struct trace *trace, struct tracee *tracee);

/* At any entry. Returns whether this is the held call going on; if not, that one is ended. */
bool restart_resume(struct trace *trace, struct tracee *tracee, const struct event_call *entry);

#endif
