/* What hooks cost a process, so that it is not counted as the program's CPU time. */
#ifndef TRACER_HOOKS_OVERHEAD_H
#define TRACER_HOOKS_OVERHEAD_H

#include "tracer/hooks/state.h"

/* Charges the process for what its thread has done in the slot since the last time. */
void overhead_charge(struct hooks *hooks, struct hooks_thread *thread);

#endif
