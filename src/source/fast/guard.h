/* The calls that reshape a process, and what the fast engine does about each. Whatever is unusual
 * makes the process slow, never wrong. */
#ifndef SOURCE_FAST_GUARD_H
#define SOURCE_FAST_GUARD_H

#include "source/fast/state.h"

/* Whether this use of the call must stop. If other uses differ, the plan is narrowed. */
bool guard_must_see(struct plan *plan, const struct live_options *options,
                    const struct call_row *row, const uint64_t args[CALL_MAX_ARGS]);

/* Takes every patch out of the space of a stopped thread, for good. */
void guard_retire(struct trace *trace, struct fast_thread *thread);

#endif
