/* Puts the cause of a failure on a path into the call's event. Each call, path and error is looked
 * into once, and only so many in all, so a program that fails in a loop pays nothing more. */
#ifndef TRACER_CORE_CAUSES_H
#define TRACER_CORE_CAUSES_H

#include "tracer/core/trace.h"

/* The evidence is capturing the exit of the tracee's call. */
void causes_capture(struct trace *trace, const struct tracee *tracee, struct evidence *evidence);
/* At the entry of its call, while it is stopped: sets CALL_CREATES, or resolves its paths. */
void causes_look_before(struct trace *trace, struct tracee *tracee, struct evidence *evidence);
/* At its exit: adds the files that model/opening.h tells of. */
void causes_look_after(struct trace *trace, const struct tracee *tracee, struct evidence *evidence);

#endif
