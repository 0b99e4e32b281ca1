/* The CPU time of other processes, to the nanosecond. */
#ifndef OS_PTRACE_CPU_CLOCK_H
#define OS_PTRACE_CPU_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct cpu_time {
    uint64_t user_ns;
    uint64_t kernel_ns;
};

/* Of all its threads, ended ones too, divided as getrusage would. It may be a zombie. */
bool cpu_clock_read(pid_t pid, struct cpu_time *time);

/* How much CPU time one ptrace-stop costs a tracee here, as found with a child in about two
 * milliseconds; or 0. */
uint64_t cpu_clock_price_stop(void);

#endif
