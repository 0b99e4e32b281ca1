/* What needs no hardware: the encoding of events, scaling, ratios and the kernel's symbols. */
#include "config.h"

#include "unit.h"

#include "base/array.h"
#include "model/counts.h"
#include "os/perf/perf_names.h"
#include "random.h"
#include "reporting.h"
#include "symbols/kallsyms.h"

#include <stdlib.h>

static struct perf_event_attr encode(const char *name)
{
    struct perf_meaning meaning;
    struct error error;

    assert_int_equal(perf_names_find(name, &meaning, &error), PERF_FOUND);
    return meaning.attr;
}

static void names_are_encoded_as_the_kernel_defines(void **state)
{
    static const struct {
        const char *name;
        uint32_t type;
        uint64_t config;
    } cases[] = {
        {"cycles", PERF_TYPE_HARDWARE, 0},
        {"Instructions", PERF_TYPE_HARDWARE, 1},
        {"branch-misses", PERF_TYPE_HARDWARE, 5},
        {"cs", PERF_TYPE_SOFTWARE, 3},
        {"L1-dcache-load-misses", PERF_TYPE_HW_CACHE, 0x10000},
        {"LLC-stores", PERF_TYPE_HW_CACHE, 0x102},
        {"dTLB-prefetch-misses", PERF_TYPE_HW_CACHE, 0x10203},
        {"branch-loads", PERF_TYPE_HW_CACHE, 5},
        {"r1a8", PERF_TYPE_RAW, 0x1a8},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        assert_int_equal(encode(cases[i].name).type, cases[i].type);
        assert_int_equal(encode(cases[i].name).config, cases[i].config);
    }
    assert_true(encode("cycles:u").exclude_kernel && !encode("cycles:u").exclude_user);
    assert_true(encode("r1a8:k").exclude_user && !encode("r1a8:k").exclude_kernel);
}

static void a_cpus_own_names_come_from_libpfm(void **state)
{
    (void)state;
#if defined(HAVE_LIBPFM) && defined(__x86_64__)
    struct perf_event_attr attr = encode("BR_MISP_RETIRED:ALL_BRANCHES:u");

    assert_int_equal(attr.type, PERF_TYPE_RAW);
    assert_int_equal(attr.config & 0xff, 0xc5);
    assert_true(attr.exclude_kernel);
    attr = encode("BR_MISP_RETIRED:k=1:ALL_BRANCHES");
    assert_true(attr.exclude_user && !attr.exclude_kernel);
    attr = encode("BR_MISP_RETIRED:ALL_BRANCHES:u:c=1");
    assert_true(attr.exclude_kernel && !attr.exclude_user);
    attr = encode("BR_MISP_RETIRED:ALL_BRANCHES:u:k");
    assert_false(attr.exclude_kernel || attr.exclude_user);
    attr = encode("BR_MISP_RETIRED:ALL_BRANCHES");
    assert_false(attr.exclude_kernel || attr.exclude_user);
#elif defined(__x86_64__)
    skip_because("this build lacks LIBPFM");
#else
    skip_because("it is for x86-64 only");
#endif
}

static void scaling_restores_a_steady_count(void **state)
{
    uint64_t seed = 7;
    uint64_t value;

    (void)state;
    for (int i = 0; i < 1000; i++) {
        uint64_t rate = random_below(&seed, 1000);
        uint64_t enabled = 1 + random_below(&seed, UINT64_C(1) << 50);
        uint64_t running = 1 + random_below(&seed, enabled);

        assert_true(
            count_estimate(&(struct count){rate * running, enabled, running, true}, &value));
        assert_int_equal(value, rate * enabled);
    }
    assert_false(count_estimate(&(struct count){0, 100, 0, true}, &value));
    assert_false(count_estimate(&(struct count){0}, &value));
    assert_true(count_estimate(&(struct count){UINT64_MAX, 100, 1, true}, &value));
    assert_int_equal(value, UINT64_MAX);
}

