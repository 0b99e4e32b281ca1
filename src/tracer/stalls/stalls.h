/* Takes the stack of an event loop's thread that stays away from its wait. A thread that sleeps in
 * a call is read as it lies, and one that runs is stopped for a moment. */
#ifndef TRACER_STALLS_STALLS_H
#define TRACER_STALLS_STALLS_H

#include "tracer/core/trace.h"

/* Adds itself to the trace if EVENT_STALL is wanted. */
void stalls_create(struct trace *trace);

#endif
