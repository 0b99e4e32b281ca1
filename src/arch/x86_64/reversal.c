#include "arch/x86_64/reversal.h"

enum { STACK_POINTER = 1 << 4, CLEAR_DIRECTION = 0xfc, WORD = sizeof(uint64_t) };

/* A value that was popped is still in the red zone, unless something has been pushed since. */
static bool note_stack(struct register_use *use, const uint8_t *bytes, uint8_t opcode,
                       uint32_t operand)
{
    if ((opcode & 0xf8) == 0x50 && !use->has_popped) {
        use->read |= operand;
        use->stack_growth += WORD;
    } else if ((opcode & 0xf8) == 0x58) {
        use->written |= operand;
        use->stack_growth -= WORD;
        use->has_popped = true;
    } else if (bytes[0] == 0x48 && opcode == 0x83 && (bytes[2] == 0xec || bytes[2] == 0xc4)) {
        use->stack_growth += (bytes[2] == 0xec ? 1 : -1) * (int8_t)bytes[3];
        use->has_popped |= use->stack_growth < 0;
    } else {
        return false;
    }
    return true;
}

/* Knows only the pushes, pops, moves and comparisons of registers and constants that surround most
 * calls, and begin and end most functions. */
void reversal_note(struct register_use *use, const uint8_t *bytes,
                   const struct instruction *instruction)
{
    uint8_t rex = (bytes[0] & 0xf0) == 0x40 ? bytes[0] : 0;
    uint8_t opcode = bytes[rex != 0];
    uint8_t modrm = instruction->modrm_offset ? bytes[instruction->modrm_offset] : 0;
    uint32_t reg = 1U << ((modrm >> 3 & 7) | (rex & 4) << 1);
    uint32_t other = 1U << ((modrm & 7) | (rex & 1) << 3);
    uint32_t in_opcode = 1U << ((opcode & 7) | (rex & 1) << 3);
    bool of_registers = modrm >= 0xc0;

    if (instruction->kind == INSTRUCTION_NOP || bytes[0] == CLEAR_DIRECTION)
        return;
    if ((opcode & 0xf8) == 0xb8) {
        use->written |= in_opcode;
    } else if (of_registers && (opcode == 0x89 || opcode == 0x8b || opcode == 0x63)) {
        use->read |= reg == other ? 0 : opcode == 0x89 ? reg : other;
        use->written |= opcode == 0x89 ? other : reg;
    } else if (of_registers && opcode == 0x31 && reg == other) {
        use->written |= reg;
    } else if (of_registers && (opcode == 0x85 || opcode == 0x39)) {
        use->read |= reg | other;
    } else if (of_registers && opcode == 0x83 && (modrm >> 3 & 7) == 7) {
        use->read |= other;
    } else if (!note_stack(use, bytes, opcode, in_opcode)) {
        use->is_unknown = true;
    }
}

bool reversal_can_repeat(const struct register_use *use)
{
    return !use->is_unknown && !((use->read | STACK_POINTER) & use->written);
}

bool reversal_is_possible(const struct survey *survey, struct code_range range)
{
    struct register_use use = {0};
    struct instruction instruction;

    for (uint64_t address = range.start;
         survey_decode(survey, address, &instruction) && address + instruction.size < range.end;
         address += instruction.size)
        reversal_note(&use, survey_bytes(survey, address), &instruction);
    return reversal_can_repeat(&use);
}
