#include "os/seccomp/cbpf.h"

#include <string.h>

enum { WORD_BITS = 32 };

struct machine {
    uint32_t a, x;
    uint32_t memory[BPF_MEMWORDS];
};

static bool load_field(const struct seccomp_data *call, uint32_t offset, uint32_t *value)
{
    if (offset >= sizeof *call || offset % sizeof *value ||
        offset - offsetof(struct seccomp_data, instruction_pointer) < sizeof(uint64_t))
        return false;
    memcpy(value, (const char *)call + offset, sizeof *value);
    return true;
}

static bool load(struct machine *machine, struct sock_filter instruction,
                 const struct seccomp_data *call)
{
    uint32_t *target = BPF_CLASS(instruction.code) == BPF_LD ? &machine->a : &machine->x;

    switch (instruction.code - BPF_CLASS(instruction.code)) {
    case BPF_ABS:
        return target == &machine->a && load_field(call, instruction.k, target);
    case BPF_IMM:
        *target = instruction.k;
        return true;
    case BPF_LEN:
        *target = sizeof *call;
        return true;
    case BPF_MEM:
        if (instruction.k >= BPF_MEMWORDS)
            return false;
        *target = machine->memory[instruction.k];
        return true;
    default:
        return false;
    }
}

static bool store(struct machine *machine, struct sock_filter instruction)
{
    if (instruction.k >= BPF_MEMWORDS)
        return false;
    machine->memory[instruction.k] = instruction.code == BPF_ST ? machine->a : machine->x;
    return instruction.code == BPF_ST || instruction.code == BPF_STX;
}

static bool transfer(struct machine *machine, struct sock_filter instruction)
{
    if (instruction.code == (BPF_MISC | BPF_TAX))
        machine->x = machine->a;
    else if (instruction.code == (BPF_MISC | BPF_TXA))
        machine->a = machine->x;
    else
        return false;
    return true;
}

static uint32_t operand_of(const struct machine *machine, struct sock_filter instruction)
{
    return BPF_SRC(instruction.code) == BPF_X ? machine->x : instruction.k;
}

/* Division by zero kills, and what a long shift gives has changed between kernels. */
static bool calculate(struct machine *machine, struct sock_filter instruction)
{
    uint32_t operand = operand_of(machine, instruction);

    switch (BPF_OP(instruction.code)) {
    case BPF_ADD:
        machine->a += operand;
        return true;
    case BPF_SUB:
        machine->a -= operand;
        return true;
    case BPF_MUL:
        machine->a *= operand;
        return true;
    case BPF_DIV:
        machine->a /= operand ? operand : 1;
        return operand != 0;
    case BPF_AND:
        machine->a &= operand;
        return true;
    case BPF_OR:
        machine->a |= operand;
        return true;
    case BPF_XOR:
        machine->a ^= operand;
        return true;
    case BPF_LSH:
        machine->a <<= operand % WORD_BITS;
        return operand < WORD_BITS;
    case BPF_RSH:
        machine->a >>= operand % WORD_BITS;
        return operand < WORD_BITS;
    case BPF_NEG:
        machine->a = -machine->a;
        return true;
    default:
        return false;
    }
}

/* How many instructions to skip; SIZE_MAX for an unknown jump. */
static size_t jump_distance(const struct machine *machine, struct sock_filter instruction)
{
    uint32_t operand = operand_of(machine, instruction);

    switch (BPF_OP(instruction.code)) {
    case BPF_JA:
        return instruction.k;
    case BPF_JEQ:
        return machine->a == operand ? instruction.jt : instruction.jf;
    case BPF_JGT:
        return machine->a > operand ? instruction.jt : instruction.jf;
    case BPF_JGE:
        return machine->a >= operand ? instruction.jt : instruction.jf;
    case BPF_JSET:
        return machine->a & operand ? instruction.jt : instruction.jf;
    default:
        return SIZE_MAX;
    }
}

static bool execute(struct machine *machine, struct sock_filter instruction,
                    const struct seccomp_data *call)
{
    switch (BPF_CLASS(instruction.code)) {
    case BPF_LD:
    case BPF_LDX:
        return load(machine, instruction, call);
    case BPF_ST:
    case BPF_STX:
        return store(machine, instruction);
    case BPF_ALU:
        return calculate(machine, instruction);
    default:
        return transfer(machine, instruction);
    }
}

bool cbpf_run(const struct sock_filter *program, size_t length, const struct seccomp_data *call,
              uint32_t *verdict)
{
    struct machine machine = {0};

    /* Jumps only go forward, so this ends. */
    for (size_t at = 0; at < length; at++) {
        struct sock_filter instruction = program[at];

        if (instruction.code == (BPF_RET | BPF_K) || instruction.code == (BPF_RET | BPF_A)) {
            *verdict = BPF_RVAL(instruction.code) == BPF_A ? machine.a : instruction.k;
            return true;
        }
        if (BPF_CLASS(instruction.code) == BPF_JMP) {
            size_t distance = jump_distance(&machine, instruction);

            if (distance >= length - at)
                return false;
            at += distance;
        } else if (!execute(&machine, instruction, call)) {
            return false;
        }
    }
    return false;
}
