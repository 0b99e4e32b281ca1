/* Handles a stop and resumes its tracee. Events are only queued. */
#ifndef SOURCE_LIVE_SERVE_H
#define SOURCE_LIVE_SERVE_H

#include "source/live/trace.h"

void serve_stop(struct trace *trace, const struct stop *stop);

/* Looks at the tracees that need it though they have not stopped. Due at trace->next_check. */
void serve_checks(struct trace *trace);

#endif
