/* Counters on a CPU with two kinds of core, which a stand-in for perf_event_open plays. */
#include "unit.h"

#include "base/array.h"
#include "os/perf/perf_counter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BIG = 4, SMALL = 10 };

static const struct perf_core_kinds kinds = {2, {BIG, SMALL}};
static const struct perf_event_attr cycles = {.type = PERF_TYPE_HARDWARE};
static int error_of_big;
static int error_of_small;

long __wrap_syscall(long number, const struct perf_event_attr *attr, ...);

/* The task has spent 30% of its time on big cores. An event that names no unit is theirs. */
long __wrap_syscall(long number, const struct perf_event_attr *attr, ...)
{
    uint64_t unit = attr->config >> 32;
    struct perf_reading reading = unit == SMALL ? (struct perf_reading){700, 1001, 700}
                                                : (struct perf_reading){900, 1000, 300};
    int ends[2];

    errno = unit == BIG ? error_of_big : unit == SMALL ? error_of_small : 0;
    if (errno)
        return -1;
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], &reading, sizeof reading), sizeof reading);
    close(ends[1]);
    return ends[0];
}

static void assert_reads(const struct perf_event_attr *attr, int cpu, uint64_t count,
                         uint64_t running_ns)
{
    struct perf_counter counter;
    struct perf_reading reading;

    assert_true(perf_counter_open(&counter, &kinds, attr, 0, cpu));
    assert_true(perf_counter_read(&counter, &reading));
    assert_int_equal(reading.count, count);
    assert_int_equal(reading.enabled_ns, 1000);
    assert_int_equal(reading.running_ns, running_ns);
    perf_counter_close(&counter);
    assert_false(perf_counter_read(&counter, &reading));
}

static void a_task_is_counted_on_both_kinds(void **state)
{
    error_of_big = error_of_small = 0;
    assert_reads(&cycles, PERF_ANY, 1600, 1000);
    assert_reads(&(struct perf_event_attr){.type = PERF_TYPE_HW_CACHE}, PERF_ANY, 1600, 1000);
    assert_reads(&cycles, 0, 900, 300);
    assert_reads(&(struct perf_event_attr){.type = PERF_TYPE_SOFTWARE}, PERF_ANY, 900, 300);
}

static void a_unit_that_lacks_the_event_leaves_a_gap_in_time(void **state)
{
    error_of_big = 0;
    error_of_small = ENOENT;
    assert_reads(&cycles, PERF_ANY, 900, 300);
}

static void an_old_kernel_chooses_the_unit(void **state)
{
    error_of_big = error_of_small = EINVAL;
    assert_reads(&cycles, PERF_ANY, 900, 300);
}

static void other_errors_fail_the_whole_counter(void **state)
{
    struct perf_counter counter;

    error_of_big = 0;
    error_of_small = EMFILE;
    assert_false(perf_counter_open(&counter, &kinds, &cycles, 0, PERF_ANY));
    assert_int_equal(errno, EMFILE);
    assert_int_equal(counter.count, 0);
}

static void kinds_are_the_units_that_list_cpus(void **state)
{
    static const char *const units[] = {"cpu_atom", "cpu_core", "uncore"};
    static const char *const files[][2] = {
        {"cpu_atom/type", "10\n"},  {"cpu_atom/cpus", "4-7\n"}, {"cpu_core/type", "4\n"},
        {"cpu_core/cpus", "0-3\n"}, {"uncore/type", "12\n"},    {"uncore/cpumask", "0\n"},
    };
    char folder[] = "/tmp/test_hybrid.XXXXXX";

    assert_int_equal(chdir(mkdtemp(folder)), 0);
    assert_int_equal(perf_find_core_kinds(".").count, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++)
        assert_int_equal(mkdir(units[i], 0700), 0);
    for (size_t i = 0; i < ARRAY_LENGTH(files); i++) {
        int fd = creat(files[i][0], 0600);

        assert_true(write(fd, files[i][1], strlen(files[i][1])) > 0);
        close(fd);
    }
    struct perf_core_kinds found = perf_find_core_kinds(".");

    for (size_t i = 0; i < ARRAY_LENGTH(files); i++)
        unlink(files[i][0]);
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++)
        rmdir(units[i]);
    assert_int_equal(chdir("/") | rmdir(folder), 0);
    assert_int_equal(found.count, 2);
    assert_true(found.types[0] == SMALL && found.types[1] == BIG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_is_counted_on_both_kinds),
        cmocka_unit_test(a_unit_that_lacks_the_event_leaves_a_gap_in_time),
        cmocka_unit_test(an_old_kernel_chooses_the_unit),
        cmocka_unit_test(other_errors_fail_the_whole_counter),
        cmocka_unit_test(kinds_are_the_units_that_list_cpus),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
