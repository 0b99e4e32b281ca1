/* Which padding is taken for dead, in code that is assembled by hand. */
#include "arch/instruction.h"
#include "arch/padding.h"
#include "base/array.h"
#include "random.h"
#include "unit.h"

enum { ORIGIN = 0x1000, STRIPPED = 0 };

#define SYSCALL "\x0f\x05"
#define RET "\xc3"
#define NOP "\x90"
#define NOP3 "\x0f\x1f\x00"
#define NOP4 "\x0f\x1f\x40\x00"
#define NOP5 "\x0f\x1f\x44\x00\x00"
#define NOP8 "\x0f\x1f\x84\x00\x00\x00\x00\x00"
#define TRAP5 "\xcc\xcc\xcc\xcc\xcc"
#define JUMP_TO_RAX "\xff\xe0"
#define JUMP_IF_ZERO "\x74"
#define JUMP "\xeb"
#define LOAD_EAX "\xb8"

/* "refused", or the dead runs as offsets. One function starts the code, unless it is STRIPPED. */
static const char *find(const char *bytes, size_t size, size_t function_size, size_t site)
{
    static struct buffer text;
    SCOPED_BUFFER runs = {0};
    struct code code = {(const uint8_t *)bytes, ORIGIN, size};
    struct code_range function = {ORIGIN, ORIGIN + function_size};

    if (!instruction_has_decoder)
        skip();
    if (!padding_find(&code, &function, function_size != STRIPPED, ORIGIN + site, &runs))
        return "refused";
    const struct code_range *ranges = (const void *)runs.data;

    text.size = 0;
    for (size_t i = 0; i < runs.size / sizeof *ranges; i++)
        buffer_add_format(&text, "[%d,%d)", (int)(ranges[i].start - ORIGIN),
                          (int)(ranges[i].end - ORIGIN));
    return buffer_text(&text);
}

#define ASSERT_FINDS(bytes, function_size, site, expected) \
    assert_string_equal(find(bytes, sizeof(bytes) - 1, function_size, site), expected)

static void padding_after_a_function_is_dead(void **state)
{
    ASSERT_FINDS(SYSCALL RET NOP5 NOP8 RET, 3, 0, "[3,16)");
    ASSERT_FINDS(SYSCALL RET TRAP5 RET, 3, 0, "[3,8)");
}

static void nops_that_code_falls_into_are_live(void **state)
{
    ASSERT_FINDS(SYSCALL NOP NOP5 NOP8 RET, 17, 0, "");
    ASSERT_FINDS(SYSCALL JUMP_IF_ZERO "\x0c" NOP4 NOP8 RET, 17, 0, "");
    ASSERT_FINDS(SYSCALL NOP NOP5 NOP8 RET, STRIPPED, 0, "");
}

static void nops_that_a_jump_reaches_are_live(void **state)
{
    ASSERT_FINDS(SYSCALL JUMP_IF_ZERO "\x0c" RET NOP3 NOP8 RET, 17, 0, "[5,16)");
    ASSERT_FINDS(SYSCALL JUMP_IF_ZERO "\x01" RET NOP3 NOP8 RET, 17, 0, "");
    ASSERT_FINDS(SYSCALL JUMP_IF_ZERO "\x04" RET NOP3 NOP8 RET, 17, 0, "");
    ASSERT_FINDS(SYSCALL RET NOP5 NOP8 JUMP "\xf1", 18, 0, "");
}

static void an_indirect_jump_may_reach_any_nop_in_its_function(void **state)
{
    ASSERT_FINDS(SYSCALL JUMP_TO_RAX NOP4 NOP8 RET, 17, 0, "");
    ASSERT_FINDS(SYSCALL JUMP_TO_RAX NOP4 NOP8 RET, 4, 0, "[4,16)");
}

static void nops_that_do_not_end_at_an_alignment_are_live(void **state)
{
    ASSERT_FINDS(SYSCALL RET NOP8 RET, 12, 0, "");
    ASSERT_FINDS(SYSCALL RET NOP5 NOP8 NOP8 RET, 3, 0, "[3,16)");
}

static void a_site_must_be_a_whole_instruction(void **state)
{
    ASSERT_FINDS(LOAD_EAX SYSCALL "\0\0" RET TRAP5, 6, 1, "refused");
    ASSERT_FINDS("\x48" SYSCALL RET TRAP5, 4, 1, "refused");
    ASSERT_FINDS(SYSCALL JUMP_IF_ZERO "\xfd" RET TRAP5, 5, 0, "refused");
    ASSERT_FINDS(NOP NOP RET TRAP5, 3, 0, "refused");
}

static void a_function_that_does_not_decode_gives_no_padding(void **state)
{
    ASSERT_FINDS(SYSCALL RET NOP5 NOP8 "\x06" RET, 18, 0, "");
}

static void stripped_code_gives_only_what_a_linker_would_add(void **state)
{
    ASSERT_FINDS(SYSCALL RET NOP5 NOP8 RET, STRIPPED, 0, "[3,16)");
    ASSERT_FINDS(SYSCALL JUMP "\x0c" NOP4 NOP8 RET, STRIPPED, 0, "[4,16)");
    ASSERT_FINDS(SYSCALL JUMP_TO_RAX NOP NOP3 NOP8 RET, STRIPPED, 0, "");
    ASSERT_FINDS(JUMP_IF_ZERO "\x03" SYSCALL RET NOP3 NOP8 RET, STRIPPED, 2, "");
}

static void garbage_gives_only_runs_within_the_code(void **state)
{
    static const uint8_t likely[] = {0x90, 0x90, 0xcc, 0xc3, 0xeb};
    uint64_t seed = 1;
    size_t found = 0;

    if (!instruction_has_decoder)
        skip();
    for (int round = 0; round < 5000; round++) {
        SCOPED_BUFFER runs = {0};
        uint8_t bytes[64];
        struct code code = {bytes, ORIGIN, 2 + random_below(&seed, sizeof bytes - 1)};
        struct code_range function = {ORIGIN, ORIGIN + 1 + random_below(&seed, code.size)};
        size_t site = random_below(&seed, code.size - 1);

        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = random_below(&seed, 2) ? (uint8_t)random_next(&seed)
                                              : likely[random_below(&seed, sizeof likely)];
        bytes[site] = 0x0f;
        bytes[site + 1] = 0x05;
        if (!padding_find(&code, &function, (size_t)round % 2, ORIGIN + site, &runs))
            continue;
        const struct code_range *ranges = (const void *)runs.data;

        for (size_t i = 0; i < runs.size / sizeof *ranges; i++, found++) {
            assert_in_range(ranges[i].start, ORIGIN + 1, ranges[i].end - 1);
            assert_true(ranges[i].end <= ORIGIN + code.size);
            assert_true(ranges[i].end <= ORIGIN + site || ranges[i].start >= ORIGIN + site + 2);
        }
    }
    assert_true(found > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(padding_after_a_function_is_dead),
        cmocka_unit_test(nops_that_code_falls_into_are_live),
        cmocka_unit_test(nops_that_a_jump_reaches_are_live),
        cmocka_unit_test(an_indirect_jump_may_reach_any_nop_in_its_function),
        cmocka_unit_test(nops_that_do_not_end_at_an_alignment_are_live),
        cmocka_unit_test(a_site_must_be_a_whole_instruction),
        cmocka_unit_test(a_function_that_does_not_decode_gives_no_padding),
        cmocka_unit_test(stripped_code_gives_only_what_a_linker_would_add),
        cmocka_unit_test(garbage_gives_only_runs_within_the_code),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
