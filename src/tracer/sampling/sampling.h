/* Sampling and counting, as the live source sees them. But for meter_create, these need a trace
 * that has a meter.
 *
 * Where perf events can do all that is wanted, the trace is `untraced`: ptrace is not used, and the
 * meter itself tells of the tasks. Otherwise it measures the tracees. */
#ifndef TRACER_SAMPLING_SAMPLING_H
#define TRACER_SAMPLING_SAMPLING_H

#include "tracer/core/trace.h"

/* Chooses the means, and sets the trace's meter if one is wanted. Comes before any fork. */
bool meter_create(struct trace *trace, struct error *error);
/* Whether it looks at the threads itself, which goes with no engine but ptrace. */
bool meter_polls(const struct trace *trace);

/* Before the first process is added, and after the last fork. meter_add_command does this itself.
 */
bool meter_open(struct trace *trace, struct error *error);
/* These two come before the trace starts: a command that has yet to exec, or a running process.
 * For the latter, the error is only the reason. */
bool meter_add_command(struct trace *trace, pid_t pid, struct error *error);
bool meter_add_process(struct trace *trace, pid_t pid, struct error *error);
/* Just after EVENT_START. */
void meter_start(struct trace *trace);
void meter_free(struct trace *trace);

/* Just after a tracee's EVENT_TASK, at its exec, and just before its EVENT_EXIT. */
void meter_begin_tracee(struct trace *trace, const struct tracee *tracee);
void meter_note_exec(struct trace *trace, const struct tracee *tracee);
void meter_end_tracee(struct trace *trace, const struct tracee *tracee, bool superseded);
void meter_note_stop(struct trace *trace, struct tracee *tracee);
/* Whether we have yet to serve a tracee that we interrupted. None counts if `overdue`. */
bool meter_is_unsettled(struct trace *trace, bool overdue);

uint64_t meter_deadline(const struct trace *trace);
/* These do what is due, before a batch of stops and after it. No event is later than `until`. */
void meter_catch_up(struct trace *trace, uint64_t until);
void meter_check(struct trace *trace, uint64_t until);
/* Sends all that has been measured up to the trace's present time. */
void meter_report(struct trace *trace);

/* The rest are for an untraced run. Before the command is reaped: */
void meter_note_command_end(struct trace *trace, pid_t pid, int status);
/* Whether some process that was launched or named, or a descendant, is still to be measured. */
bool meter_has_family(const struct trace *trace);
void meter_visit_family(struct trace *trace,
                        void (*visit)(void *context, pid_t pid, const char *name), void *context);
/* Sends the EVENT_EXIT of each task that lives on. */
void meter_release(struct trace *trace);

#endif
