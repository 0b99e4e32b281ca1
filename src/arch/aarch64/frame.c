#include "arch/frame.h"

#include <asm/perf_regs.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>

/* Unwind tables and samples both have x0 to x30 and then the stack pointer. */
enum { ARM_FRAME_POINTER = 11, ARM_STACK_POINTER = 13, ARM_COUNT = 15 };

struct frame_registers frame_of_pointers(uint64_t instruction, uint64_t stack, bool is_32_bit)
{
    static const struct frame_registers modes[] = {
        {.count = PERF_REG_ARM64_SP + 1,
         .word_size = 8,
         .stack_pointer = PERF_REG_ARM64_SP,
         .frame_pointer = PERF_REG_ARM64_X29,
         .link_register = PERF_REG_ARM64_LR},
        {.count = ARM_COUNT,
         .word_size = 4,
         .stack_pointer = ARM_STACK_POINTER,
         .frame_pointer = ARM_FRAME_POINTER},
    };
    struct frame_registers frame = modes[is_32_bit];

    frame.instruction = instruction;
    frame.values[frame.stack_pointer] = stack;
    frame.known = 1U << frame.stack_pointer;
    return frame;
}

uint64_t frame_sample_mask(void)
{
    return (UINT64_C(1) << (PERF_REG_ARM64_PC + 1)) - 1;
}

/* 32-bit Arm has unwind tables of another kind, and no one layout of frames, so its stacks end. */
struct frame_registers frame_of_sample(const uint64_t *values, bool is_32_bit)
{
    struct frame_registers frame =
        frame_of_pointers(values[PERF_REG_ARM64_PC], values[PERF_REG_ARM64_SP], is_32_bit);

    for (size_t i = 0; !is_32_bit && i < frame.count; i++) {
        frame.values[i] = values[i];
        frame.known |= 1U << i;
    }
    return frame;
}

struct frame_registers frame_of_registers(const struct registers *registers)
{
    uint64_t values[PERF_REG_ARM64_PC + 1] = {
        [PERF_REG_ARM64_SP] = registers->raw.sp, [PERF_REG_ARM64_PC] = registers->raw.pc};

    for (size_t i = 0; i < PERF_REG_ARM64_SP; i++)
        values[i] = registers->raw.regs[i];
    return frame_of_sample(values, registers->narrow);
}

/* The instruction is xpaclri, which a processor without pointer authentication takes for a nop. */
uint64_t frame_code_address(uint64_t saved)
{
    register uint64_t address __asm__("x30") = saved;

    __asm__("hint #7" : "+r"(address));
    return address;
}

bool frame_find_signal_context(const char *function, struct signal_context *context)
{
    const size_t start = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs);

    for (size_t i = 0; i <= PERF_REG_ARM64_SP; i++)
        context->values[i] = (uint16_t)(start + i * sizeof(uint64_t));
    context->instruction = (uint16_t)(start + PERF_REG_ARM64_PC * sizeof(uint64_t));
    context->holds_throughout = true;
    return strcmp(function, "__kernel_rt_sigreturn") == 0;
}

uint64_t frame_call_target(const uint8_t bytes[FRAME_CALL_SIZE], uint64_t address)
{
    const uint32_t bl = 0x94000000;
    uint32_t last;

    memcpy(&last, bytes + FRAME_CALL_SIZE - sizeof last, sizeof last);
    return (last & 0xfc000000) == bl
               ? address - sizeof last + (uint64_t)(int64_t)((int32_t)(last << 6) >> 4)
               : UINT64_MAX;
}

bool frame_ends_with_call(const uint8_t bytes[FRAME_CALL_SIZE])
{
    const uint32_t bl = 0x94000000, blr = 0xd63f0000;
    uint32_t last;

    memcpy(&last, bytes + FRAME_CALL_SIZE - sizeof last, sizeof last);
    return (last & 0xfc000000) == bl || (last & 0xfffffc1f) == blr;
}

bool frame_find_extent(const uint8_t *code, size_t size, struct frame_extent *extent)
{
    (void)code, (void)size, (void)extent;
    return false;
}
