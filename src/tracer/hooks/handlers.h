/* Whether a thread is in a signal handler. Its rt_sigreturn has no hook, since unwinders know that
 * call by its bytes, so a handler must run with stops. */
#ifndef TRACER_HOOKS_HANDLERS_H
#define TRACER_HOOKS_HANDLERS_H

#include "base/vector.h"
#include "tracer/hooks/state.h"

void handlers_note_signal(struct hooks_thread *thread, uint64_t stack);
void handlers_note_return(struct hooks_thread *thread);

/* For a stopped thread with this stack pointer. */
bool handlers_are_running(struct hooks_thread *thread, uint64_t stack);
/* Appends each address that some handler of the thread may return to. */
void handlers_add_returns(const struct hooks_thread *thread, uint64_t stack,
                          struct u64_vector *addresses);

#endif
