/* The first process of a pid namespace, such as a container's.
 *
 * The kernel shields it from signals, but for its own faults. Under a tracer it does the reverse in
 * two cases: a fault is dropped, and so recurs for ever, and SIGSTOP from within gets through. */
#ifndef TRACER_CORE_FIRST_PROCESS_H
#define TRACER_CORE_FIRST_PROCESS_H

#include "tracer/core/trace.h"

/* At the delivery of a signal. Returns whether, untraced, it would have been dropped. */
bool first_process_is_spared(struct tracee *tracee, int signal);

/* Likewise. If the signal would kill the process untraced, detaches it or sends SIGKILL. Returns
 * whether the tracee has been detached and freed. */
bool first_process_let_die(struct trace *trace, struct tracee *tracee, int signal);

#endif
