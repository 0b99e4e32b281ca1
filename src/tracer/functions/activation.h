/* Entries to functions and returns from them. A return is caught by a breakpoint where it leads:
 * no return address is changed, so exceptions, longjmp and moving stacks work as ever. */
#ifndef TRACER_FUNCTIONS_ACTIVATION_H
#define TRACER_FUNCTIONS_ACTIVATION_H

#include "tracer/functions/state.h"

/* Says once what has become of a function that is to be counted. */
void activation_tell(struct trace *trace, struct func_probe *probe, enum probe_state state);

/* The thread is at the breakpoint, with these registers. This may add to the table. */
void activation_arrive(struct trace *trace, struct stepper *stepper, struct breakpoint breakpoint,
                       const struct registers *registers);
/* It is back at the breakpoint without having got past it, and will hit it again. */
void activation_undo(struct trace *trace, struct stepper *stepper);

#endif
