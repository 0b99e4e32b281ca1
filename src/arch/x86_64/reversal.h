/* Whether a thread that is partway through a window can be put back at its start. The instructions
 * under a jump have no place left in the program, where a signal's handler should find the thread.
 */
#ifndef ARCH_X86_64_REVERSAL_H
#define ARCH_X86_64_REVERSAL_H

#include "arch/x86_64/survey.h"

/* What the instructions of a window have done so far. */
struct register_use {
    uint32_t read;
    uint32_t written;
    int32_t stack_growth;
    bool has_popped;
    bool is_unknown;
};

void reversal_note(struct register_use *use, const uint8_t *bytes,
                   const struct instruction *instruction);
/* Whether to run the instructions again, from the same stack pointer, changes nothing. */
bool reversal_can_repeat(const struct register_use *use);

/* Whether that holds at each instruction of the range. */
bool reversal_is_possible(const struct survey *survey, struct code_range range);

#endif
