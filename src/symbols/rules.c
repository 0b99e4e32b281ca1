#include "symbols/rules.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "os/process/memory_limit.h"
#include "symbols/rules_form.h"

#include <dwarf.h>
#include <stdlib.h>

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
    for (int number = 0; number < FRAME_REGISTER_COUNT; number++) {
        bool found = dwarf_frame_register(frame, number, room, &ops, &count) == 0;

        /* Others that are undefined keep their values: libdw takes x86-64's rbx for one. */
        if (found && count)
            add_expression(&out, ops, count, (unsigned)number);
        else if (found && ops && number == return_register)
            head.kind = RULES_OUTERMOST;
    }
    head.return_register = (uint8_t)return_register;
    head.count = (out.size - sizeof head) / sizeof *head.operations;
    return memcpy(out.data, &head, sizeof head);
}

/* libdw makes room for every register up to the highest that a rule names. */
static bool find_frame(Dwarf_CFI *table, uint64_t address, Dwarf_Frame **frame)
{
    enum { MOST_MEMORY = 64 << 20 };
    struct memory_limit memory_limit = memory_limit_begin(MOST_MEMORY);
    bool found = dwarf_cfi_addrframe(table, address, frame) == 0;

    memory_limit_end(&memory_limit);
    return found;
}

struct frame_rules *rules_read(Dwarf_CFI *table, uint64_t address)
{
    Dwarf_Frame *frame;

    if (!table || !find_frame(table, address, &frame))
        return NULL;
    struct frame_rules *rules = compile(frame);

    free(frame);
    return rules;
}

struct frame_rules *rules_of_outermost(void)
{
    struct frame_rules *rules = memory_zeroed(1, sizeof *rules);

    rules->kind = RULES_OUTERMOST;
    return rules;
}

struct frame_rules *rules_of_frame_size(uint32_t size)
{
    struct frame_rules *rules = memory_zeroed(1, sizeof *rules);

    rules->kind = RULES_SIZE;
    rules->size = size;
    return rules;
}

struct frame_rules *rules_of_signal(const struct signal_context *context)
{
    struct frame_rules *rules = memory_zeroed(1, sizeof *rules);

    rules->kind = RULES_CONTEXT;
    rules->ends_signal = true;
    rules->context = *context;
    return rules;
}

bool rules_end_signal(const struct frame_rules *rules)
{
    return rules->ends_signal;
}

bool rules_are_outermost(const struct frame_rules *rules)
{
    return rules->kind == RULES_OUTERMOST;
}

static bool narrow(uint64_t operand, int32_t *offset)
{
    *offset = (int32_t)operand;
    return (uint64_t)*offset == operand;
}

/* Whether the operations, up to the last of one rule, load the word at an offset from the top. */
static bool is_saved_at(const struct operation *first, const struct operation *last,
                        int32_t *offset)
{
    *offset = 0;
    return first->code == DW_OP_call_frame_cfa && last->code == DW_OP_deref &&
           (last == first + 1 || (last == first + 2 && first[1].code == DW_OP_plus_uconst &&
                                  narrow(first[1].operand, offset)));
}

static bool is_top(const struct operation *first, const struct operation *last)
{
    return first->code == DW_OP_call_frame_cfa && last->code == DW_OP_stack_value &&
           (last == first + 1 || (last == first + 2 && first[1].code == DW_OP_stack_value));
}

bool rules_make_plain(const struct frame_rules *rules, const struct frame_registers *mode,
                      struct plain_rules *plain)
{
    const struct operation *first = rules->operations;
    bool is_plain = !rules->ends_signal;
    bool saves_return_address = false;

    *plain = (struct plain_rules){0};
    for (const struct operation *last = first; is_plain && last < rules->operations + rules->count;
         last++) {
        if (!last->is_last)
            continue;
        if (last->target == FRAME_ADDRESS) {
            plain->is_from_frame_pointer = first->source == mode->frame_pointer;
            is_plain = last == first + 1 && first->code == DW_OP_bregx &&
                       narrow(first->operand, &plain->top) &&
                       (plain->is_from_frame_pointer || first->source == mode->stack_pointer);
        } else if (last->target == rules->return_register) {
            is_plain = saves_return_address = is_saved_at(first, last, &plain->return_address);
        } else if (last->target == mode->frame_pointer) {
            is_plain = plain->saves_frame_pointer = is_saved_at(first, last, &plain->frame_pointer);
        } else if (last->target == mode->stack_pointer) {
            is_plain = is_top(first, last);
        }
        first = last + 1;
    }
    return is_plain && saves_return_address;
}
