/* Makes a hot site fast, one step at each of its stops.
 *
 * What must be mapped, the thread maps itself: we exchange its call for ours, and at the exit wind
 * it back to make its own. No signal can come between those two stops. */
#ifndef SOURCE_FAST_WARM_H
#define SOURCE_FAST_WARM_H

#include "source/fast/state.h"

/* At the entry of a call that has not begun. Returns whether the thread was sent on an errand. */
bool warm_at_entry(struct trace *trace, struct fast_thread *thread, const struct event_call *seen);
void warm_finish_errand(struct fast_thread *thread, int64_t result);

#endif
