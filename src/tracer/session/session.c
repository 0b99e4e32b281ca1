/* Wires the features to the tracer's core. No other file outside a feature's folder names it. */
#include "tracer/core/run.h"
#include "tracer/hooks/hooks.h"
#include "tracer/inject/inject.h"
#include "tracer/operations/operations.h"
#include "tracer/sampling/sampling.h"
#include "tracer/stalls/stalls.h"

/* Each adds itself to the trace if it is wanted, and sees every stop in this order. */
static bool add_features(struct trace *trace, struct error *error)
{
    /* First, since it counts every stop and takes those of its own samples. */
    if (!sampling_create(trace, error))
        return false;
    operations_create(trace);
    /* Before the hooks, which ask what must stop. */
    inject_create(trace);
    if (!hooks_create(trace, error))
        return false;
    /* After them, since they take a stopped thread out of their code. */
    stalls_create(trace);
    return true;
}

void live_run(const struct live_options *options, const struct live_consumer *consumer)
{
    run_trace(options, consumer, add_features);
}
