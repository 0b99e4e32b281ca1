#include "source/stacks/unwind.h"

static uint64_t stack_pointer(const struct frame_registers *registers)
{
    return registers->values[registers->stack_pointer];
}

static enum step step_out(struct unwinding *unwinding, bool innermost)
{
    struct frame_registers *registers = &unwinding->registers;
    uint64_t within = registers->instruction - (unwinding->kind == ADDRESS_RETURN);
    const struct region *region = code_map_find_code(unwinding->map, within);
    const struct frame_rules *rules =
        region && region->object ? object_find_rules(region->object, within - region->bias) : NULL;
    uint64_t below = stack_pointer(registers);
    bool may_be_leaf = innermost || unwinding->kind == ADDRESS_INSTRUCTION;

    if (!rules)
        return STEP_FAILED;
    enum step step = rules_apply(rules, unwinding->memory, registers);

    unwinding->kind = rules_end_signal(rules) ? ADDRESS_INSTRUCTION : ADDRESS_RETURN;
    if (step != STEP_TAKEN)
        return step;
    if (!registers->instruction)
        return STEP_FAILED;
    /* A handler may have a stack of its own, and a leaf may use none. */
    if (!rules_end_signal(rules) && stack_pointer(registers) < below + !may_be_leaf)
        return STEP_FAILED;
    return code_map_find_code(unwinding->map,
                              registers->instruction - (unwinding->kind == ADDRESS_RETURN))
               ? STEP_TAKEN
               : STEP_FAILED;
}

uint16_t unwind_frames(struct book *book, struct unwinding *unwinding, struct buffer *frames)
{
    for (size_t depth = 0; depth < book_frame_limit(book); depth++) {
        uint32_t frame =
            book_frame_at(book, unwinding->map, unwinding->registers.instruction, unwinding->kind);
        enum step step = step_out(unwinding, depth == 0);

        buffer_add(frames, &frame, sizeof frame);
        unwinding->needs_registers = step == STEP_NEEDS_REGISTER;
        if (step != STEP_TAKEN)
            return step == STEP_OUTERMOST ? 0 : STACK_BROKEN;
    }
    return STACK_CUT;
}

uint32_t unwind_thread(struct book *book, struct code_map *map, pid_t tid,
                       const struct registers *registers, enum address_kind kind)
{
    struct stack_memory memory;
    struct unwinding unwinding = {map, &memory, frame_of_registers(registers), kind, false};
    SCOPED_BUFFER frames = {0};

    stack_memory_of_thread(&memory, tid);
    uint16_t flags = unwind_frames(book, &unwinding, &frames);

    return book_stack(book, (const void *)frames.data, frames.size / sizeof(uint32_t), flags);
}
