/* The kernel refuses seccomp's strict mode to a task that has a filter, so under the seccomp engine
 * we emulate that mode. */
#ifndef TRACER_CORE_STRICT_H
#define TRACER_CORE_STRICT_H

#include "tracer/core/trace.h"

/* At the entry of the call that asks for strict mode. Does nothing if it would be refused untraced
 * too. */
void strict_enter(const struct trace *trace, struct tracee *tracee);
/* At the entry of each later call. */
void strict_enforce(struct tracee *tracee);

#endif
