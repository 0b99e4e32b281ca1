/* Keeps an address space's breakpoints in step with the objects that it has loaded. */
#ifndef TRACER_FUNCTIONS_LOADER_H
#define TRACER_FUNCTIONS_LOADER_H

#include "tracer/functions/state.h"

/* At the thread's exec, or at the first stop of a process that we have attached to. */
void loader_begin(struct trace *trace, struct stepper *stepper, bool after_exec);
/* The loader is about to change its list of objects, or has done so. */
void loader_at_hook(struct trace *trace, struct stepper *stepper);

#endif
