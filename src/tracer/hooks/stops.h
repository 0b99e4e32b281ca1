/* What the engine does first at each ptrace-stop: takes the thread out of its hooks. */
#ifndef TRACER_HOOKS_STOPS_H
#define TRACER_HOOKS_STOPS_H

#include "tracer/hooks/state.h"

/* As at_stop of struct feature. */
enum verdict stops_serve(void *state, struct tracee *tracee, struct stop *stop);

#endif
