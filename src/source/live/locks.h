/* With WANT_LOCKS: gives a call that may wait for a lock its CHUNK_LOCK. */
#ifndef SOURCE_LIVE_LOCKS_H
#define SOURCE_LIVE_LOCKS_H

#include "source/live/trace.h"

void locks_enter_call(struct trace *trace, struct tracee *tracee, struct evidence *evidence);
/* For a call that `awaits_file_lock`. */
void locks_leave_call(struct tracee *tracee);

#endif
