/* Moving one tracee from its present stop to the next, outside the loop, just before its release.
 * None of the program's own code runs meanwhile. */
#ifndef TRACER_CORE_SYNC_STEP_H
#define TRACER_CORE_SYNC_STEP_H

#include "tracer/core/trace.h"

#define SYNC_STEP_PATIENCE (2 * SECOND)

/* Sleeps for a moment, and returns whether the deadline is still ahead. */
bool sync_step_pause(uint64_t deadline);

/* Resumes it with the signal, up to a stop of that kind. Returns false if it was killed. */
bool sync_step_to_stop(struct tracee *tracee, int signal, enum stop_kind kind);

/* Whether it has a seccomp filter that we do not have. */
bool sync_step_has_own_filter(pid_t tid);

/* At the entry of a call: puts it back on the calling instruction, with the call not made. Refuses
 * if it has a seccomp filter of its own, which might kill it for the number that skips a call. */
bool sync_step_back_before_call(struct tracee *tracee);

#endif
