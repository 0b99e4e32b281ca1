/* Advice for a program that wants to trace a process which we trace already. It is given once. */
#ifndef TRACER_CORE_NESTED_TRACER_H
#define TRACER_CORE_NESTED_TRACER_H

#include "tracer/core/trace.h"

/* At the entry of a clone with these flags. */
void nested_tracer_note_clone(struct trace *trace, const struct tracee *tracee, uint64_t flags);
/* At the exit of a ptrace that failed with EPERM. */
void nested_tracer_note_refusal(struct trace *trace, const struct tracee *tracee);

#endif
