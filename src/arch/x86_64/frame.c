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

enum { REX = 0x40, REX_B = 0x41, REX_W = 0x48, REX_WR = 0x4c };

/* The register's number in the encoding, PUSHES_OTHER for a constant or memory, or -1. */
enum { PUSHES_RAX = 0, PUSHES_OTHER = 16 };

static int pushed_by(const uint8_t *bytes)
{
    enum { PUSH = 0x50, PUSH_LONG = 0x68, PUSH_BYTE = 0x6a, GROUP_5 = 0xff, IS_PUSH = 6 };
    const uint8_t *opcode = bytes + ((bytes[0] & 0xf0) == REX);

    if ((opcode[0] & 0xf8) == PUSH)
        return (opcode[0] & 7) | (bytes[0] == REX_B ? 8 : 0);
    return opcode[0] == PUSH_LONG || opcode[0] == PUSH_BYTE ||
                   (opcode[0] == GROUP_5 && (opcode[1] >> 3 & 7) == IS_PUSH)
               ? PUSHES_OTHER
               : -1;
}

/* For an instruction whose operand is %rsp itself. False unless it adds or subtracts a constant. */
static bool read_growth(const uint8_t *bytes, int64_t *growth)
{
    enum { WITH_LONG = 0x81, WITH_BYTE = 0x83, ADD_TO_RSP = 0xc4, SUBTRACT_FROM_RSP = 0xec };
    int32_t constant;

    if (bytes[1] == WITH_LONG)
        memcpy(&constant, bytes + 3, sizeof constant);
    else if (bytes[1] == WITH_BYTE)
        constant = bytes[3] - (bytes[3] & 0x80 ? 0x100 : 0);
    else
        return false;
    *growth = bytes[2] == ADD_TO_RSP ? -(int64_t)constant : constant;
    return bytes[2] == ADD_TO_RSP || bytes[2] == SUBTRACT_FROM_RSP;
}

/* `unsaved` has a bit for each register that the prologue may yet save. */
static void add_growth(const uint8_t *bytes, const struct instruction *instruction,
                       bool in_prologue, unsigned *unsaved, struct frame_extent *extent)
{
    int pushed = pushed_by(bytes);
    int64_t growth = 0;

    if (pushed >= 0) {
        bool saves = in_prologue && *unsaved & 1U << pushed;

        /* clang pushes %rax to make room, but it may as well be an argument. */
        growth = saves || pushed == PUSHES_RAX ? sizeof(uint64_t) : 0;
        extent->may_grow |= !saves;
        *unsaved &= ~(1U << pushed);
    } else if ((bytes[0] == REX_W || bytes[0] == REX_WR) && instruction->modrm_offset == 2 &&
               (bytes[2] & 0xc7) == 0xc4) {
        extent->may_grow |= !read_growth(bytes, &growth) || (growth > 0 && !in_prologue);
        *unsaved = 0;
    }
    if (in_prologue && growth > 0)
        extent->size += (uint64_t)growth;
}

bool frame_find_extent(const uint8_t *code, size_t size, struct frame_extent *extent)
{
    static const uint8_t sets_frame_pointer[] = {REX_W, 0x89, 0xe5};
    unsigned unsaved = 1U << 3 | 0xfU << 12; /* %rbx, and %r12 to %r15 */
    bool has_frame = false;
    bool in_prologue = true;
    struct instruction instruction;

    *extent = (struct frame_extent){0};
    for (size_t at = 0; at < size; at += instruction.size) {
        if (!instruction_decode(code + at, size - at, size + at, &instruction))
            return false;
        if (!has_frame) {
            has_frame = instruction.size == sizeof sets_frame_pointer &&
                        memcmp(code + at, sets_frame_pointer, instruction.size) == 0;
            continue;
        }
        add_growth(code + at, &instruction, in_prologue, &unsaved, extent);
        in_prologue &= !instruction.target && (instruction.kind == INSTRUCTION_OTHER ||
                                               instruction.kind == INSTRUCTION_NOP);
    }
    return has_frame;
}
