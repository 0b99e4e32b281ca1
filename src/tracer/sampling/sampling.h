/* Sampling and counting. Where perf events can do all that is wanted, the run is `untraced`:
 * ptrace is not used. Otherwise this measures the tracees. */
#ifndef TRACER_SAMPLING_SAMPLING_H
#define TRACER_SAMPLING_SAMPLING_H

#include "tracer/core/trace.h"

/* Chooses the means, and adds itself to the trace if it is wanted. Comes before any fork. */
bool sampling_create(struct trace *trace, struct error *error);
#endif
