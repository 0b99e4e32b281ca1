/* Tasks coming and going: birth, exec, exit and release. */
#ifndef TRACER_CORE_TASK_LIFECYCLE_H
#define TRACER_CORE_TASK_LIFECYCLE_H

#include "tracer/core/trace.h"

/* Makes a task a thread of its relative's process, or the first of a new one. It shares the
 * descriptors of its relative, which may be null, if the kernel says so. Sends no event. */
void task_admit(struct trace *trace, struct tracee *tracee, pid_t pid, struct tracee *relative);

/* At STOP_BIRTH. Returns the child if it has stopped already and must now be served. */
struct tracee *task_birth(struct trace *trace, struct tracee *parent);
/* Takes in a parked task whose maker was killed before it could report the birth. */
void task_adopt_orphan(struct trace *trace, struct tracee *tracee);

/* At STOP_EXEC, which is reported under the id of the process. Returns the task that did it. */
struct tracee *task_exec(struct trace *trace, pid_t pid);

/* These three free the tracee. An ended task must not have been reaped yet, since its name and CPU
 * time are still to be read. */
void task_end(struct trace *trace, struct tracee *tracee, int status);
void task_forget(struct trace *trace, struct tracee *tracee);
/* Detaches a stopped tracee, which gets the signal unless that is 0. */
void task_release(struct trace *trace, struct tracee *tracee, int signal);

/* Reports the CPU ticks and the names of all. */
void task_sample(struct trace *trace);
/* Reports that all are released, which they will be when the tracing thread exits. */
void task_report_release(struct trace *trace);

#endif
