/* Handles stops and resumes their tracees. Events are only queued. */
#ifndef TRACER_CORE_SERVE_H
#define TRACER_CORE_SERVE_H

#include "os/ptrace/waiter.h"
#include "tracer/core/trace.h"

/* Before each batch: what the features recorded came before the stops, and so comes first. Records
 * from `boundary` on are left for a later call. */
void serve_catch_up(struct trace *trace, struct stops stops, uint64_t boundary);
void serve_batch(struct trace *trace, struct stops stops);

/* Looks at the tracees that need it though they have not stopped. Due at trace->next_check. */
void serve_checks(struct trace *trace);

#endif
