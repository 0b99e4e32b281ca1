/* --funcs for the kernel's functions: ftrace's tallies, as events of the tasks that made them. */
#ifndef TRACER_SAMPLING_KERNEL_FUNCTIONS_H
#define TRACER_SAMPLING_KERNEL_FUNCTIONS_H

#include "os/perf/ftrace.h"
#include "tracer/sampling/state.h"

bool kernel_functions_open(struct profiler *profiler, struct error *reason);
void kernel_functions_free(struct kernel_functions *functions);
/* Null if the functions are. */
struct ftrace *kernel_functions_ftrace(const struct kernel_functions *functions);

/* Fills the profiler's kallsyms, without which ftrace's addresses mean nothing. */
bool kernel_functions_read_symbols(struct profiler *profiler, struct error *reason);

/* Sends an EVENT_PROBE for each. */
void kernel_functions_announce(struct kernel_functions *functions);
/* As ftrace_take. */
void kernel_functions_send(struct kernel_functions *functions, pid_t tid);

#endif
