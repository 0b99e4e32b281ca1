#include "os/perf/perf.h"

#include "base/clock.h"
#include "os/seccomp/seccomp_probe.h"

#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* At this level of perf_event_paranoid, a user may still watch the user mode of their own tasks. */
enum { PARANOID_USER_ONLY = 2 };
/* For /proc and for symbols. */
enum { SPARE_DESCRIPTORS = 16 };
enum { MOST_CPUS = 8192, CPU_SETS = MOST_CPUS / CPU_SETSIZE };

static int open_with(const struct perf_event_attr *attr, pid_t tid, int cpu, uint64_t read_format)
{
    struct perf_event_attr whole = *attr;

    whole.size = sizeof whole;
    whole.read_format = read_format;
    int fd = (int)OPTIONAL_CALL(SYS_perf_event_open, &whole, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0 || fd + SPARE_DESCRIPTORS < getdtablesize())
        return fd;
    close(fd);
    errno = EMFILE;
    return -1;
}

int perf_open(const struct perf_event_attr *attr, pid_t tid, int cpu)
{
    return open_with(attr, tid, cpu,
                     PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
}

int perf_open_writer(const struct perf_event_attr *attr, pid_t tid, int cpu)
{
    enum { FORMAT_LOST = 1 << 4 };
    int fd = open_with(attr, tid, cpu, FORMAT_LOST);

    return fd < 0 && errno == EINVAL ? open_with(attr, tid, cpu, 0) : fd;
}

uint64_t perf_read_lost(int fd)
{
    uint64_t count_and_lost[2];

    return read(fd, count_and_lost, sizeof count_and_lost) == sizeof count_and_lost
               ? count_and_lost[1]
               : 0;
}

bool perf_read(int fd, struct perf_reading *reading)
{
    return read(fd, reading, sizeof *reading) == sizeof *reading;
}

int perf_try(const struct perf_event_attr *attr, bool on_cpu)
{
    struct perf_event_attr idle = *attr;
    int cpu = PERF_ANY;

    if (on_cpu) {
        struct id_list cpus = perf_online_cpus();

        cpu = cpus.count ? cpus.ids[0] : 0;
        free(cpus.ids);
    }
    idle.disabled = true;
    int fd = perf_open(&idle, on_cpu ? PERF_ANY : 0, cpu);

    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

struct perf_event_attr perf_dummy(void)
{
    return (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .exclude_kernel = true,
                                    .exclude_hv = true};
}

static long read_setting(const char *path, long otherwise)
{
    SCOPED_BUFFER text = {0};

    return procfs_read_path(path, &text) ? strtol(text.data, NULL, 10) : otherwise;
}

static long paranoia(void)
{
    return read_setting("/proc/sys/kernel/perf_event_paranoid", PARANOID_USER_ONLY);
}

static bool has_hardware_counters(void)
{
    struct perf_event_attr cycles = perf_dummy();

    cycles.type = PERF_TYPE_HARDWARE;
    cycles.config = PERF_COUNT_HW_CPU_CYCLES;
    return perf_try(&cycles, false) == 0;
}

static const char *describe_missing(const struct perf_event_attr *attr)
{
    if (attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT)
        return "this kernel does not support it";
    if (!has_hardware_counters())
        return "this machine has no hardware counters";
    return attr->sample_period ? "this CPU cannot sample on it" : "this CPU does not count it";
}

void perf_explain(const struct perf_event_attr *attr, int cause, struct error *reason)
{
    struct perf_event_attr dummy = perf_dummy();
    int general = perf_try(&dummy, false);

    if (general == ENOSYS)
        error_set(reason, "the kernel or a sandbox has no perf_event_open");
    else if (general == EACCES && paranoia() > PARANOID_USER_ONLY)
        error_set(reason, "kernel.perf_event_paranoid is %ld", paranoia());
    else if (general == EACCES || general == EPERM)
        error_set(reason, "a security policy forbids perf_event_open");
    else if (cause == EACCES || cause == EPERM)
        error_set(reason, "it needs root, CAP_PERFMON or perf_event_paranoid <= 1");
    else if (cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV || cause == EINVAL)
        error_set(reason, "%s", describe_missing(attr));
    else
        error_set(reason, "%s", strerror(cause));
}

const char *perf_describe_failure(int cause)
{
    return cause == ENOENT ? "some of this machine's CPUs do not have the event" : strerror(cause);
}

bool perf_allows_all_cpus(struct error *error)
{
    struct perf_event_attr dummy = perf_dummy();
    int cause = perf_try(&dummy, true);
    struct error reason;

    if (cause == 0)
        return true;
    if (cause == EACCES && paranoia() > 0)
        return error_set(error,
                         "--all-cpus needs root, CAP_PERFMON or kernel.perf_event_paranoid <= 0 "
                         "(it is %ld%s)",
                         paranoia(),
                         paranoia() > PARANOID_USER_ONLY
                             ? ", at which Debian's kernels refuse CAP_PERFMON"
                             : "");
    perf_explain(&dummy, cause, &reason);
    return error_set(error, "--all-cpus needs perf events: %s", reason.text);
}

uint64_t perf_highest_frequency(void)
{
    enum { USUAL = 100000 };

    return (uint64_t)read_setting("/proc/sys/kernel/perf_event_max_sample_rate", USUAL);
}

static void add_ranges(char *next, cpu_set_t cpus[CPU_SETS])
{
    for (; isdigit((unsigned char)*next); next += *next == ',') {
        size_t cpu = strtoul(next, &next, 10);
        size_t last = *next == '-' ? strtoul(next + 1, &next, 10) : cpu;

        for (; cpu <= last && cpu < MOST_CPUS; cpu++)
            CPU_SET_S(cpu, CPU_ALLOC_SIZE(MOST_CPUS), cpus);
    }
}

/* A container may have no list, or one that counts its CPUs from 0 whatever their real numbers. */
struct id_list perf_online_cpus(void)
{
    SCOPED_BUFFER ranges = {0};
    cpu_set_t online[CPU_SETS] = {0};
    VECTOR(int) cpus = {0};

    if (!procfs_read_path("/sys/devices/system/cpu/online", &ranges) ||
        !isdigit((unsigned char)ranges.data[0])) {
        ranges.size = 0;
        buffer_add_format(&ranges, "0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
    }
    sched_getaffinity(0, sizeof online, online);
    add_ranges(buffer_text(&ranges), online);
    for (int cpu = 0; cpu < MOST_CPUS; cpu++)
        if (CPU_ISSET_S((size_t)cpu, sizeof online, online))
            vector_add(&cpus, cpu);
    return (struct id_list){cpus.items, cpus.count};
}

enum perf_mode perf_mode_of(const struct perf_event_header *sample)
{
    switch (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
    case PERF_RECORD_MISC_USER:
        return PERF_IN_USER;
    case PERF_RECORD_MISC_GUEST_KERNEL:
    case PERF_RECORD_MISC_GUEST_USER:
        return PERF_IN_GUEST;
    default:
        return PERF_IN_KERNEL;
    }
}

void perf_make_room(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

uint64_t perf_clock_offset(void)
{
    static const char key[] = "monotonic";
    SCOPED_BUFFER text = {0};
    char *next =
        procfs_read_path("/proc/self/timens_offsets", &text) ? strstr(text.data, key) : NULL;

    if (!next)
        return 0;
    uint64_t seconds = (uint64_t)strtoll(next + strlen(key), &next, 10);

    return seconds * SECOND + strtoull(next, NULL, 10);
}
