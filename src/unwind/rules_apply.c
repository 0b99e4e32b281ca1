#include "symbols/rules_form.h"
#include "unwind/stack_memory.h"

#include <dwarf.h>

struct machine {
    const struct frame_registers *registers;
    struct stack_memory *memory;
    uint64_t frame_address;
    uint64_t stack[MOST_OPERATIONS + 1];
    size_t depth;
};

static enum step combine(uint8_t code, uint64_t *left, uint64_t right)
{
    switch (code) {
    case DW_OP_plus:
        *left += right;
        break;
    case DW_OP_minus:
        *left -= right;
        break;
    case DW_OP_mul:
        *left *= right;
        break;
    case DW_OP_and:
        *left &= right;
        break;
    case DW_OP_shl:
        *left = right < 64 ? *left << right : 0;
        break;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        break;
    default:
        return STEP_FAILED;
    }
    return STEP_TAKEN;
}

static enum step push(struct machine *machine, uint64_t value)
{
    machine->stack[machine->depth++] = value;
    return STEP_TAKEN;
}

/* Knows the operations that compilers, linkers and libc's assembly put in unwind tables. */
static enum step run(struct machine *machine, const struct operation *operation)
{
    const struct frame_registers *registers = machine->registers;

    if (operation->code == DW_OP_call_frame_cfa)
        return push(machine, machine->frame_address);
    if (operation->code == DW_OP_constu)
        return push(machine, operation->operand);
    if (operation->code == DW_OP_bregx)
        return registers->known & 1U << operation->source
                   ? push(machine, registers->values[operation->source] + operation->operand)
                   : STEP_NEEDS_REGISTER;
    if (machine->depth == 0)
        return STEP_FAILED;
    uint64_t *top = &machine->stack[machine->depth - 1];

    switch (operation->code) {
    case DW_OP_stack_value:
        return STEP_TAKEN;
    case DW_OP_plus_uconst:
        return combine(DW_OP_plus, top, operation->operand);
    case DW_OP_deref:
        return stack_memory_read(machine->memory, *top, registers->word_size, top) ? STEP_TAKEN
                                                                                   : STEP_FAILED;
    case DW_OP_drop:
        machine->depth--;
        return STEP_TAKEN;
    default:
        return --machine->depth ? combine(operation->code, top - 1, *top) : STEP_FAILED;
    }
}

static enum step leave_sized(uint32_t size, struct stack_memory *memory,
                             struct frame_registers *registers)
{
    uint64_t *stack = &registers->values[registers->stack_pointer];
    unsigned link = registers->link_register;
    uint64_t saved_at = link ? *stack : *stack + size;

    if (link && size == 0) {
        registers->instruction = registers->values[link];
        return registers->known & 1U << link ? STEP_TAKEN : STEP_NEEDS_REGISTER;
    }
    *stack += (uint64_t)size + (link ? 0 : registers->word_size);
    registers->known = 1U << registers->stack_pointer;
    return stack_memory_read(memory, saved_at, registers->word_size, &registers->instruction)
               ? STEP_TAKEN
               : STEP_FAILED;
}

enum step rules_undo_call(struct stack_memory *memory, struct frame_registers *registers)
{
    uint32_t known = registers->known;
    enum step step = leave_sized(0, memory, registers);

    registers->known = known;
    return step;
}

static enum step leave_signal(const struct signal_context *context, struct stack_memory *memory,
                              struct frame_registers *registers)
{
    uint64_t stack = registers->values[registers->stack_pointer];
    size_t size = registers->word_size;

    for (unsigned i = 0; i < registers->count; i++) {
        if (!stack_memory_read(memory, stack + context->values[i], size, &registers->values[i]))
            return STEP_FAILED;
        registers->known |= 1U << i;
    }
    return stack_memory_read(memory, stack + context->instruction, size, &registers->instruction)
               ? STEP_TAKEN
               : STEP_FAILED;
}

enum step rules_apply(const struct frame_rules *rules, struct stack_memory *memory,
                      struct frame_registers *registers)
{
    const struct frame_registers callee = *registers;
    struct machine machine = {.registers = &callee, .memory = memory};
    enum step step = STEP_TAKEN;

    if (rules->kind == RULES_OUTERMOST)
        return STEP_OUTERMOST;
    if (rules->kind == RULES_CONTEXT)
        return leave_signal(&rules->context, memory, registers);
    if (rules->kind == RULES_SIZE)
        return leave_sized(rules->size, memory, registers);
    for (size_t i = 0; i < rules->count; i++) {
        const struct operation *operation = &rules->operations[i];
        unsigned target = operation->target;

        step = step == STEP_TAKEN ? run(&machine, operation) : step;
        if (!operation->is_last)
            continue;
        if (step != STEP_TAKEN && (target == FRAME_ADDRESS || target == rules->return_register))
            return step;
        if (target == FRAME_ADDRESS) {
            machine.frame_address = machine.stack[machine.depth - 1];
            target = callee.stack_pointer;
        }
        registers->known &= ~(1U << target);
        if (step == STEP_TAKEN) {
            registers->values[target] = machine.stack[machine.depth - 1];
            registers->known |= 1U << target;
        }
        machine.depth = 0;
        step = STEP_TAKEN;
    }
    if (!(registers->known & 1U << rules->return_register))
        return STEP_NEEDS_REGISTER;
    registers->instruction = frame_code_address(registers->values[rules->return_register]);
    return STEP_TAKEN;
}
