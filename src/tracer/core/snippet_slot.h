/* Finds room in a stopped tracee for a snippet: a free slot, or one that a killed tracer left. */
#ifndef TRACER_CORE_SNIPPET_SLOT_H
#define TRACER_CORE_SNIPPET_SLOT_H

#include "arch/registers.h"
#include "tracer/core/tracee.h"

/* Given the thread's own registers and signal mask. Returns 0 if there is none. */
uint64_t snippet_slot_find(const struct tracee *tracee, const struct registers *own, uint64_t mask);

#endif
