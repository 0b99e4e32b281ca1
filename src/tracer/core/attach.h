/* Attaching to running processes. */
#ifndef TRACER_CORE_ATTACH_H
#define TRACER_CORE_ATTACH_H

#include "tracer/core/trace.h"

/* If any process that was named refuses, none has been disturbed. */
bool attach_all(struct trace *trace, struct error *error);

/* Whether a tracee that we interrupted has yet to stop, and so could still be left with EINTR. */
bool attach_is_unsettled(const struct trace *trace);
/* Whether a wait that a signal would fail is not asleep, and so may be on its way to doing that. */
bool attach_has_stirring_wait(const struct trace *trace);

#endif
