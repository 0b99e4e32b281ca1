/* Acquisitions and releases of locks, from the calls of the C library's functions for them. */
#ifndef TRACER_FUNCTIONS_HOLDS_H
#define TRACER_FUNCTIONS_HOLDS_H

#include "tracer/functions/state.h"

/* Null if no lock function has that name. */
const struct lock_function *holds_find_function(const char *name);

/* Returns the lock's address if the return is to be awaited, and otherwise 0. */
uint64_t holds_at_entry(struct trace *trace, struct stepper *stepper, struct activation *entry,
                        const struct registers *registers);
void holds_at_return(struct trace *trace, struct stepper *stepper, const struct activation *left,
                     const struct registers *registers);
/* The last entry has been taken back, and will come again. */
void holds_undo(struct stepper *stepper);

#endif
