/* Finishes a call that returned short only because it is traced: PTRACE_INTERRUPT woke it, or a
 * signal that the program ignores. The thread makes further calls for the rest, from a snippet that
 * adds up the result and goes back to the program, so it needs no tracer to get there.
 *
 * Meanwhile the pending call stays the one that the program made. */
#ifndef TRACER_CORE_REMAINDER_H
#define TRACER_CORE_REMAINDER_H

#include "tracer/core/trace.h"

/* Whether the call, which has its result, returned short only because of tracing. The cheap checks
 * come first. */
bool remainder_is_owed(const struct tracee *tracee, const struct event_call *call);

/* For a pending call of which remainder_is_owed holds. Returns whether the thread goes on to
 * transfer the rest. */
bool remainder_begin(struct trace *trace, struct tracee *tracee);

enum remainder_step {
    REMAINDER_GOES_ON,
    REMAINDER_DONE, /* the pending call has its whole result, and the thread its registers */
};

/* At each stop of a thread that has a remainder. */
enum remainder_step remainder_advance(struct trace *trace, struct tracee *tracee,
                                      const struct stop *stop);

/* Where its snippet goes back to. */
uint64_t remainder_return_address(const struct tracee *tracee);

/* Whether the signal was raised by a call of ours, and is to be dropped. */
bool remainder_drops_signal(struct tracee *tracee, const struct stop *stop);

#endif
