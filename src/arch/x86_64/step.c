#include "config.h"

#include "arch/step.h"

#include "arch/instruction.h"

#include <string.h>

#ifdef HAVE_ZYDIS
const char *const step_obstacle = NULL;
#else
const char *const step_obstacle = "this sctrace was built without Zydis";
#endif

enum {
    WORD = 8,
    JUMP = 0xe9,
    JUMP_SIZE = 5,
    PUSH = 0x50,
    REX_B = 0x41,
    PUSH_SIZE = 6, /* of the push with which a call's slot begins */
    MODRM_OPERATION = 0x38,
    MODRM_CALL = 0x10,
    MODRM_JUMP = 0x20,
};

static struct instruction decode(const struct displaced *displaced)
{
    struct instruction instruction = {0};

    instruction_decode(displaced->bytes, displaced->size, displaced->address, &instruction);
    return instruction;
}

/* The slot pushes before it reads the target, so that must not be found through the stack. */
static bool is_movable_call(const struct instruction *call, const uint8_t *bytes)
{
    return call->target ||
           ((bytes[call->modrm_offset] & MODRM_OPERATION) == MODRM_CALL && !call->uses_stack_base);
}

bool step_displace(const struct code *code, struct displaced *displaced)
{
    struct instruction instruction;

    if (!instruction_decode(code->bytes, code->size, code->address, &instruction) ||
        instruction.kind == INSTRUCTION_BREAKPOINT || instruction.has_short_addresses ||
        (instruction.kind == INSTRUCTION_CALL && !is_movable_call(&instruction, code->bytes)))
        return false;
    *displaced = (struct displaced){.address = code->address, .size = (uint8_t)instruction.size};
    memcpy(displaced->bytes, code->bytes, instruction.size);
    return true;
}

static uint64_t register_by_number(const struct user_regs_struct *raw, unsigned number)
{
    const uint64_t values[] = {raw->rax, raw->rcx, raw->rdx, raw->rbx, raw->rsp, raw->rbp,
                               raw->rsi, raw->rdi, raw->r8,  raw->r9,  raw->r10, raw->r11,
                               raw->r12, raw->r13, raw->r14, raw->r15};

    return values[number];
}

bool step_emulate(const struct displaced *displaced, struct registers *registers,
                  struct step_store *store)
{
    static const uint8_t end_branch[] = {0xf3, 0x0f, 0x1e, 0xfa};
    struct user_regs_struct *raw = &registers->raw;
    const uint8_t *bytes = displaced->bytes;
    bool extended = bytes[0] == REX_B;
    uint64_t next = displaced->address + displaced->size;

    *store = (struct step_store){0};
    if ((bytes[extended] & ~7) == PUSH) {
        store->value = register_by_number(raw, (bytes[extended] & 7U) + (extended ? 8 : 0));
        store->address = raw->rsp -= WORD;
    } else if (memcmp(bytes, end_branch, sizeof end_branch) != 0) {
        struct instruction instruction = decode(displaced);

        if (instruction.kind == INSTRUCTION_JUMP && instruction.target)
            next = instruction.target;
        else if (instruction.kind != INSTRUCTION_NOP)
            return false;
    }
    raw->rip = next;
    return true;
}

static bool put_distance(uint8_t *out, uint64_t from, uint64_t to)
{
    int32_t distance = (int32_t)(to - from);

    memcpy(out, &distance, sizeof distance);
    return from + (uint64_t)(int64_t)distance == to;
}

static bool put_jump(uint8_t *out, size_t offset, uint64_t slot, uint64_t target)
{
    out[offset] = JUMP;
    return put_distance(out + offset + 1, slot + offset + JUMP_SIZE, target);
}

static bool put_copy(uint8_t *out, uint64_t place, const struct displaced *displaced,
                     const struct instruction *instruction)
{
    memcpy(out, displaced->bytes, displaced->size);
    return !instruction->operand || put_distance(out + instruction->distance_offset,
                                                 place + displaced->size, instruction->operand);
}

