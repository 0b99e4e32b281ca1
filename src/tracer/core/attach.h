/* Attaching to running processes. */
#ifndef TRACER_CORE_ATTACH_H
#define TRACER_CORE_ATTACH_H

#include "tracer/core/trace.h"

/* If any process that was named refuses, none has been disturbed. */
bool attach_all(struct trace *trace, struct error *error);

#endif
