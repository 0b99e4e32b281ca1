/* Keeps all threads of an address space from running its code, while that is changed. They go on
 * when the core comes to their stops. */
#ifndef TRACER_HOOKS_HOLD_H
#define TRACER_HOOKS_HOLD_H

#include "base/vector.h"
#include "tracer/hooks/state.h"

/* A thread that sleeps in a call is held at the call's end, and is not woken, unless we are
 * `leaving` and it has a slot or made the call from a trampoline. Appends each address at which a
 * thread will go on, at once or after a handler. Returns false if one has not stopped by the
 * deadline. */
bool hold_threads(struct hooks *hooks, struct hooks_space *space, bool leaving, uint64_t deadline,
                  struct u64_vector *places);

/* Once the jumps are out, moves the held threads that they kept in trampolines. */
void hold_settle_unhooked(const struct hooks_space *space);

#endif
