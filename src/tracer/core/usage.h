/* Samples what the kernel counts for each thread: its time, for WANT_SCHEDULE, and its traffic with
 * the disk, for WANT_DISK. */
#ifndef TRACER_CORE_USAGE_H
#define TRACER_CORE_USAGE_H

#include "tracer/core/trace.h"

/* A task's time counts from here. */
void usage_begin(const struct trace *trace, struct tracee *tracee);
/* Sends the time since the last sample, after a preview of the call that is in progress.
 * `served` says that the tracee is about to be resumed from the present stop. */
void usage_sample(struct trace *trace, struct tracee *tracee, bool served);

/* Whether calls on this file must stop, so that they can be measured. */
bool usage_measures_file(const struct trace *trace, const struct file_facts *facts);
/* With WANT_DISK, at each end of the pending call, after its files have been captured. */
void usage_enter_call(struct tracee *tracee);
void usage_leave_call(struct tracee *tracee);

#endif
