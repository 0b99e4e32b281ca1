/* Work that moves bytes with no call of its own: io_submit's requests, io_uring's operations, and
 * mapped files. Each becomes an EVENT_OPERATION, or a gap if it cannot be followed. */
#ifndef TRACER_OPERATIONS_OPERATIONS_H
#define TRACER_OPERATIONS_OPERATIONS_H

#include "tracer/core/trace.h"

/* Adds itself to the trace if bytes, or those calls' arguments, are wanted. */
void operations_create(struct trace *trace);

#endif
