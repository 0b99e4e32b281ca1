/* When a process gets hooks, and what the user is told if it cannot. */
#ifndef TRACER_HOOKS_POLICY_H
#define TRACER_HOOKS_POLICY_H

#include "tracer/hooks/state.h"

/* At the exit of a call that stopped for want of hooks. */
void policy_try_to_hook(struct hooks *hooks, struct tracee *tracee);
/* At the entry of a call that would stop even with hooks. */
void policy_note_stopping_call(struct hooks_space *space);
/* Its hooks had to be taken out, or would not go in, so the next try is to wait twice as long. */
void policy_note_setback(struct hooks_space *space);

/* Ends a run that needs hooks, and in which no process could have them. A launched command has run
 * none of its code yet, and so can be terminated. */
void policy_refuse(struct trace *trace, const struct tracee *tracee, const char *what,
                   const char *reason);

#endif
