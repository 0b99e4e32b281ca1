/* The part of arch/step.h that concerns system calls. */
#include "arch/step.h"

#include "arch/instruction.h"

#include <string.h>

enum { UNKNOWN = -1, NO_REGISTER = -1, RAX = 0, RDI = 7 };

/* What an instruction puts in a register. */
struct load {
    int target;
    int32_t value;
};

/* Knows the forms in which compilers set up a call's number. */
static struct load load_of(const uint8_t *bytes, size_t size)
{
    struct load load = {NO_REGISTER, UNKNOWN};
    uint8_t rex = size > 1 && (bytes[0] & 0xf0) == 0x40 ? bytes[0] : 0;
    const uint8_t *opcode = bytes + (rex != 0);
    size_t rest = size - (rex != 0) - 1;
    int high = rex & 1 ? 8 : 0;

    if ((opcode[0] & ~7) == 0xb8 && rest == sizeof load.value) {
        load.target = (opcode[0] & 7) + high;
        memcpy(&load.value, opcode + 1, sizeof load.value);
    } else if (opcode[0] == 0xc7 && rest == 1 + sizeof load.value && (opcode[1] & ~7) == 0xc0) {
        load.target = (opcode[1] & 7) + high;
        memcpy(&load.value, opcode + 2, sizeof load.value);
    } else if (opcode[0] == 0x31 && opcode[1] == 0xc0 && !rex) {
        load = (struct load){RAX, 0};
    } else if (opcode[0] == 0x89 && opcode[1] >= 0xc0) {
        load.target = (opcode[1] & 7) + high;
    } else if (opcode[0] == 0x8b) {
        load.target = (opcode[1] >> 3 & 7) + (rex & 4 ? 8 : 0);
    }
    return load;
}

static bool is_among(int32_t number, const int32_t *numbers, size_t count)
{
    while (count--)
        if (numbers[count] == number)
            return true;
    return false;
}

/* Far quicker than decoding, and it rules out nearly every function. */
static bool may_have_one(const struct code *function, const int32_t *numbers, size_t count)
{
    enum { LOAD_EDI = 0xbf };
    const uint8_t *end = function->bytes + function->size;

    for (const uint8_t *at = function->bytes; (at = memchr(at, LOAD_EDI, (size_t)(end - at))); at++)
        if (end - at > 5 && is_among(load_of(at, 5).value, numbers, count))
            return true;
    return memmem(function->bytes, function->size, "\x0f\x05", 2);
}

void step_find_calls_numbered(const struct code *function, const int32_t *numbers, size_t count,
                              struct u64_vector *sites)
{
    SCOPED struct u64_vector doubtful = {0};
    struct instruction instruction;
    int32_t number = UNKNOWN;
    int32_t first_argument = UNKNOWN;
    bool loads_one = false;

    if (!may_have_one(function, numbers, count))
        return;
    for (size_t at = 0; instruction_decode(function->bytes + at, function->size - at,
                                           function->address + at, &instruction);
         at += instruction.size) {
        struct load load = load_of(function->bytes + at, instruction.size);
        uint64_t address = function->address + at;
        bool leaves = instruction.kind == INSTRUCTION_CALL || instruction.kind == INSTRUCTION_JUMP;

        if (is_among(leaves ? first_argument : number, numbers, count) &&
            (leaves || instruction.kind == INSTRUCTION_SYSTEM_CALL))
            vector_add(sites, address);
        else if (instruction.kind == INSTRUCTION_SYSTEM_CALL && number == UNKNOWN)
            vector_add(&doubtful, address);
        loads_one |= is_among(load.value, numbers, count);
        if (load.target == RDI || leaves)
            first_argument = load.value;
        if (load.target == RAX)
            number = load.value;
        else if (instruction.kind != INSTRUCTION_OTHER && instruction.kind != INSTRUCTION_NOP)
            number = UNKNOWN;
    }
    if (loads_one)
        vector_add_all(sites, doubtful.items, doubtful.count);
}

void step_foresee_call(const struct displaced *displaced, const struct registers *registers,
                       struct event_call *call)
{
    bool is_direct = memcmp(displaced->bytes, "\x0f\x05", 2) == 0;

    *call = (struct event_call){
        .abi = ABI_X86_64,
        .number = (int32_t)(is_direct ? registers->raw.rax : registers->raw.rdi),
    };
    for (unsigned i = 0; i + 1 < CALL_MAX_ARGS; i++)
        call->args[i] = is_direct ? registers_argument(registers, ABI_X86_64, i)
                                  : step_function_argument(registers, i + 1);
}
