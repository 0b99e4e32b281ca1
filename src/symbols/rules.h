/* How to get from the frame of one instruction to its caller's, as an unwind table tells it. */
#ifndef SYMBOLS_RULES_H
#define SYMBOLS_RULES_H

#include "arch/frame.h"

#include <elfutils/libdw.h>

struct stack_memory;

enum step {
    STEP_TAKEN,
    STEP_OUTERMOST,
    STEP_NEEDS_REGISTER, /* one whose value is not known */
    STEP_FAILED,
};

struct frame_rules;

/* Null if the table does not cover the address. The caller frees them. */
struct frame_rules *rules_read(Dwarf_CFI *table, uint64_t address);
struct frame_rules *rules_of_outermost(void);
struct frame_rules *rules_of_signal(const struct signal_context *context);
/* For code that saves no register but its return address, and has that many bytes of stack. */
struct frame_rules *rules_of_frame_size(uint32_t size);
/* Whether they are those of the code that a signal handler returns to. */
bool rules_end_signal(const struct frame_rules *rules);

bool rules_are_outermost(const struct frame_rules *rules);

/* The frame's top (its CFA) is an offset from the stack or frame pointer, and the caller's return
 * address and frame pointer are saved at offsets from that. */
struct plain_rules {
    int32_t top;
    int32_t return_address;
    int32_t frame_pointer;
    bool is_from_frame_pointer;
    bool saves_frame_pointer;
};

/* False if they say anything else of those three registers. `mode` gives the registers' numbers. */
bool rules_make_plain(const struct frame_rules *rules, const struct frame_registers *mode,
                      struct plain_rules *plain);

/* Turns the registers into the caller's. */
enum step rules_apply(const struct frame_rules *rules, struct stack_memory *memory,
                      struct frame_registers *registers);
/* The same just after a call, before any instruction of the callee. */
enum step rules_undo_call(struct stack_memory *memory, struct frame_registers *registers);

#endif
