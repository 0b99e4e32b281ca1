/* Where a thread is, in the program's own terms. */
#ifndef TRACER_HOOKS_POSITION_H
#define TRACER_HOOKS_POSITION_H

#include "tracer/hooks/state.h"

/* Given the address after a calling instruction: the one after the program's own. */
uint64_t position_of_call(const struct hooks_space *space, uint64_t after_call);

/* Whether the address is in the window or among the trampolines. */
bool position_is_ours(const struct hooks_space *space, uint64_t address);

/* The object that has the address in its code or its trampolines; or null. */
const struct hooked *position_find_object(const struct hooks_space *space, uint64_t address);

/* Takes a thread out of the stub, given its slot if it has one. */
enum stub_place position_leave_stub(const struct stub_thread *slot, struct registers *registers);

enum settling {
    SETTLE_AT_STOP, /* it stays in a trampoline rather than pass a function's hook again */
    SETTLE_FOR_SIGNAL,
    SETTLE_FOR_FAULT,
    SETTLE_UNHOOKED, /* the jumps are out */
};

/* Moves a thread from the stub or a trampoline to the matching address in the program, unless a
 * jump covers that address. Returns whether it has moved. */
bool position_settle(struct hooks_thread *thread, struct registers *registers,
                     enum settling settling);

#endif
