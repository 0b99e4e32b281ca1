/* Injecting results, signals and delays into calls. A delayed tracee is simply left stopped, while
 * the others are served. */
#ifndef TRACER_INJECT_INJECT_H
#define TRACER_INJECT_INJECT_H

#include "tracer/core/trace.h"

/* Adds itself to the trace if there are injections. */
void inject_create(struct trace *trace);

#endif
