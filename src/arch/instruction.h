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
};

/* False in a build without a decoder, where nothing decodes. */
extern const bool instruction_has_decoder;

bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address,
                        struct instruction *instruction);

#endif
