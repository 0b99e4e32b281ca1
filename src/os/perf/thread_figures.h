/* The kernel's running totals for one thread, which /proc shows to its owner without privilege. */
#ifndef OS_PERF_THREAD_FIGURES_H
#define OS_PERF_THREAD_FIGURES_H

#include "os/perf/perf_names.h"

/* Those of a thread that is on a CPU, or is waiting for one, lag by up to a scheduler's tick. */
struct thread_times {
    uint64_t running_ns;
    uint64_t queued_ns;
    uint64_t turns; /* how often it has been given a CPU */
};

bool thread_figures_times(pid_t tid, struct thread_times *times);
bool thread_figures_read(pid_t tid, enum thread_figure figure, uint64_t *value);

#endif
