/* The CPU time that a traced process has used, less what tracing made it use. */
#ifndef TRACER_CORE_CPU_TIME_H
#define TRACER_CORE_CPU_TIME_H

#include "tracer/core/trace.h"

/* For a process that is attached to: what it has used so far does not count. */
void cpu_time_start(struct traced_process *process);

/* Sends what it has used since the last time. Its last task must not have been reaped. */
void cpu_time_report(struct trace *trace, const struct tracee *tracee);

#endif
