/* Tells the stub what to do with each use of a call: ignore it, record it, or ask for a stop. */
#ifndef TRACER_HOOKS_CALL_RULES_H
#define TRACER_HOOKS_CALL_RULES_H

#include "tracer/hooks/state.h"

/* Whether what is wanted leaves any common call without a stop. */
bool call_rules_spare_stops(const struct trace *trace);

/* For a call that has stopped, and those like it. Returns whether hooks can spare them that. */
bool call_rules_provide(struct hooks *hooks, const struct event_call *call);
/* Copies those that the space lacks. */
void call_rules_publish(const struct hooks *hooks, struct hooks_space *space);

#endif
