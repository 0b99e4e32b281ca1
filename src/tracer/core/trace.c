#include "tracer/core/trace.h"

#include <assert.h>

void trace_add_feature(struct trace *trace, const struct feature *feature, void *state)
{
    assert(trace->feature_count < MAX_FEATURES);
    trace->features[trace->feature_count++] = (struct added_feature){feature, state};
}

uint64_t trace_deadline(const struct trace *trace)
{
    uint64_t earliest = trace->next_check;

    FOR_EACH_FEATURE (feature, trace, deadline) {
        uint64_t deadline = feature->calls->deadline(feature->state);

        earliest = MIN(earliest, deadline);
    }
    return earliest;
}

void trace_remove_feature(struct trace *trace, const void *state)
{
    static const struct feature none;

    for (size_t i = 0; i < trace->feature_count; i++)
        if (trace->features[i].state == state)
            trace->features[i].calls = &none;
}
