#include "os/code/rules.h"

#include "base/array.h"
#include "base/buffer.h"
#include "os/code/stack_memory.h"

#include <dwarf.h>
#include <stdlib.h>

enum { MOST_OPERATIONS = 32, FRAME_ADDRESS = FRAME_REGISTER_COUNT };

/* The operations of a DWARF expression. Each that ends one stores its value. */
struct operation {
    uint64_t operand;
    uint8_t code;
    uint8_t source; /* a register */
    uint8_t target; /* a register, or FRAME_ADDRESS */
    bool is_last;
};

struct frame_rules {
    bool ends_signal;
    bool is_outermost;
    uint8_t return_register;
    size_t count;
    struct operation operations[];
};

/* Has one form for all that read a register, and one for all constants. */
static struct operation simplify(const Dwarf_Op *op)
{
    struct operation operation = {.code = op->atom, .operand = op->number};
    uint64_t source = 0;

    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
        operation.code = DW_OP_bregx;
        source = op->atom - DW_OP_breg0;
    } else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx) {
        operation.code = DW_OP_bregx;
        operation.operand = op->atom == DW_OP_bregx ? op->number2 : 0;
        source = op->number;
    } else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
        operation.code = DW_OP_constu;
        operation.operand = op->atom - DW_OP_lit0;
    } else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
        operation.code = DW_OP_constu;
    }
    operation.source = (uint8_t)source;
    if (source >= FRAME_REGISTER_COUNT)
        operation.code = DW_OP_nop;
    return operation;
}

static void add_expression(struct buffer *out, const Dwarf_Op *ops, size_t count, unsigned target)
{
    struct operation last = {.code = DW_OP_deref, .target = (uint8_t)target, .is_last = true};

    if (target == FRAME_ADDRESS || ops[count - 1].atom == DW_OP_stack_value ||
        ops[count - 1].atom == DW_OP_regx)
        last.code = DW_OP_stack_value;
    for (size_t i = 0; count <= MOST_OPERATIONS && i < count; i++) {
        struct operation operation = simplify(&ops[i]);

        buffer_add(out, &operation, sizeof operation);
    }
    buffer_add(out, &last, sizeof last);
}

static struct frame_rules *compile(Dwarf_Frame *frame)
{
    struct frame_rules head = {0};
    int return_register = dwarf_frame_info(frame, NULL, NULL, &head.ends_signal);
    struct buffer out = {0};
    Dwarf_Op room[3];
    Dwarf_Op *ops;
    size_t count;

    if (return_register < 0 || return_register >= FRAME_REGISTER_COUNT ||
        dwarf_frame_cfa(frame, &ops, &count) != 0 || count == 0)
        return NULL;
    buffer_add_repeated(&out, 0, sizeof head);
    add_expression(&out, ops, count, FRAME_ADDRESS);
    for (int number = 0; number <= return_register; number++) {
        bool found = dwarf_frame_register(frame, number, room, &ops, &count) == 0;

        /* Others that are undefined keep their values: libdw takes x86-64's rbx for one. */
        if (found && count)
            add_expression(&out, ops, count, (unsigned)number);
        else if (number == return_register)
            head.is_outermost = found && ops;
    }
    head.return_register = (uint8_t)return_register;
    head.count = (out.size - sizeof head) / sizeof *head.operations;
    return memcpy(out.data, &head, sizeof head);
}

struct frame_rules *rules_read(Dwarf_CFI *table, uint64_t address)
{
    Dwarf_Frame *frame;

    if (!table || dwarf_cfi_addrframe(table, address, &frame) != 0)
        return NULL;
    struct frame_rules *rules = compile(frame);

    free(frame);
    return rules;
}

bool rules_end_signal(const struct frame_rules *rules)
{
    return rules->ends_signal;
}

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

enum step rules_apply(const struct frame_rules *rules, struct stack_memory *memory,
                      struct frame_registers *registers)
{
    const struct frame_registers callee = *registers;
    struct machine machine = {.registers = &callee, .memory = memory};
    enum step step = STEP_TAKEN;

    if (rules->is_outermost)
        return STEP_OUTERMOST;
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
