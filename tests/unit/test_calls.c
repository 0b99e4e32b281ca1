/* The tables of calls and their types, against the kernel's headers. */
#include "abi/arguments.h"
#include "abi/layout.h"
#include "abi/names.h"
#include "unit.h"

#include <asm/stat.h>
#include <asm/statfs.h>
#include <asm/unistd.h>
#include <linux/resource.h>
#include <linux/stat.h>
#include <linux/sysinfo.h>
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

static void assert_members_fit(const struct member *member, size_t siblings);

/* NOLINTNEXTLINE(misc-no-recursion): types nest. */
static void assert_type_fits(const struct type *type, size_t siblings)
{
    size_t count = 0;

    assert_in_range(type->length.sibling, 0, siblings - 1);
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
    while (type->members[count].type)
        count++;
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

/* In the structure that an argument of the call points to. */
static size_t offset_in(enum call_id id, size_t argument, enum abi abi, const char *name)
{
    struct record record;

    record_open(&record, call_by_id(id)->arguments[argument].type->target, abi, NULL, 0);
    int position = record_find(&record, name);

    assert_true(position >= 0);
    return record.offsets[position];
}

#define ASSERT_OFFSET(call, argument, type, member)                         \
    assert_int_equal(offset_in(CALL_##call, argument, ABI_X86_64, #member), \
                     offsetof(struct type, member))

static void layouts_are_the_kernels(void **state)
{
    ASSERT_OFFSET(fstat, 1, stat, st_uid);
    ASSERT_OFFSET(fstat, 1, stat, st_ctime_nsec);
    ASSERT_OFFSET(statx, 4, statx, stx_dev_minor);
    ASSERT_OFFSET(statfs, 1, statfs, f_flags);
    ASSERT_OFFSET(getrusage, 1, rusage, ru_nivcsw);
    ASSERT_OFFSET(sysinfo, 0, sysinfo, mem_unit);
    assert_int_equal(offset_in(CALL_fstat, 1, ABI_I386, "st_size"), 20);
    assert_int_equal(offset_in(CALL_fstat64, 1, ABI_I386, "st_size"), 44);
    assert_int_equal(offset_in(CALL_fstat64, 1, ABI_I386, "st_ino"), 88);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_is_found_by_its_id_and_its_name),
        cmocka_unit_test(numbers_depend_on_the_abi),
        cmocka_unit_test(errors_and_signals_have_names_within_their_range),
        cmocka_unit_test(no_row_refers_to_a_sibling_that_it_lacks),
        cmocka_unit_test(layouts_are_the_kernels),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
