#include "unwind/guess.h"

#include "os/ptrace/tracee_memory.h"
#include "unwind/libunwind.h"

enum { LARGEST_FRAME = 2048 };

static bool read_code_before(const struct unwinding *unwinding, uint64_t address,
                             uint8_t code[FRAME_CALL_SIZE])
{
    return code_map_find_code(unwinding->map, address - 1) &&
           tracee_memory_read(unwinding->memory->tid, address - FRAME_CALL_SIZE, code,
                              FRAME_CALL_SIZE, &(bool){0}) == FRAME_CALL_SIZE;
}

static bool is_return_address(const struct unwinding *unwinding, uint64_t address)
{
    uint8_t before[FRAME_CALL_SIZE];

    return read_code_before(unwinding, address, before) && frame_ends_with_call(before);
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

static bool find_extent(const struct unwinding *unwinding, struct code_range function,
                        struct frame_extent *extent)
{
    enum { LARGEST_FUNCTION = 128 << 10 };
    size_t size = function.end - function.start;
    SCOPED VECTOR(uint8_t) code = {0};

    if (size > LARGEST_FUNCTION)
        return false;
    vector_reserve(&code, size);
    return tracee_memory_read_present(unwinding->memory->tid, function.start, code.items, size,
                                      &(bool){0}) == size &&
           frame_find_extent(code.items, size, extent);
}

/* It lies as far above the stack pointer as the prologue says, below a return address. If the frame
 * may have grown since, that must be of a call that names this very function. */
bool deduce_frame_pointer(struct unwinding *unwinding)
{
    struct frame_registers *registers = &unwinding->registers;
    uint64_t within = registers->instruction - 1;
    const struct region *region = code_map_find_code(unwinding->map, within);
    SCOPED struct code_ranges functions = {0};
    struct frame_extent extent;
    uint8_t before[FRAME_CALL_SIZE];
    uint64_t word;

    if (!region || unwinding->kind != ADDRESS_RETURN || registers->word_size != sizeof word ||
        registers->known & 1U << registers->frame_pointer ||
        !object_add_functions(region->object, &region->mapping,
                              (struct code_range){within, within + 1}, &functions) ||
        functions.count != 1 || !find_extent(unwinding, functions.items[0], &extent))
        return false;
    uint64_t frame = registers->values[registers->stack_pointer] + extent.size;

    if (!stack_memory_read(unwinding->memory, frame + sizeof word, sizeof word, &word) ||
        !read_code_before(unwinding, word, before) ||
        !(extent.may_grow ? frame_call_target(before, word) == functions.items[0].start
                          : frame_ends_with_call(before)))
        return false;
    registers->values[registers->frame_pointer] = frame;
    registers->known |= 1U << registers->frame_pointer;
    return true;
}

/* It points just below the nearest return address of a call that names this very function. */
bool guess_frame_pointer(struct unwinding *unwinding)
{
    enum { FARTHEST = 64 << 10 };
    struct frame_registers *registers = &unwinding->registers;
    const struct region *region = code_map_find_code(unwinding->map, registers->instruction - 1);
    uint64_t stack = registers->values[registers->stack_pointer];
    uint64_t size = registers->word_size;
    uint8_t before[FRAME_CALL_SIZE];
    uint64_t word;

    if (!region || !region->object || registers->known & 1U << registers->frame_pointer)
        return false;
    uint64_t function = region->bias + object_find_function(region->object, registers->instruction -
                                                                                1 - region->bias);

    for (uint64_t at = stack;
         at - stack < FARTHEST && stack_memory_read(unwinding->memory, at + size, size, &word);
         at += size) {
        word = frame_code_address(word);
        if (read_code_before(unwinding, word, before) &&
            frame_call_target(before, word) == function) {
            registers->values[registers->frame_pointer] = at;
            registers->known |= 1U << registers->frame_pointer;
            return true;
        }
    }
    return false;
}
