/* What tracepoints and ftrace tell: the whole machine's calls, block requests and page cache, and
 * calls of kernel functions. Each of these does nothing for a part that is not wanted. */
#ifndef TRACER_SAMPLING_MACHINE_H
#define TRACER_SAMPLING_MACHINE_H

#include "tracer/sampling/perf_tasks.h"

/* Whether this user may measure all CPUs. */
bool machine_is_allowed(const struct live_options *options, struct error *error);
/* After the last fork, and after the profiler's own events. */
bool machine_open(struct profiler *profiler, struct error *error);
bool machine_add_process(struct profiler *profiler, pid_t pid, bool is_command,
                         struct error *error);
void machine_start(struct profiler *profiler);
void machine_close(struct profiler *profiler);

static inline bool machine_is_open(const struct profiler *profiler)
{
    return profiler->machine.watches.count || profiler->machine.functions;
}

/* Before the rings' records up to that time are taken, and after. */
void machine_read(struct profiler *profiler, uint64_t until);
void machine_send_tallies(struct profiler *profiler);
/* Sends what the task has under way. It may be called again. */
void machine_end_task(struct profiler *profiler, struct perf_task *task, bool is_released);
void machine_send_totals(struct profiler *profiler);
/* Sends the totals that are due before a record of that time. */
void machine_pass_time(struct profiler *profiler, uint64_t time);
/* Forgets what is under way, since the rings have dropped what may have been its end. */
void machine_note_loss(struct profiler *profiler);
/* All of that kind that ftrace has dropped so far. */
uint64_t machine_count_lost(const struct profiler *profiler, enum loss loss);

#endif
