/* Keeps all threads of an address space from running its code, while that is changed. They go on
 * when the core comes to their stops. */
#ifndef TRACER_HOOKS_HOLD_H
#define TRACER_HOOKS_HOLD_H

#include "base/vector.h"
#include "tracer/hooks/state.h"

struct held_place {
    uint64_t address;
    bool can_move; /* it is in the registers of a stopped thread that is in no call */
};

struct held_places VECTOR_OF(struct held_place);

/* A thread that sleeps in a call is held at the call's end, and is not woken, unless we are
 * `leaving` and it has a slot or made the call from a trampoline. Appends each address at which a
 * thread will go on, at once or after a handler. Returns false if one has not stopped by the
 * deadline. */
bool hold_threads(struct hooks *hooks, struct hooks_space *space, bool leaving, uint64_t deadline,
                  struct held_places *places);

/* Once an object's trampolines are in, moves the held threads that its jumps will cover into them.
 */
void hold_make_way(const struct hooks_space *space, const struct hooked *object);

/* Once the jumps are out, moves the held threads that they kept in trampolines. */
void hold_settle_unhooked(const struct hooks_space *space);

#endif
