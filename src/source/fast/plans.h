/* Decides which calls the stub may record, and what it copies for each. */
#ifndef SOURCE_FAST_PLANS_H
#define SOURCE_FAST_PLANS_H

#include "source/fast/state.h"

/* Sees to it that the stub has a plan for calls like this one. Returns whether they can be fast. */
bool plans_provide(struct trace *trace, const struct event_call *call);

#endif
