/* What must hold of the plan for any object, tried on the C library and its loader. */
#include "base/array.h"
#include "symbols/hook_sites.h"
#include "unit.h"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

enum { PAGE = 4096, DISTANCE = 1 << 20 };

struct planned {
    const char *name;
    struct hook_layout layout;
    struct buffer trampolines;
    struct code_patches patches;
};

static int plan_if_named(struct dl_phdr_info *object, size_t size, void *argument)
{
    struct planned *planned = argument;
    struct object_sites sites;

    if (!strstr(object->dlpi_name, planned->name))
        return 0;
    int fd = open(object->dlpi_name, O_RDONLY);

    assert_true(sites_of_file(fd, NULL, &sites));
    close(fd);
    planned->layout = (struct hook_layout){
        .plan = sites.plan, .bias = object->dlpi_addr, .trampolines = object->dlpi_addr - DISTANCE};
    hook_encode(&planned->layout, &planned->trampolines, &planned->patches);
    return 1;
}

static void for_each_object(void (*check)(const struct planned *))
{
    static const char *const names[] = {"/libc.so", "/ld-linux"};

    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        struct planned planned = {.name = names[i]};

        assert_true(dl_iterate_phdr(plan_if_named, &planned));
        check(&planned);
        hook_plan_free((struct hook_plan *)planned.layout.plan);
        buffer_free(&planned.trampolines);
        vector_free(&planned.patches);
    }
}

static void check_coverage(const struct planned *planned)
{
    struct hook_summary summary = hook_summarize(planned->layout.plan);

    assert_true(summary.sites > 20);
    assert_false(summary.may_make_bare_calls);
    assert_false(summary.uses_thread_slot);
    assert_int_equal(summary.trampoline_size, planned->trampolines.size);
}

static void check_patches(const struct planned *planned)
{
    const struct code_patch *patches = planned->patches.items;
    uint64_t sigreturn = hook_summarize(planned->layout.plan).sigreturn + planned->layout.bias;

    for (size_t i = 0; i < planned->patches.count; i++) {
        const struct code_patch *patch = &patches[i];
        uint64_t end = patch->address + patch->size;

        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        assert_memory_equal(patch->original, (const void *)patch->address, patch->size);
        assert_int_equal(patch->address / PAGE, (end - 1) / PAGE);
        assert_true(i == 0 || patch[-1].address + patch[-1].size <= patch->address);
        /* Unwinders know `mov $15, %rax; syscall` by its nine bytes. */
        assert_true(end <= sigreturn - 9 || patch->address >= sigreturn);
    }
}

static void check_ways_out(const struct planned *planned)
{
    const struct hook_layout *layout = &planned->layout;
    const struct hook_spill spill = {.return_address = layout->bias};
    size_t ways = 0;

    for (size_t offset = 0; offset < planned->trampolines.size; offset++) {
        struct registers hooked = {.raw.rip = layout->trampolines + offset};
        struct registers unhooked = hooked;
        enum hook_place place = hook_leave_trampoline(layout, &hooked, &spill, LEAVE_HOOKED).place;

        if (place == HOOK_OUTSIDE)
            continue;
        ways++;
        assert_int_equal(hook_leave_trampoline(layout, &unhooked, &spill, LEAVE_UNHOOKED).place,
                         HOOK_MOVED);
        assert_true(unhooked.raw.rip >= layout->bias);
        assert_true(place == HOOK_STAYS || !hook_covers(layout, hooked.raw.rip) ||
                    hook_find_site(layout, hooked.raw.rip) == hooked.raw.rip);
    }
    assert_true(ways > 4 * hook_summarize(layout->plan).sites);
}

static void every_call_but_sigreturn_has_hooks(void **state)
{
    for_each_object(check_coverage);
}

static void patches_are_apart_and_each_within_a_page(void **state)
{
    for_each_object(check_patches);
}

static void a_thread_is_never_moved_into_a_jump(void **state)
{
    for_each_object(check_ways_out);
}

/* The return is the last byte but one. No jump may lie over the target. */
static void check_target_is_spared(const uint8_t *bytes, size_t size, uint64_t target,
                                   bool is_symbol)
{
    SCOPED struct code_ranges functions = {0};
    SCOPED struct code_patches patches = {0};
    SCOPED_BUFFER trampolines = {0};
    struct hook_request request = {.code = {.address = PAGE, .bytes = bytes, .size = size},
                                   .functions = &functions};
    struct hook_plan *plan = hook_plan_create();

    vector_add(&functions, (struct code_range){PAGE, PAGE + size});
    vector_add(&request.sites,
               (struct function_site){.address = PAGE + size - 2, .flags = SITE_IS_RETURN});
    if (is_symbol)
        vector_add(&request.symbols, PAGE + target);
    hook_plan_add(plan, &request);
    hook_encode(&(struct hook_layout){.plan = plan}, &trampolines, &patches);
    FOR_EACH (patch, &patches)
        assert_false(patch->address < PAGE + target &&
                     PAGE + target < patch->address + patch->size);
    hook_plan_free(plan);
    vector_free(&request.sites);
    vector_free(&request.symbols);
}

static void no_jump_lies_over_a_target_within_an_instruction(void **state)
{
    /* je 1f; lock; 1: cmpxchg %rsi, (%rdi); ret; ret */
    static const uint8_t skips_lock[] = {0x74, 0x01, 0xf0, 0x48, 0x0f, 0xb1, 0x37, 0xc3, 0xc3};

    check_target_is_spared(skips_lock, sizeof skips_lock, 3, false);
    check_target_is_spared(skips_lock + 2, sizeof skips_lock - 2, 1, true);
}

static void an_entry_within_an_instruction_gets_no_jump(void **state)
{
    /* mov $0xb9000000, %eax; ret; and ten bytes of padding. From the fifth byte on, it is a mov
     * that runs into the padding. The next function needs that for a pad. */
    static const uint8_t bytes[] = {0xb8, 0x00, 0x00, 0x00, 0xb9, 0xc3, 0x66, 0x2e, 0x0f, 0x1f,
                                    0x84, 0x00, 0x00, 0x00, 0x00, 0x00, 0x31, 0xc0, 0xc3, 0xc3};
    SCOPED struct code_ranges functions = {0};
    SCOPED struct code_patches patches = {0};
    SCOPED_BUFFER trampolines = {0};
    struct hook_request request = {.code = {.address = PAGE, .bytes = bytes, .size = sizeof bytes},
                                   .functions = &functions};
    struct hook_plan *plan = hook_plan_create();

    vector_add(&functions, (struct code_range){PAGE, PAGE + 6});
    vector_add(&functions, (struct code_range){PAGE + 16, PAGE + 19});
    vector_add(&request.sites, (struct function_site){.address = PAGE + 4});
    vector_add(&request.sites, (struct function_site){.address = PAGE + 16});
    hook_plan_add(plan, &request);
    hook_encode(&(struct hook_layout){.plan = plan}, &trampolines, &patches);
    assert_true(patches.count > 0);
    FOR_EACH (patch, &patches)
        assert_true(patch->address >= PAGE + 6);
    hook_plan_free(plan);
    vector_free(&request.sites);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_but_sigreturn_has_hooks),
        cmocka_unit_test(patches_are_apart_and_each_within_a_page),
        cmocka_unit_test(a_thread_is_never_moved_into_a_jump),
        cmocka_unit_test(no_jump_lies_over_a_target_within_an_instruction),
        cmocka_unit_test(an_entry_within_an_instruction_gets_no_jump),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
