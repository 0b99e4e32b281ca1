/* Puts the cause of a failure on a path into the call's event. Each call, path and error is looked
 * into once, and only so many in all, so a program that fails in a loop pays nothing more. */
#ifndef SOURCE_LIVE_CAUSES_H
#define SOURCE_LIVE_CAUSES_H

#include "source/live/trace.h"

/* The evidence is capturing the exit of the tracee's call. */
void causes_capture(struct trace *trace, const struct tracee *tracee, struct evidence *evidence);

#endif
