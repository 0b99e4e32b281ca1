/* Where a thread is, in the program's own terms. */
#ifndef TRACER_HOOKS_POSITION_H
#define TRACER_HOOKS_POSITION_H

#include "tracer/hooks/state.h"

/* Given the address after a calling instruction: the one after the program's own. */
uint64_t position_of_call(const struct hooks_space *space, uint64_t after_call);

/* Whether the address is in the window or among the trampolines. */
bool position_is_ours(const struct hooks_space *space, uint64_t address);

/* Takes a thread out of the stub, given its slot's frame if it has one. */
enum stub_place position_leave_stub(const struct stub_frame *frame, struct registers *registers);

/* Moves a thread from the stub or a trampoline to the matching address in the program, if no jump
 * covers that address or the jumps are out. Returns whether it has moved. */
bool position_settle(const struct hooks_space *space, struct registers *registers, bool unhooked);

#endif
