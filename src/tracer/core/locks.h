/* With WANT_LOCKS: gives a call that may wait for a lock its CHUNK_LOCK. */
#ifndef TRACER_CORE_LOCKS_H
#define TRACER_CORE_LOCKS_H

#include "tracer/core/trace.h"

void locks_enter_call(struct trace *trace, struct tracee *tracee, struct evidence *evidence);
/* For a call that `awaits_file_lock`. */
void locks_leave_call(struct tracee *tracee);

#endif
