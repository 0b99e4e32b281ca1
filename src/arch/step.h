/* Breakpoints, and how a thread gets past one while it stays in place for the others: by emulation,
 * or through a slot elsewhere that holds a copy of the instruction and a jump back. */
#ifndef ARCH_STEP_H
#define ARCH_STEP_H

#include "arch/code.h"
#include "arch/registers.h"
#include "base/vector.h"

enum {
    STEP_TRAP = 0xcc,   /* the one byte of a breakpoint */
    STEP_TRAP_SIZE = 1, /* a thread that has hit one is this far past it */
    STEP_LONGEST = 15,
    STEP_SLOT_SIZE = 32,
    STEP_PROLOGUE_SIZE = 32,
};

/* How far a slot may be from its breakpoint, and still reach what the instruction refers to. */
#define STEP_REACH (UINT64_C(1) << 30)

/* Null if this build has breakpoints, and otherwise why not. */
extern const char *const step_obstacle;

/* The instruction that a breakpoint stands in for. */
struct displaced {
    uint64_t address;
    uint8_t size;
    uint8_t bytes[STEP_LONGEST];
};

/* Takes the first instruction of the code. False if it cannot be run in another place. */
bool step_displace(const struct code *code, struct displaced *displaced);

/* A word that an emulated instruction writes; the address is 0 if there is none. */
struct step_store {
    uint64_t address;
    uint64_t value;
};

/* Only the simplest can be emulated. */
bool step_emulate(const struct displaced *displaced, struct registers *registers,
                  struct step_store *store);
/* False if what the instruction refers to is out of the slot's reach. */
bool step_encode_slot(const struct displaced *displaced, uint64_t slot,
                      uint8_t out[STEP_SLOT_SIZE]);
/* Moves a thread that is in the slot to the matching place in the program. Returns whether that is
 * the breakpoint, because the instruction is still to be run. */
bool step_leave_slot(const struct displaced *displaced, uint64_t slot, struct registers *registers);

/* Whether the thread runs code of the kind that we can decode. */
bool step_suits(const struct registers *registers);
void step_jump(struct registers *registers, uint64_t address);

/* Go's functions begin with a check of the stack, and begin again after moving it. Returns the size
 * of that check, or 0. */
size_t step_stack_check_size(const struct code *code);

/* At the entry of a function. */
uint64_t step_function_argument(const struct registers *registers, unsigned index);
/* Where it has returned to. */
uint64_t step_function_result(const struct registers *registers);
uint64_t step_stack_after_return(uint64_t stack_at_entry);

/* Adds the address, as a uint64_t, of each system call in one function that may have one of the
 * numbers, and of each call of a function, such as syscall(), that is given one first. */
void step_find_calls_numbered(const struct code *function, const int32_t *numbers, size_t count,
                              struct u64_vector *sites);
/* At such an instruction: the number and arguments of the system call that may come of it. */
void step_foresee_call(const struct displaced *displaced, const struct registers *registers,
                       struct event_call *call);

#endif
