/* Which threads share an address space, from their birth to their release. */
#ifndef TRACER_FUNCTIONS_FAMILY_H
#define TRACER_FUNCTIONS_FAMILY_H

#include "tracer/functions/state.h"

/* The tracee's, which is new after an exec and on attaching. */
struct stepper *stepper_at_stop(struct trace *trace, struct tracee *tracee);
/* Once the stop has shown that the thread has no hit pending. */
void stepper_end_stop(const struct trace *trace, struct stepper *stepper, bool may_run_errand);

#endif
