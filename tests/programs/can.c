// cflags: -static
/* can WHAT: asks the kernel whether this user can do that here. Ends with 0 if so and 77 if not.
 * It shares no code with sctrace, so a fault in sctrace cannot change the answer.
 *
 *   sample                sample its own CPU time with perf events, into a ring
 *   sample-cache-misses   likewise on the CPU's misses of the first data cache
 *   count-cycles          count its own cycles and instructions
 *   count-all-cpus        count everything on a CPU
 *   call-i386             make the calls of 32-bit x86
 *   use-sysv-ipc          use System V IPC */
#include "cases/check.h"
#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/msg.h>

enum { CANNOT = 77, ANY = -1, SELF = 0 };

static int open_event(unsigned type, unsigned long config, unsigned long period, pid_t pid, int cpu)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = type,
                                   .config = config,
                                   .sample_period = period,
                                   .disabled = true,
                                   .exclude_kernel = true,
                                   .exclude_hv = true};

    return (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
}

static bool samples(unsigned type, unsigned long config)
{
    int fd = open_event(type, config, 1000000, SELF, ANY);

    return fd >= 0 && mmap(NULL, 2 * sysconf(_SC_PAGESIZE), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
                           0) != MAP_FAILED;
}

/* In a child, since a kernel or a filter that refuses does so with a signal. */
static bool calls_i386(void)
{
#ifdef __x86_64__
    enum { I386_GETPID = 20 };
    pid_t child = fork();
    long result = I386_GETPID;
    int status;

    CHECK(child >= 0);
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        __asm__ volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
        _exit(result != getpid());
    }
    CHECK(waitpid(child, &status, 0) == child);
    return status == 0;
#else
    return false;
#endif
}

static bool can(const char *what)
{
    if (strcmp(what, "sample") == 0)
        return samples(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    if (strcmp(what, "sample-cache-misses") == 0)
        return samples(PERF_TYPE_HW_CACHE,
                       PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_RESULT_MISS << 16);
    if (strcmp(what, "count-cycles") == 0)
        return open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0, SELF, ANY) >= 0 &&
               open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0, SELF, ANY) >= 0;
    if (strcmp(what, "count-all-cpus") == 0)
        return open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, 0, ANY, sched_getcpu()) >= 0;
    if (strcmp(what, "call-i386") == 0)
        return calls_i386();
    CHECK(strcmp(what, "use-sysv-ipc") == 0);
    return msgctl(-1, IPC_STAT, &(struct msqid_ds){0}) < 0 && errno == EINVAL;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    return can(argv[1]) ? 0 : CANNOT;
}
