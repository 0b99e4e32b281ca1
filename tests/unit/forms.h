/* Visits every form of every call: each ABI, number, subcall and command. */
#ifndef UNIT_FORMS_H
#define UNIT_FORMS_H

#include "abi/arguments.h"
#include "synthetic.h"

struct form {
    struct synthetic *tracee;         /* with its ABI, number and subcall set */
    const struct call_row *row;       /* null for a number that has none */
    struct test fixed[CALL_MAX_ARGS]; /* the bits of the arguments that pick the command */
    bool is_command;
    void (*visit)(const struct form *form, void *context);
    void *context;
};

static inline void form_set_argument(const struct form *form, size_t slot, uint64_t value)
{
    form->tracee->call.args[slot] = (value & ~form->fixed[slot].mask) | form->fixed[slot].value;
}

/* NOLINTNEXTLINE(misc-no-recursion): commands have commands of their own. */
static inline void forms_visit_members(struct form form, const struct member *member)
{
    form.visit(&form, form.context);
    form.is_command = true;
    for (; member && member->type; member++) {
        if (member->type->kind != TYPE_SWITCH)
            continue;
        for (const struct constant *command = member->type->constants; command->name; command++) {
            struct form chosen = form;
            struct test *fixed = &chosen.fixed[member->test.sibling];

            fixed->value = (uint32_t)((fixed->value & ~member->test.mask) | command->value);
            fixed->mask |= member->test.mask;
            forms_visit_members(chosen, command->members);
        }
    }
}

static inline void forms_visit(struct synthetic *tracee, void (*visit)(const struct form *, void *),
                               void *context)
{
    struct event_call *call = &tracee->call;

    for (call->abi = 0; call->abi < ABI_COUNT; call->abi++) {
        for (call->number = -1; call->number <= CALL_NUMBER_LIMIT; call->number++) {
            const struct call_row *outer = call_by_number(call->abi, call->number);

            for (call->subcall = 0; call->subcall < CALL_SUBCALL_LIMIT; call->subcall++) {
                const struct call_row *row = call_of_event(call);

                if (!call->subcall || row != outer)
                    forms_visit_members(
                        (struct form){tracee, row, .visit = visit, .context = context},
                        row ? row->arguments : NULL);
            }
        }
    }
}

#endif
