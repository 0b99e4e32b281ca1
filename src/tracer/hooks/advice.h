/* Points a user whose calls all stop to the seccomp engine. */
#ifndef TRACER_HOOKS_ADVICE_H
#define TRACER_HOOKS_ADVICE_H

#include "tracer/core/trace.h"

/* Only a process that makes this many calls with stops is worth a notice. */
enum { CALLS_TO_COMPLAIN = 4096 };

/* The end of a notice; empty unless a filter would spare most stops. */
const char *advice_on_filter(const struct live_options *options);

/* For a machine that has no hooks. Fails if the fast engine was named. */
bool advice_create(struct trace *trace, const char *obstacle, struct error *error);

#endif
