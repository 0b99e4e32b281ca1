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
};

/* With no value known but the stack pointer. */
struct frame_registers frame_of_pointers(uint64_t instruction, uint64_t stack, bool is_32_bit);
struct frame_registers frame_of_registers(const struct registers *registers);

/* What to ask of perf_event_open in sample_regs_user, and the frame of a sample's values. */
uint64_t frame_sample_mask(void);
struct frame_registers frame_of_sample(const uint64_t *values, bool is_32_bit);

/* A saved return address, without the bits that sign it. */
uint64_t frame_code_address(uint64_t saved);

#endif
