/* Unmaps our areas from a process that we leave, once no thread can be in one. */
#ifndef SOURCE_BREAKPOINTS_SWEEP_H
#define SOURCE_BREAKPOINTS_SWEEP_H

#include "source/breakpoints/state.h"

/* For each thread, after the running ones have been marked as unchecked. Gives up on its image if
 * it will not stop and may be in a slot. */
void sweep_plan(struct stepper *stepper);
/* Then: whether this thread must be woken, since no other of its image is going to stop. */
bool sweep_needs_waking(const struct trace *trace, const struct stepper *stepper);

/* At a stop of an unchecked thread at which an errand may run. The last of them does the work. */
void sweep_at_stop(const struct trace *trace, struct stepper *stepper);

#endif
