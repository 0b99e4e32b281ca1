/* The C library's functions that take and release locks, for --locks=hold. */
#ifndef TRACER_FUNCTIONS_HOLDS_H
#define TRACER_FUNCTIONS_HOLDS_H

#include "tracer/functions/probe.h"

/* Null if it is not one. */
const struct lock_function *holds_find_function(const char *name);
bool holds_may_acquire(const struct lock_function *function);

/* Returns whether its return is to be awaited. */
bool holds_at_entry(struct trace *trace, const struct activations *thread,
                    const struct arrival *entry);
/* The return is null if it was not seen. */
void holds_at_return(struct trace *trace, const struct activations *thread,
                     const struct activation *left, const struct arrival *end);

#endif
