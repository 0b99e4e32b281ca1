/* The tables of calls and their types. */
#include "abi/arguments.h"
#include "abi/calls/forms.h"
#include "abi/layout.h"
#include "abi/names.h"
#include "abi/scalars.h"
#include "base/array.h"
#include "unit.h"

#include <asm/unistd.h>
#include <string.h>

static void every_row_is_found_by_its_id_and_its_name(void **state)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++) {
        assert_int_equal(call_by_id(id)->id, id);
        assert_ptr_equal(call_by_name(call_by_id(id)->name), call_by_id(id));
    }
    assert_null(call_by_name("reed"));
}

static void numbers_depend_on_the_abi(void **state)
{
    assert_string_equal(call_by_number(ABI_X86_64, __NR_openat)->name, "openat");
    assert_string_equal(call_by_number(ABI_X86_64, 471)->name, "rseq_slice_yield");
    assert_string_equal(call_by_number(ABI_I386, 140)->name, "_llseek");
    assert_null(call_by_number(ABI_X86_64, 400));
    assert_null(call_by_number(ABI_X86_64, -1));
    assert_null(call_by_number(ABI_COUNT, 0));
}

static void errors_and_signals_have_names_within_their_range(void **state)
{
    assert_string_equal(errno_name(2), "ENOENT");
    assert_string_equal(errno_description(2), "No such file or directory");
    assert_string_equal(signal_name(64), "SIGRT_32");
    assert_null(errno_name(-1));
    assert_null(signal_name(0));
    assert_null(signal_name(65));
}

static size_t count_members(const struct type *type)
{
    size_t count = 0;

    while (type->members[count].type)
        count++;
    return count;
}

static void assert_members_fit(const struct member *member, size_t siblings);

/* NOLINTNEXTLINE(misc-no-recursion): types nest. */
static void assert_type_fits(const struct type *type, size_t siblings)
{
    /* These two go by a member of their own. */
    bool looks_within = type->show == show_variant || type->show == show_trailed;

    if (!looks_within)
        assert_in_range(type->length.sibling, 0,
                        (type->length.source == LENGTH_ARGUMENT ? CALL_MAX_ARGS : siblings) - 1);
    if (type->show == show_trailed)
        assert_in_range(MAX(type->length.sibling, type->count), 0, count_members(type->target) - 1);
    if (type->show == show_variant) {
        assert_in_range(type->length.sibling, 0, count_members(type) - 1);
        for (const struct constant *variant = type->constants; variant->name; variant++) {
            assert_type_fits(variant->type, 1);
            for (enum abi abi = 0; abi < ABI_COUNT; abi++)
                assert_in_range(layout_of(variant->type, abi).size, 1, layout_of(type, abi).size);
        }
    }
    if (type->kind == TYPE_BLOB || type->kind == TYPE_IRREGULAR)
        assert_non_null(type->show);
    if (type->target)
        assert_type_fits(type->target, 1);
    if (type->kind == TYPE_SWITCH) {
        for (const struct constant *command = type->constants; command->name; command++)
            assert_members_fit(command->members, CALL_MAX_ARGS);
    }
    if (type->kind != TYPE_STRUCT)
        return;
    size_t count = count_members(type);

    assert_in_range(count, 1, RECORD_MAX_MEMBERS);
    for (enum abi abi = 0; abi < ABI_COUNT; abi++)
        assert_in_range(layout_of(type, abi).size, 1, UINT16_MAX);
    assert_members_fit(type->members, count);
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest. */
static void assert_members_fit(const struct member *member, size_t siblings)
{
    for (; member && member->type; member++) {
        assert_in_range(member->test.sibling, 0,
                        member->role == ROLE_NOTE ? SIBLING_RESULT : siblings - 1);
        assert_in_range(member->slot, 0, CALL_MAX_ARGS);
        assert_type_fits(member->type, siblings);
    }
}

static void no_row_refers_to_a_sibling_that_it_lacks(void **state)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++)
        assert_members_fit(call_by_id(id)->arguments, CALL_MAX_ARGS);
}

