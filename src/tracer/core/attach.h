/* Attaching to running processes. */
#ifndef TRACER_CORE_ATTACH_H
#define TRACER_CORE_ATTACH_H

#include "tracer/core/trace.h"

/* If any process that was named refuses, none has been disturbed. */
bool attach_all(struct trace *trace, struct error *error);

/* Whether all that were named exist. A command that -D has started cannot exit with our status. */
bool attach_find_targets(const struct trace *trace, struct error *error);
/* Attaching in two steps, for a trace that a command starts between them. The announcement is of
 * notices, each ended by a NUL. */
bool attach_seize(struct trace *trace, struct buffer *announcement, struct error *error);
void attach_begin(struct trace *trace, const struct buffer *announcement);
/* The loop cannot see --duration end while a write of output blocks, so SIGALRM interrupts that. */
void attach_set_alarm(const struct trace *trace);

/* The kernel decides at the start of a clone whether the child is traced. So a thread that was
 * seized within one may yet make a task that we do not get, until its first ptrace-stop or its end.
 * Call this then, before any feature sees the stop, to take such tasks in. */
void attach_note_stop(struct trace *trace, struct tracee *tracee, bool is_end);
/* Does the same for threads that have not stopped soon, as when no call is traced. */
void attach_check(struct trace *trace);

#endif
