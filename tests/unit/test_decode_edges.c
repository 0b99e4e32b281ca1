/* What each argument of each form of call shows for a bad pointer, a bad length, and garbage. */
#include "abi/layout.h"
#include "base/array.h"
#include "forms.h"

#include <inttypes.h>
#include <stdio.h>

enum { UNMAPPED = 0x7654000, PLAIN = 64 };

/* A call that succeeded, whose arguments are all the same, with memory that has no zero byte. */
static void prepare(const struct form *form, uint64_t value)
{
    memset(form->tracee->memory, 1, sizeof form->tracee->memory);
    for (size_t slot = 0; slot < CALL_MAX_ARGS; slot++)
        form_set_argument(form, slot, value);
    form->tracee->call.result = (int64_t)MIN(value, INT32_MAX);
}

/* Lists the arguments that are in registers, which an argument block is the last of. */
static size_t list_arguments(const struct form *form, struct argument list[2 * CALL_MAX_ARGS])
{
    const struct event_call *call = &form->tracee->call;
    uint64_t registers[CALL_MAX_ARGS];
    size_t count = 0;

    /* A multiplexer's arguments become those of its subcall. */
    if (!form->row || call_by_subcall(form->row->id, 1))
        return 0;
    for (size_t slot = 0; slot < CALL_MAX_ARGS; slot++)
        registers[slot] = call->abi == ABI_I386 ? (uint32_t)call->args[slot] : call->args[slot];
    struct arguments arguments = arguments_of(form->row, call->abi, registers);

    while (arguments_next(&arguments, &list[count]) &&
           list[count++].member->type->kind != TYPE_ARGUMENT_BLOCK)
        assert_true(count < (size_t)2 * CALL_MAX_ARGS);
    return count;
}

static bool is_followed(const struct form *form, const struct argument *argument)
{
    uint8_t kind = argument->member->type->kind;

    /* The frame of a signal is found by the stack pointer. */
    return !(form->row->traits & NEVER_FAILS) &&
           (kind == TYPE_POINTER || kind == TYPE_IRREGULAR || kind == TYPE_ARGUMENT_BLOCK);
}

static void assert_address_or_cut(const struct form *form, const struct argument *argument,
                                  uint64_t address, bool may_be_cut)
{
    uint64_t before = form->tracee->call.args[argument->slot];
    char text[32] = "NULL";

    if (address)
        snprintf(text, sizeof text, "%#" PRIx64, address);
    form_set_argument(form, argument->slot, address);
    const char *line = synthetic_run(form->tracee);

    if (!strstr(line, text) && !(may_be_cut && strstr(line, "...")))
        fail_msg("%s at %s is neither an address nor cut: %s", argument->member->name, text, line);
    form->tracee->call.args[argument->slot] = before;
}

static void try_bad_pointers(const struct form *form, void *tried)
{
    struct argument list[2 * CALL_MAX_ARGS];

    prepare(form, PLAIN);
    for (size_t i = 0, count = list_arguments(form, list); i < count; i++) {
        const struct type *target = list[i].member->type->target;

        if (!is_followed(form, &list[i]))
            continue;
        assert_address_or_cut(form, &list[i], 0, false);
        assert_address_or_cut(form, &list[i], UNMAPPED, false);
        /* One byte cannot be half mapped, and neither can mincore's vector for one page. */
        if (form->row->id != CALL_mincore &&
            (!target || layout_of(target, form->tracee->call.abi).size != 1))
            assert_address_or_cut(form, &list[i], LIMIT - 1, true);
        ++*(size_t *)tried;
    }
}

static void try_bad_lengths(const struct form *form, void *tried)
{
    static const uint64_t lengths[] = {INT32_MAX, 0x80000000, INT64_MAX, UINT64_MAX};
    struct argument list[2 * CALL_MAX_ARGS];

    for (size_t length = 0; length < ARRAY_LENGTH(lengths); length++) {
        prepare(form, lengths[length]);
        for (size_t i = 0, count = list_arguments(form, list); i < count; i++) {
            const struct type *type = list[i].member->type;

            /* Anything else has a size of its own, and a greater length only leaves room. */
            if (!type->length.source ||
                (type->target->kind != TYPE_BYTES && type->target->kind != TYPE_ARRAY))
                continue;
            assert_address_or_cut(form, &list[i], BASE, true);
            ++*(size_t *)tried;
        }
    }
}

/* The bits of a register that no argument has. */
static uint64_t unused_bits(const struct form *form, const struct argument *list, size_t count,
                            size_t slot)
{
    enum abi abi = form->tracee->call.abi;
    unsigned widest = 0;

    for (size_t i = 0; i < count; i++) {
        if (list[i].slot == slot)
            widest = MAX(widest, layout_scalar_size(list[i].member->type, abi));
    }
    return abi == ABI_I386 || (widest && widest <= sizeof(uint32_t)) ? ~(uint64_t)UINT32_MAX : 0;
}

static void try_garbage(const struct form *form, void *tried)
{
    struct argument list[2 * CALL_MAX_ARGS];
    SCOPED_BUFFER clean = {0};

    prepare(form, 2);
    size_t count = list_arguments(form, list);

    for (size_t i = 0; i < count; i++) {
        if (is_followed(form, &list[i]))
            form_set_argument(form, list[i].slot, BASE);
    }
    /* More than the room, so that a length with garbage in it would show. */
    form->tracee->call.result = 3;
    buffer_add_text(&clean, synthetic_run(form->tracee));
    for (size_t slot = 0; slot < CALL_MAX_ARGS; slot++)
        form->tracee->call.args[slot] |= unused_bits(form, list, count, slot);
    assert_string_equal(synthetic_run(form->tracee), buffer_text(&clean));
    ++*(size_t *)tried;
}

static void try_every_form(struct synthetic *tracee, void (*try)(const struct form *, void *))
{
    size_t tried = 0;

    forms_visit(tracee, try, &tried);
    assert_true(tried > CALL_COUNT);
}

static void a_bad_pointer_gives_its_address_or_a_cut(void **state)
{
    try_every_form(*state, try_bad_pointers);
}

static void a_huge_or_negative_length_gives_an_address_or_a_cut(void **state)
{
    try_every_form(*state, try_bad_lengths);
}

static void garbage_in_unused_bits_changes_nothing(void **state)
{
    try_every_form(*state, try_garbage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(a_bad_pointer_gives_its_address_or_a_cut),
        SYNTHETIC_TEST(a_huge_or_negative_length_gives_an_address_or_a_cut),
        SYNTHETIC_TEST(garbage_in_unused_bits_changes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
