/* Sampling and counting, as the live source sees them. But for sampling_create, these need a trace
 * that has a profiler.
 *
 * Where perf events can do all that is wanted, the trace is `untraced`: ptrace is not used, and the
 * meter itself tells of the tasks. Otherwise it measures the tracees. */
#ifndef TRACER_SAMPLING_SAMPLING_H
#define TRACER_SAMPLING_SAMPLING_H

#include "tracer/core/trace.h"

/* Chooses the means, and sets the trace's meter if one is wanted. Comes before any fork. */
bool sampling_create(struct trace *trace, struct error *error);
/* Whether it looks at the threads itself, which goes with no engine but ptrace. */
bool sampling_polls(const struct trace *trace);

/* Before the first process is added, and after the last fork. sampling_add_command does this
 * itself.
 */
bool sampling_open(struct trace *trace, struct error *error);
/* These two come before the trace starts: a command that has yet to exec, or a running process.
 * For the latter, the error is only the reason. */
bool sampling_add_command(struct trace *trace, pid_t pid, struct error *error);
bool sampling_add_process(struct trace *trace, pid_t pid, struct error *error);
/* Just after EVENT_START. */
void sampling_start(struct trace *trace);
void sampling_free(struct trace *trace);

/* Just after a tracee's EVENT_TASK, at its exec, and just before its EVENT_EXIT. */
void sampling_begin_tracee(struct trace *trace, const struct tracee *tracee);
void sampling_note_exec(struct trace *trace, const struct tracee *tracee);
void sampling_end_tracee(struct trace *trace, const struct tracee *tracee, bool superseded);
void sampling_note_stop(struct trace *trace, struct tracee *tracee);
/* Whether we have yet to serve a tracee that we interrupted. None counts if `overdue`. */
bool sampling_is_unsettled(struct trace *trace, bool overdue);

uint64_t sampling_deadline(const struct trace *trace);
/* These do what is due, before a batch of stops and after it. No event is later than `until`. */
void sampling_catch_up(struct trace *trace, uint64_t until);
void sampling_check(struct trace *trace, uint64_t until);
/* Sends all that has been measured up to the trace's present time. */
void sampling_report(struct trace *trace);

/* The rest are for an untraced run. Before the command is reaped: */
void sampling_note_command_end(struct trace *trace, pid_t pid, int status);
/* Whether some process that was launched or named, or a descendant, is still to be measured. */
bool sampling_has_family(const struct trace *trace);
void sampling_visit_family(struct trace *trace,
                           void (*visit)(void *context, pid_t pid, const char *name),
                           void *context);
/* Sends the EVENT_EXIT of each task that lives on. */
void sampling_release(struct trace *trace);

#endif
