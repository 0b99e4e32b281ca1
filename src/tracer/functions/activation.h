/* Turns arrivals into events, and pairs each return with its entry. */
#ifndef TRACER_FUNCTIONS_ACTIVATION_H
#define TRACER_FUNCTIONS_ACTIVATION_H

#include "tracer/functions/probe.h"

/* It happened at the trace's present time. */
void activation_arrive(struct trace *trace, struct activations *thread,
                       const struct arrival *arrival);

/* Where only the number of a function's entries is wanted, one event stands for many. */
static inline bool activation_may_tally(const struct trace *trace, const struct func_probe *probe)
{
    return probe && probe->counted && !probe->lock && !probe->heap && !trace->options->records &&
           !(trace->options->wants & (WANT_RETURNS | WANT_CALLERS));
}

void activation_tally(struct trace *trace, struct activations *thread, struct func_probe *probe);
void activation_send_tallies(struct trace *trace, struct activations *thread);
void activation_free(struct activations *thread);

#endif
