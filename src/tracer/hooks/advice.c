#include "tracer/hooks/advice.h"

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

bool advice_create(struct trace *trace, const char *obstacle, struct error *error)
{
    static const struct feature feature = {.at_entry = count_unwanted_stop};

    if (trace->options->engine == ENGINE_FAST)
        return error_set(error, "the fast engine cannot work here: %s", obstacle);
    if (!trace->options->quiet && advice_on_filter(trace->options)[0])
        trace_add_feature(trace, &feature, trace);
    return true;
}
