/* Takes the hooks out of a task that is let go, and out of all when sctrace leaves. Each of these
 * is the member of struct feature that has its name. */
#ifndef TRACER_HOOKS_WITHDRAWAL_H
#define TRACER_HOOKS_WITHDRAWAL_H

#include "tracer/hooks/state.h"

bool withdrawal_let_go(void *state, struct tracee *tracee, int signal);
void withdrawal_withdraw(void *state);
bool withdrawal_is_withdrawn(void *state, bool overdue);

#endif
