/* What hooks cost a process, so that it is not counted as the program's CPU time. */
#ifndef SOURCE_HOOKS_PRICE_H
#define SOURCE_HOOKS_PRICE_H

#include "source/hooks/state.h"

/* Charges the process for what its thread has done in the slot since the last time. */
void price_charge(struct hooks *hooks, struct hooks_thread *thread);

#endif
