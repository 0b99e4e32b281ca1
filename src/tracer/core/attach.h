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

#endif
