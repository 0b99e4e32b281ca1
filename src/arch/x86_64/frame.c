#include "arch/frame.h"

#include "arch/instruction.h"
#include "base/array.h"

#include <asm/perf_regs.h>
#include <string.h>

enum { CODE_SEGMENT_32 = 0x23 };

/* A sample has no segment registers, so these follow the instruction pointer directly. */
enum { SAMPLE_R8 = PERF_REG_X86_IP + 1, SAMPLE_SIZE = SAMPLE_R8 + 8 };

/* Where a sample has each register, in the order of the unwind tables. */
static const uint8_t order_64[] = {
    PERF_REG_X86_AX, PERF_REG_X86_DX, PERF_REG_X86_CX, PERF_REG_X86_BX, PERF_REG_X86_SI,
    PERF_REG_X86_DI, PERF_REG_X86_BP, PERF_REG_X86_SP, SAMPLE_R8,       SAMPLE_R8 + 1,
    SAMPLE_R8 + 2,   SAMPLE_R8 + 3,   SAMPLE_R8 + 4,   SAMPLE_R8 + 5,   SAMPLE_R8 + 6,
    SAMPLE_R8 + 7,   PERF_REG_X86_IP,
};
static const uint8_t order_32[] = {
    PERF_REG_X86_AX, PERF_REG_X86_CX, PERF_REG_X86_DX, PERF_REG_X86_BX, PERF_REG_X86_SP,
    PERF_REG_X86_BP, PERF_REG_X86_SI, PERF_REG_X86_DI, PERF_REG_X86_IP,
};

struct frame_registers frame_of_pointers(uint64_t instruction, uint64_t stack, bool is_32_bit)
{
    static const struct frame_registers modes[] = {
        {.count = ARRAY_LENGTH(order_64), .word_size = 8, .stack_pointer = 7, .frame_pointer = 6},
        {.count = ARRAY_LENGTH(order_32), .word_size = 4, .stack_pointer = 4, .frame_pointer = 5},
    };
    struct frame_registers frame = modes[is_32_bit];

    frame.instruction = frame.values[frame.count - 1] = instruction;
    frame.values[frame.stack_pointer] = stack;
    frame.known = 1U << frame.stack_pointer | 1U << (frame.count - 1);
    return frame;
}

uint64_t frame_sample_mask(void)
{
    return ((1U << SAMPLE_R8) - 1) | 0xffU << PERF_REG_X86_R8;
}

struct frame_registers frame_of_sample(const uint64_t *values, bool is_32_bit)
{
    struct frame_registers frame = frame_of_pointers(values[PERF_REG_X86_IP], 0, is_32_bit);

    for (size_t i = 0; i < frame.count; i++)
        frame.values[i] = is_32_bit ? (uint32_t)values[order_32[i]] : values[order_64[i]];
    frame.known = (1U << frame.count) - 1;
    return frame;
}

struct frame_registers frame_of_registers(const struct registers *registers)
{
    const struct user_regs_struct *raw = &registers->raw;
    const uint64_t values[SAMPLE_SIZE] = {
        raw->rax, raw->rbx, raw->rcx, raw->rdx, raw->rsi, raw->rdi, raw->rbp, raw->rsp, raw->rip,
        raw->r8,  raw->r9,  raw->r10, raw->r11, raw->r12, raw->r13, raw->r14, raw->r15,
    };

    return frame_of_sample(values, raw->cs == CODE_SEGMENT_32);
}

/* Only 32-bit code returns through the vDSO. */
bool frame_find_signal_context(const char *function, struct signal_context *context)
{
    enum { IN_PLAIN_FRAME = 4, IN_FRAME_WITH_INFO = 160, EAX = 44, EIP = 56, GENERAL_COUNT = 8 };
    bool plain = strcmp(function, "__kernel_sigreturn") == 0;
    unsigned start = plain ? IN_PLAIN_FRAME : IN_FRAME_WITH_INFO;

    for (unsigned i = 0; i < GENERAL_COUNT; i++)
        context->values[i] = (uint16_t)(start + EAX - i * sizeof(uint32_t));
    context->instruction = context->values[GENERAL_COUNT] = (uint16_t)(start + EIP);
    return plain || strcmp(function, "__kernel_rt_sigreturn") == 0;
}

uint64_t frame_code_address(uint64_t saved)
{
    return saved;
}

uint64_t frame_call_target(const uint8_t bytes[FRAME_CALL_SIZE], uint64_t address)
{
    enum { CALL_RELATIVE = 0xe8 };
    int32_t distance;

    memcpy(&distance, bytes + FRAME_CALL_SIZE - sizeof distance, sizeof distance);
    return bytes[FRAME_CALL_SIZE - sizeof distance - 1] == CALL_RELATIVE
               ? address + (uint64_t)(int64_t)distance
               : UINT64_MAX;
}

bool frame_ends_with_call(const uint8_t bytes[FRAME_CALL_SIZE])
{
    for (unsigned size = 2; size <= FRAME_CALL_SIZE; size++) {
        struct instruction instruction;

        if (instruction_decode(bytes + FRAME_CALL_SIZE - size, size, 0, &instruction) &&
            instruction.kind == INSTRUCTION_CALL && instruction.size == size)
            return true;
    }
    return false;
}
