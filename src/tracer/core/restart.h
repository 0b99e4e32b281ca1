/* Calls that a signal or an interruption has cut short.
 *
 * A tracee is woken by things that would not wake it untraced: our attaching, and signals that it
 * ignores. So an interrupted call is held until its fate is known. If a handler runs, it is over.
 * If not, it goes on, and is one call. A call that the kernel would fail with EINTR is given
 * ERESTARTNOHAND, so that the kernel restarts it unless a handler runs. */
#ifndef TRACER_CORE_RESTART_H
#define TRACER_CORE_RESTART_H

#include "tracer/core/trace.h"

/* The one way to ask for a PTRACE_INTERRUPT. Whatever call it hits goes on to its natural end, and
 * a wait keeps its deadline. A tracee that is in a ptrace-stop already stops once more after it is
 * resumed. */
void tracee_interrupt(struct tracee *tracee);

/* Whether an interrupted call of the thread is still being followed, so that it must stop at each
 * entry and exit. */
bool restart_is_pending(const struct tracee *tracee);

/* At the exit of the pending call, whose result is set. Returns whether it is now held. */
bool restart_hold(struct trace *trace, struct tracee *tracee);

/* At STOP_SIGNAL or STOP_TRAP: makes an interrupted call whose exit we did not see the pending
 * call. */
void restart_adopt(struct trace *trace, struct tracee *tracee);

/* At the ptrace-stop after a signal's delivery: ends the held call if a handler is about to run. */
void restart_after_signal(struct trace *trace, struct tracee *tracee);
void restart_at_job_stop(struct trace *trace, struct tracee *tracee);

/* At any entry. Returns whether this is the held call's restart; if not, the held call is ended. */
bool restart_resume(struct trace *trace, struct tracee *tracee, const struct event_call *entry);

#endif
