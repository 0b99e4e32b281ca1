/* The registers of one frame of a stack, under the numbers that unwind tables give them. */
#ifndef ARCH_FRAME_H
#define ARCH_FRAME_H

#include "arch/registers.h"

enum { FRAME_REGISTER_COUNT = 32 };

struct frame_registers {
    uint64_t instruction;
    uint64_t values[FRAME_REGISTER_COUNT];
    uint32_t known; /* a bit for each value */
    uint8_t count;  /* of the values that this mode has */
    uint8_t word_size;
    uint8_t stack_pointer; /* an index of the values */
    uint8_t frame_pointer;
    uint8_t link_register; /* where a call leaves its return address; 0 if it is pushed */
};

/* With no value known but the stack pointer. */
struct frame_registers frame_of_pointers(uint64_t instruction, uint64_t stack, bool is_32_bit);
struct frame_registers frame_of_registers(const struct registers *registers);

/* What to ask of perf_event_open in sample_regs_user, and the frame of a sample's values. */
uint64_t frame_sample_mask(void);
struct frame_registers frame_of_sample(const uint64_t *values, bool is_32_bit);

/* Where the kernel has saved the interrupted code's registers, as offsets from the stack pointer
 * that a signal handler returns with. */
struct signal_context {
    uint16_t instruction;
    uint16_t values[FRAME_REGISTER_COUNT];
    bool holds_throughout; /* the function, and not only at its start */
};

/* For a function of the vDSO that a handler returns to, and that has no unwind table. */
bool frame_find_signal_context(const char *function, struct signal_context *context);

enum { FRAME_CALL_SIZE = 8 };
/* Whether the bytes before an address could end with a call. */
bool frame_ends_with_call(const uint8_t bytes[FRAME_CALL_SIZE]);
/* Where that call goes, if it names the place; otherwise UINT64_MAX. */
uint64_t frame_call_target(const uint8_t bytes[FRAME_CALL_SIZE], uint64_t address);

/* What a function that keeps a frame pointer takes of the stack below it. */
struct frame_extent {
    uint64_t size; /* in its prologue */
    bool may_grow; /* later, as for alloca or for a call's arguments */
};

/* From the whole of its code, which is untrusted. False if that does not tell. */
bool frame_find_extent(const uint8_t *code, size_t size, struct frame_extent *extent);

/* A saved return address, without the bits that sign it. */
uint64_t frame_code_address(uint64_t saved);

#endif
