#include "tracer/hooks/advice.h"

#include "tracer/core/emit.h"

const char *advice_on_filter(const struct live_options *options)
{
    return live_can_filter(options) && !selection_is_all(options->calls) &&
                   !(options->wants & WANT_ALL_CALLS)
               ? "; --engine=seccomp would be faster"
               : "";
}

static bool count_unwanted_stop(void *state, struct tracee *tracee)
{
    static uint64_t count;
    const struct trace *trace = state;

    if (!tracee->call.selected && ++count == CALLS_TO_COMPLAIN)
        notice("this machine has no fast engine, so every call stops%s",
               advice_on_filter(trace->options));
    return false;
}

static void admit_no_heap(void *trace)
{
    emit_gap(trace, GAP_MISSED_FUNCTIONS);
}

bool advice_create(struct trace *trace, const char *obstacle, struct error *error)
{
    static const struct feature feature = {.at_entry = count_unwanted_stop};
    static const struct feature without_heap = {.at_start = admit_no_heap};

    if (live_needs_functions(trace->options))
        return error_set(error, "cannot put hooks in functions without the fast engine: %s",
                         obstacle);
    if (trace->options->wants & WANT_HEAP)
        trace_add_feature(trace, &without_heap, trace);
    if (trace->options->engine == ENGINE_FAST)
        return error_set(error, "the fast engine cannot work here: %s", obstacle);
    if (!trace->options->quiet && advice_on_filter(trace->options)[0])
        trace_add_feature(trace, &feature, trace);
    return true;
}
