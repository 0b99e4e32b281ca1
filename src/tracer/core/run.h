/* One live trace, from its start to the end of sctrace. */
#ifndef TRACER_CORE_RUN_H
#define TRACER_CORE_RUN_H

#include "tracer/core/trace.h"

/* Comes before anything is forked or seized, in the process that is to become the proxy process. */
typedef bool feature_adder(struct trace *trace, struct error *error);

_Noreturn void run_trace(const struct live_options *options, const struct live_consumer *consumer,
                         feature_adder *add_features);

#endif
