/* Takes hooks out of an address space. The tracer may be killed after any step, so the jumps go
 * first, then the pads, and the mappings last. */
#ifndef TRACER_HOOKS_REMOVAL_H
#define TRACER_HOOKS_REMOVAL_H

#include "tracer/hooks/state.h"

/* At a stop where remote_begin works, with its signal. Unless it `is_urgent`, this may leave all
 * as it is, to be tried again. Returns whether the thread has made calls: see remote_end. */
bool removal_unhook(struct hooks *hooks, struct tracee *tracee, int signal, bool is_urgent);

#endif
