/* The calls of every process, from the raw_syscalls tracepoints. As under ptrace, a call that is
 * restarted with no handler in between is one call. */
#ifndef TRACER_SAMPLING_MACHINE_CALLS_H
#define TRACER_SAMPLING_MACHINE_CALLS_H

#include "tracer/sampling/perf_tasks.h"

bool machine_calls_open(struct profiler *profiler, struct error *reason);
bool machine_calls_is_in_exec(const struct perf_task *task);
/* Sends the call that the task is in, if any, as unfinished. */
void machine_calls_abandon(struct profiler *profiler, struct perf_task *task, bool is_released);

#endif
