#include "abi/arguments.h"

#include "abi/layout.h"
#include "abi/row.h"

static const struct member *const unknown = MEMBERS(UNTYPED(CALL_MAX_ARGS));

struct arguments arguments_of(const struct call_row *row, enum abi abi,
                              const uint64_t registers[CALL_MAX_ARGS])
{
    return (struct arguments){
        .next = row ? row->arguments : unknown, .registers = registers, .abi = abi};
}

static void follow_switch(struct arguments *arguments, const struct member *member)
{
    uint64_t value = arguments->registers[member->test.sibling] & member->test.mask;
    const struct constant *command = constant_find(member->type->constants, value);

    if (command->name && command->members)
        arguments->next = command->members;
}

static uint64_t take_register(struct arguments *arguments)
{
    return arguments->slot < CALL_MAX_ARGS ? arguments->registers[arguments->slot++] : 0;
}

static struct argument take(struct arguments *arguments, const struct member *member)
{
    if (member->slot)
        arguments->slot = member->slot - 1U;
    struct argument argument = {member, arguments->slot, 0};

    argument.value = take_register(arguments);
    if (layout_scalar_size(member->type, arguments->abi) > abi_word_size(arguments->abi)) {
        uint64_t second = take_register(arguments);

        argument.value =
            member->high_first ? argument.value << 32 | second : second << 32 | argument.value;
    }
    return argument;
}

bool arguments_next(struct arguments *arguments, struct argument *argument)
{
    while (arguments->next->type) {
        const struct member *member = arguments->next++;

        if (!member_is_in_abi(member, arguments->abi))
            continue;
        if (arguments->on_choice && member->test.mask && member->role == ROLE_VALUE)
            arguments->on_choice(arguments->context, member);
        if (member->type->kind == TYPE_SWITCH) {
            follow_switch(arguments, member);
        } else if (member->role == ROLE_RESULT) {
            arguments->result = member;
        } else if (member->role == ROLE_NOTE) {
            arguments->note = member;
        } else {
            *argument = take(arguments, member);
            if (member->role == ROLE_VALUE &&
                test_holds(&member->test, arguments->registers[member->test.sibling]))
                return true;
        }
    }
    return false;
}