static void count(struct run *run, uint32_t id, const char *name, uint64_t raw, uint64_t running_ns)
{
    union {
        struct event_counter event;
        char room[sizeof(struct event_counter) + 64];
    } counter = {.room = {0}};
    struct event_reading reading = {
        {.size = sizeof reading, .kind = EVENT_READING}, id, -1, raw, 1000, running_ns};

    counter.event.head = (struct event){.size = sizeof counter, .kind = EVENT_COUNTER};
    counter.event.id = id;
    memcpy(counter.room + sizeof counter.event, name, strlen(name) + 1);
    run_feed(run, &counter.event.head);
    run_feed(run, &reading.head);
}

static void the_report_scales_and_gives_ratios(void **state)
{
    static char names[] = "cpu-cycles\0instructions\0L1-dcache-loads:u\0L1-dcache-load-misses:u\0"
                          "branch-misses\0branches";
    struct run run;

    (void)state;
    run_begin(&run,
              (struct report_options){.chosen[REPORT_COUNTERS] = true,
                                      .counter_names = &(struct buffer){names, sizeof names, 0}});
    count(&run, 0, "cpu-cycles", 1000, 500);
    count(&run, 1, "instructions", 3000, 1000);
    count(&run, 2, "L1-dcache-loads:u", 800, 1000);
    count(&run, 3, "L1-dcache-load-misses:u", 20, 1000);
    count(&run, 4, "branch-misses", 9, 1000);
    count(&run, 5, "branches", 0, 0);
    assert_null(strstr(run_print(&run, true), "% of branches"));
    assert_printed(&run, " 2000 ");
    assert_printed(&run, "scaled up from 50.0% of the time");
    assert_printed(&run, "1.50 instructions per cycle");
    assert_printed(&run, "2.50% of L1-dcache-loads:u");
    assert_printed(&run, "it never had its turn");
    run_end(&run);
}

static void kernel_symbols_keep_their_modules(void **state)
{
    struct kallsyms table = {0};

    (void)state;
    buffer_add_text(&table.text, "ffffffffc0001000 t ext4_readdir\t[ext4]\n"
                                 "0000000000000000 T hidden\n"
                                 "ffffffff81000100 T vfs_read\n"
                                 "ffffffff81000200 D some_data\n"
                                 "ffffffff81000300");
    kallsyms_parse(&table);
    assert_null(kallsyms_find(&table, 0xffffffff81000000));
    assert_string_equal(kallsyms_find(&table, 0xffffffff81000210)->name, "vfs_read");
    assert_string_equal(kallsyms_find(&table, 0xffffffff81000100)->module, "[kernel]");
    assert_string_equal(kallsyms_find(&table, 0xffffffffc0001008)->name, "ext4_readdir");
    assert_string_equal(kallsyms_find(&table, 0xffffffffc0001008)->module, "[ext4]");
    assert_null(kallsyms_find(&table, 0xffffffffd0000000));
    kallsyms_free(&table);
}

static enum perf_mode mode_of(uint16_t misc)
{
    return perf_mode_of(&(struct perf_event_header){PERF_RECORD_SAMPLE, misc, 0});
}

static void a_guests_address_is_not_the_kernels(void **state)
{
    assert_int_equal(mode_of(PERF_RECORD_MISC_GUEST_KERNEL), PERF_IN_GUEST);
    assert_int_equal(mode_of(PERF_RECORD_MISC_GUEST_USER), PERF_IN_GUEST);
    assert_int_equal(mode_of(PERF_RECORD_MISC_KERNEL), PERF_IN_KERNEL);
    assert_int_equal(mode_of(PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP), PERF_IN_USER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_encoded_as_the_kernel_defines),
        cmocka_unit_test(a_cpus_own_names_come_from_libpfm),
        cmocka_unit_test(scaling_restores_a_steady_count),
        cmocka_unit_test(the_report_scales_and_gives_ratios),
        cmocka_unit_test(kernel_symbols_keep_their_modules),
        cmocka_unit_test(a_guests_address_is_not_the_kernels),
    };

    /* So that the names of one CPU are known on any. */
    setenv("LIBPFM_FORCE_PMU", "skl", true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