/* The callee must find the program's own return address. */
static bool put_call(uint8_t *out, uint64_t slot, const struct displaced *displaced,
                     const struct instruction *call)
{
    const uint8_t push[PUSH_SIZE] = {0xff, 0x35, STEP_SLOT_SIZE - WORD - PUSH_SIZE};
    uint64_t next = displaced->address + displaced->size;

    memcpy(out, push, sizeof push);
    memcpy(out + STEP_SLOT_SIZE - WORD, &next, WORD);
    if (call->target)
        return put_jump(out, PUSH_SIZE, slot, call->target);
    bool reaches = put_copy(out + PUSH_SIZE, slot + PUSH_SIZE, displaced, call);

    out[PUSH_SIZE + call->modrm_offset] ^= MODRM_CALL ^ MODRM_JUMP;
    return reaches;
}

bool step_encode_slot(const struct displaced *displaced, uint64_t slot, uint8_t out[STEP_SLOT_SIZE])
{
    struct instruction instruction = decode(displaced);
    size_t size = displaced->size;

    memset(out, STEP_TRAP, STEP_SLOT_SIZE);
    if (instruction.kind == INSTRUCTION_CALL)
        return put_call(out, slot, displaced, &instruction);
    if (!put_copy(out, slot, displaced, &instruction) ||
        !put_jump(out, size, slot, displaced->address + size))
        return false;
    if (!instruction.target)
        return true;
    /* A branch that is taken skips the jump back, and comes to a jump to its target. */
    memset(out + instruction.distance_offset, 0, size - instruction.distance_offset);
    out[instruction.distance_offset] = JUMP_SIZE;
    return put_jump(out, size + JUMP_SIZE, slot, instruction.target);
}

bool step_leave_slot(const struct displaced *displaced, uint64_t slot, struct registers *registers)
{
    struct instruction instruction = decode(displaced);
    struct user_regs_struct *raw = &registers->raw;
    uint64_t offset = raw->rip - slot;

    if (offset == 0 || instruction.kind == INSTRUCTION_CALL) {
        raw->rsp += offset ? WORD : 0;
        raw->rip = displaced->address;
        return true;
    }
    raw->rip = offset == displaced->size ? displaced->address + offset : instruction.target;
    return false;
}

bool step_suits(const struct registers *registers)
{
    enum { CODE_SEGMENT_64 = 0x33 };

    return registers->raw.cs == CODE_SEGMENT_64;
}

void step_jump(struct registers *registers, uint64_t address)
{
    registers->raw.rip = address;
}

static bool begins_with(const struct code *code, size_t offset, const char *bytes)
{
    return code->size - offset >= strlen(bytes) &&
           memcmp(code->bytes + offset, bytes, strlen(bytes)) == 0;
}

size_t step_stack_check_size(const struct code *code)
{
    /* The limit is at 16(%r14). It is compared with %rsp, or for a large frame with %r12. */
    bool large = begins_with(code, 0, "\x4c\x8d\x64\x24") ||
                 begins_with(code, 0, "\x4c\x8d\xa4\x24") || begins_with(code, 0, "\x49\x89\xe4");
    const char *comparison = large ? "\x4d\x3b\x66\x10" : "\x49\x3b\x66\x10";
    struct instruction instruction;
    bool compared = false;

    for (size_t at = 0;
         instruction_decode(code->bytes + at, code->size - at, code->address + at, &instruction);
         at += instruction.size) {
        if (compared)
            return begins_with(code, at, "\x76") || begins_with(code, at, "\x0f\x86")
                       ? at + instruction.size
                       : 0;
        compared = begins_with(code, at, comparison);
        if (!compared && !large)
            break;
    }
    return 0;
}

uint64_t step_function_argument(const struct registers *registers, unsigned index)
{
    return index == 3 ? registers->raw.rcx : registers_argument(registers, ABI_X86_64, index);
}

uint64_t step_function_result(const struct registers *registers)
{
    return registers->raw.rax;
}

uint64_t step_stack_after_return(uint64_t stack_at_entry)
{
    return stack_at_entry + WORD;
}
