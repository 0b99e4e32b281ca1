/* Finds out how this user can sample and count on this machine. */
#ifndef TRACER_SAMPLING_METHOD_H
#define TRACER_SAMPLING_METHOD_H

#include "tracer/sampling/state.h"

/* Fails only for a name that is unknown. */
bool method_for_counter(const char *name, bool all_cpus, struct counter *counter,
                        struct error *error);

bool method_for_sampling(struct profiler *profiler, struct error *error);
/* Makes the rings, if any are needed. No fork may follow, since a child does not inherit their
 * mappings. */
bool method_for_rings(struct profiler *profiler, struct error *error);

#endif
