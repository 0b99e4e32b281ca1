/* Samples tracees by looking at them in /proc: those that sleep without waking them, and those that
 * run, where perf events are not to be had, by interrupting them. */
#ifndef TRACER_SAMPLING_POLLER_H
#define TRACER_SAMPLING_POLLER_H

#include "tracer/sampling/state.h"

/* Looks at every tracee, and sets the time of the next look. */
void poller_look(struct profiler *profiler);
void poller_free(struct profiler *profiler);

#endif
