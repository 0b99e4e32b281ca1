/* Tells the stub what to do with each use of a call: ignore it, record it, or ask for a stop. */
#ifndef TRACER_HOOKS_CALL_RULES_H
#define TRACER_HOOKS_CALL_RULES_H

#include "tracer/hooks/state.h"

/* Whether what is wanted leaves any common call without a stop. */
bool call_rules_spare_stops(const struct trace *trace);

/* Makes a plan, if there is none, for a call that has stopped. Returns whether hooks can spare such
 * calls their ptrace-stops. */
bool call_rules_provide(struct hooks *hooks, const struct event_call *call);
/* Copies the plans that the address space lacks into its shared memory. */
void call_rules_publish(const struct hooks *hooks, struct hooks_space *space);

#endif
