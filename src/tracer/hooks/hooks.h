/* The fast engine: hooks at a busy process's system calls record them, and spare it the stops.
 * See docs/engines.md. */
#ifndef TRACER_HOOKS_HOOKS_H
#define TRACER_HOOKS_HOOKS_H

#include "tracer/core/trace.h"

/* Adds the engine to the trace if it suits. Fails only if it was named and cannot work. */
bool hooks_create(struct trace *trace, struct error *error);

#endif
