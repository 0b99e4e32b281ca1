/* The calls that could break the hooks, or be broken by them. */
#ifndef TRACER_HOOKS_GUARD_H
#define TRACER_HOOKS_GUARD_H

#include "tracer/hooks/state.h"

/* Whether uses of the call that are like this one must stop. Narrows the plan to them. */
bool guard_must_see(struct plan *plan, const struct call_row *row,
                    const uint64_t args[CALL_MAX_ARGS]);

/* At an entry, before the call is made. Returns whether the hooks must come out first. */
bool guard_before_call(const struct hooks *hooks, struct hooks_thread *thread,
                       const struct call_row *row, const uint64_t args[CALL_MAX_ARGS]);

/* Whether no code may be changed while a thread is in the call. */
bool guard_is_changing(const struct call_row *row);

#endif
