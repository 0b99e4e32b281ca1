/* Unmaps our areas from a process that we leave, once no thread can be in one. */
#ifndef TRACER_FUNCTIONS_SWEEP_H
#define TRACER_FUNCTIONS_SWEEP_H

#include "tracer/functions/state.h"

/* For each thread that is not going to stop. Gives up on its image if it sleeps in a slot. Returns
 * false if it has to stop after all, since it has woken and could be anywhere. */
bool sweep_locate(struct stepper *stepper);
/* Then: whether this thread must be woken, since no other of its image is going to stop. */
bool sweep_needs_waking(const struct trace *trace, const struct stepper *stepper);

/* At a stop of an unchecked thread at which an errand may run. The last of them does the work. */
void sweep_at_stop(const struct trace *trace, struct stepper *stepper);

#endif
