/* Arguments as the bare contents of their registers. */
#include "decode/walk.h"

#include "base/array.h"

void walk_registers(struct walk *walk, size_t first, size_t end)
{
    static const char *const names[CALL_MAX_ARGS] = {"arg0", "arg1", "arg2",
                                                     "arg3", "arg4", "arg5"};

    for (size_t slot = first; slot < end && slot < CALL_MAX_ARGS; slot++) {
        emit_key(walk->out, names[slot]);
        emit_number(walk->out, walk->registers[slot], FORMAT_HEX);
    }
}

/* How many registers the members can use, with any command, if the first has this slot.
 * NOLINTNEXTLINE(misc-no-recursion): as deep as the rows nest their commands. */
static size_t count_registers(const struct member *members, enum abi abi, size_t slot)
{
    size_t most = slot;

    for (const struct member *member = members; member->type; member++) {
        const struct type *type = member->type;

        if (!member_is_in_abi(member, abi) || member->role == ROLE_RESULT ||
            member->role == ROLE_NOTE)
            continue;
        if (type->kind == TYPE_ARGUMENT_BLOCK)
            return slot + 1;
        if (type->kind == TYPE_SWITCH) {
            for (const struct constant *command = type->constants; command->name; command++) {
                size_t used = command->members ? count_registers(command->members, abi, slot) : 0;

                most = MAX(most, used);
            }
            continue;
        }
        if (member->slot)
            slot = member->slot - 1U;
        if (type->kind == TYPE_UNTYPED)
            slot += type->count;
        else
            slot += layout_scalar_size(type, abi) > abi_word_size(abi) ? 2 : 1;
        most = MAX(most, slot);
    }
    return most;
}

size_t decode_count_registers(const struct call_row *row, enum abi abi)
{
    static const uint64_t registers[CALL_MAX_ARGS];

    return MIN(count_registers(arguments_of(row, abi, registers).next, abi, 0), CALL_MAX_ARGS);
}

void walk_raw_arguments(struct walk *walk)
{
    walk_registers(walk, 0, decode_count_registers(walk->row, walk->abi));
}
