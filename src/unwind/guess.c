#include "unwind/guess.h"

#include "os/ptrace/tracee_memory.h"
#include "unwind/libunwind.h"

enum { LARGEST_FRAME = 2048 };

static bool is_return_address(const struct unwinding *unwinding, uint64_t address)
{
    uint8_t before[FRAME_CALL_SIZE];

    return code_map_find_code(unwinding->map, address - 1) &&
           tracee_memory_read(unwinding->memory->tid, address - sizeof before, before,
                              sizeof before, &(bool){0}) == sizeof before &&
           frame_ends_with_call(before);
}

/* The nearest return address on the stack skips no frame, but may be left from an earlier call. */
static bool scan_stack(struct unwinding *unwinding)
{
    struct frame_registers *registers = &unwinding->registers;
    uint64_t *stack = &registers->values[registers->stack_pointer];
    uint64_t word;

    /* Where a call leaves its return address in a register, a frame does not end with it. */
    if (registers->link_register)
        return false;
    for (uint64_t at = *stack;
         at - *stack < LARGEST_FRAME &&
         stack_memory_read(unwinding->memory, at, registers->word_size, &word);
         at += registers->word_size) {
        if (is_return_address(unwinding, word)) {
            registers->instruction = word;
            *stack = at + registers->word_size;
            return true;
        }
    }
    return false;
}

bool guess_caller(struct unwinding *unwinding)
{
    return unwinding->memory->tid &&
           (scan_stack(unwinding) ||
            (libunwind_guess(unwinding) &&
             is_return_address(unwinding, unwinding->registers.instruction)));
}
