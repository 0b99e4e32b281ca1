/* The loop that waits for stops, serves them, and does what is due at certain times. */
#ifndef TRACER_CORE_LOOP_H
#define TRACER_CORE_LOOP_H

#include "tracer/core/trace.h"

/* Until the tracees are gone or it is time to leave them. The last events are left queued. */
void loop_trace(struct trace *trace);

#endif