/* Says whether any argument is more than a register in hexadecimal. */
/* NOLINTNEXTLINE(misc-no-recursion): commands have commands of their own. */
static bool assert_typed(const struct call_row *row, const struct member *member)
{
    bool meaningful = false;

    for (; member && member->type; member++) {
        const struct type *type = member->type;

        if (type->kind == TYPE_UNTYPED || (type->kind != TYPE_SWITCH && !member->name))
            fail_msg("%s has arguments with no name or no type", row->name);
        meaningful |= type != &type_raw || (member->name && strncmp(member->name, "arg", 3) != 0);
        for (const struct constant *command = type->constants;
             type->kind == TYPE_SWITCH && command->name; command++)
            assert_typed(row, command->members);
    }
    return meaningful;
}

static void every_row_is_typed(void **state)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++) {
        const struct call_row *row = call_by_id(id);
        bool meaningful = assert_typed(row, row->arguments);

        if (row->arguments->type && meaningful == !!(row->traits & RESERVED_ONLY))
            fail_msg("%s must have either types or the trait RESERVED_ONLY", row->name);
    }
}

#define REQUIRE(row, condition, lack)                      \
    do {                                                   \
        if (!(condition))                                  \
            fail_msg("%s must say %s", (row)->name, lack); \
    } while (0)

static const struct member *find_argument(const struct call_row *row, const char *name,
                                          unsigned *position)
{
    *position = 0;
    for (const struct member *member = row->arguments; member->type; member++) {
        if (member->role == ROLE_NOTE || member->type->kind == TYPE_ARGUMENT_BLOCK ||
            member->type->kind == TYPE_SWITCH)
            continue;
        if (member->name && strcmp(member->name, name) == 0)
            return member;
        ++*position;
    }
    return NULL;
}

static void a_row_that_waits_says_how(void **state)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++) {
        const struct call_row *row = call_by_id(id);
        unsigned position;

        if (row->traits & (WAITS | MAY_WAIT) || call_moves_socket_data(row))
            REQUIRE(row, row->wait.interruption, "what an interruption does to it");
        if (row->traits & WAITS && find_argument(row, "timeout", &position))
            REQUIRE(row, wait_takes_timeout(&row->wait) && row->wait.argument == position,
                    "where its timeout is");
        if (row->wait.interruption == INTERRUPTION_RESTART_BLOCK)
            REQUIRE(row, wait_takes_timeout(&row->wait), "where its timeout is");
        REQUIRE(row, row->polls == !!(row->classes & CLASS_POLL),
                "both CLASS_POLL and POLLS, or neither");
    }
}

static bool is_descriptor(const struct call_row *row, int position)
{
    return position != NO_ARGUMENT && row->arguments[position].type == &type_fd;
}

static void a_row_that_moves_data_says_how(void **state)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++) {
        const struct call_row *row = call_by_id(id);
        const struct call_data *data = &row->data;

        if (!(row->traits & (READS_BYTES | WRITES_BYTES | COPIES_BYTES))) {
            REQUIRE(row, !(row->classes & CLASS_IO) || row->classes & CLASS_SYNC,
                    "which way its bytes go");
            continue;
        }
        REQUIRE(row, row->classes & CLASS_IO && data->layout, "CLASS_IO, and where its data is");
        REQUIRE(row, is_descriptor(row, data->from) == !(row->traits & WRITES_BYTES), "its source");
        REQUIRE(row, is_descriptor(row, data->to) == !(row->traits & READS_BYTES),
                "its destination");
        REQUIRE(row, (data->socket_flags != NO_ARGUMENT) == call_moves_socket_data(row),
                "where its flags are");
    }
}

/* The gaps are the kernel's. */
static void every_number_up_to_linux_7_3_has_a_row(void **state)
{
    enum { NEWEST = 472 };

    for (int32_t n = 0; n <= NEWEST; n++) {
        bool in_x86_64 = n <= 336 || n >= 424;
        bool in_i386 =
            n != 222 && n != 223 && n != 251 && n != 285 && (n < 387 || n > 392) && n != 415;

        if (in_x86_64 != !!call_by_number(ABI_X86_64, n) ||
            in_i386 != !!call_by_number(ABI_I386, n))
            fail_msg("number %d", n);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_is_found_by_its_id_and_its_name),
        cmocka_unit_test(numbers_depend_on_the_abi),
        cmocka_unit_test(errors_and_signals_have_names_within_their_range),
        cmocka_unit_test(no_row_refers_to_a_sibling_that_it_lacks),
        cmocka_unit_test(every_row_is_typed),
        cmocka_unit_test(a_row_that_waits_says_how),
        cmocka_unit_test(a_row_that_moves_data_says_how),
        cmocka_unit_test(every_number_up_to_linux_7_3_has_a_row),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
