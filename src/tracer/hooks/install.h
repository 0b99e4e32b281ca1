/* Puts hooks into an address space. The tracer may be killed after any step, so whatever a jump
 * leads to is written before the jump. */
#ifndef TRACER_HOOKS_INSTALL_H
#define TRACER_HOOKS_INSTALL_H

#include "tracer/hooks/census.h"

/* At a syscall-exit-stop, in which the thread is left. Adds to the hooks that are there, be they
 * ours, a parent's or a killed tracer's, and arms them. */
enum outcome install_hooks(struct hooks *hooks, struct tracee *tracee, struct error *error);

/* Tells armed hooks which ranges no call may change without a stop. */
void install_guards(struct hooks_space *space);

#endif
