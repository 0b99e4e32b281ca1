/* Keeps the program's own use of SIGTRAP as it would be without us.
 *
 * A breakpoint forces the signal: if it is blocked or ignored, the kernel unblocks it and resets
 * its action, and leaves no sign of what they were. So both are followed all along, through
 * breakpoints on the calls that set them and by stopping at the calls of handlers, and are put
 * back. */
#ifndef TRACER_FUNCTIONS_SIGTRAP_H
#define TRACER_FUNCTIONS_SIGTRAP_H

#include "tracer/functions/state.h"

/* Before a process has any breakpoint: after an exec, and on attaching. */
void sigtrap_learn_action(struct stepper *stepper, bool after_exec);
/* At a stop that no breakpoint has caused. */
void sigtrap_learn_mask(struct stepper *stepper);

/* Whether the call that the thread is about to make must be followed to its exit. */
bool sigtrap_concerns_call(const struct event_call *call);
void sigtrap_at_call(struct stepper *stepper, const struct event_call *seen, bool is_exit);

/* Returns the signal to deliver, or 0 if it is to be dropped or has been queued again. */
int sigtrap_at_signal(struct stepper *stepper, int signal, uint64_t stack);
/* At a trap or a job-control stop. */
void sigtrap_at_pause(struct stepper *stepper, uint64_t stack);

/* Undoes what a hit has done to the mask and the action. */
void sigtrap_after_hit(struct stepper *stepper);
/* Puts back an action that is still owed. No other thread may have a hit pending. */
void sigtrap_settle(struct stepper *stepper);

static inline bool sigtrap_is_blocked(const struct stepper *stepper)
{
    return stepper->mask & SIGNAL_BIT(SIGTRAP);
}

#endif
