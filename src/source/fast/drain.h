/* Reads the rings. Any byte of one may be the tracee's doing, so each record is copied, then
 * checked, and then goes the way of a call that stopped. */
#ifndef SOURCE_FAST_DRAIN_H
#define SOURCE_FAST_DRAIN_H

#include "source/fast/state.h"

/* Lets a stopped thread that has a slot use it, and watches its ring. */
void drain_open(struct trace *trace, struct fast_thread *thread);
/* Makes its calls stop from now on. */
void drain_close(const struct fast_thread *thread);

/* Takes all the records of a thread that is stopped or gone. */
void drain_thread(struct trace *trace, struct fast_thread *thread);
/* Before its slot is taken from it. */
void drain_stop_watching(struct fast *fast, struct fast_thread *thread);

/* A time that the stub read, on the monotonic clock and no later than the trace's present. */
uint64_t drain_time(const struct trace *trace, uint64_t reading);

#endif
