/* Finishes a transfer that being traced has cut short.
 *
 * Nothing shows whether a running thread is in the kernel, so an interruption can find it in the
 * middle of a long write, which then returns the count so far. So can a signal that the program
 * ignores. The thread is then sent back for the rest, and gets its own registers and the whole
 * count once that is done. Only calls that would have gone on by themselves are treated so. */
#ifndef SOURCE_METER_REMAINDER_H
#define SOURCE_METER_REMAINDER_H

#include "source/meter/watched.h"

/* At every stop. Returns true if it has resumed the tracee. */
bool remainder_takes_stop(struct trace *trace, struct tracee *tracee, struct watched *watched,
                          const struct stop *stop);
/* Makes it end at its next stop, with the count so far. */
void remainder_hurry(const struct tracee *tracee, struct remainder *remainder);

#endif
