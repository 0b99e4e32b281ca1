/* As much of an instruction as following the flow of code takes. */
#ifndef ARCH_INSTRUCTION_H
#define ARCH_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum instruction_kind {
    INSTRUCTION_OTHER,
    INSTRUCTION_NOP,
    INSTRUCTION_BREAKPOINT,
    INSTRUCTION_SYSTEM_CALL,
    INSTRUCTION_CALL,
    INSTRUCTION_JUMP, /* unconditional */
    INSTRUCTION_RETURN,
    INSTRUCTION_FAULT, /* it never completes */
};

struct instruction {
    enum instruction_kind kind;
    unsigned size;
    uint64_t target; /* of a direct branch of any kind; otherwise 0 */
    /* The rest is what it takes to run it in another place. */
    uint64_t operand;         /* the memory that it names by a distance from itself */
    bool has_operand;         /* which may be at 0, where a shared object has its ELF header */
    unsigned distance_offset; /* where it holds the distance to its target or operand */
    unsigned modrm_offset;
    bool uses_stack_base;
    bool has_short_addresses; /* so that it would find its operand modulo 2^32 */
};

/* False in a build without a decoder, where nothing decodes. */
extern const bool instruction_has_decoder;

bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address,
                        struct instruction *instruction);

#endif
