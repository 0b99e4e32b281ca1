/* The waits that the kernel never restarts, because it does not keep the time that is left of them:
 * epoll_wait, sigtimedwait, a socket with a timeout, and the like. */
#ifndef TRACER_CORE_TIMEOUT_H
#define TRACER_CORE_TIMEOUT_H

#include "os/seccomp/filter.h"
#include "tracer/core/trace.h"

bool timeout_may_apply(const struct call_row *row);
/* Whether the kernel keeps this call's deadline, for restart_syscall. We keep the deadline only
 * when we repeat the call in place of restart_syscall. */
bool timeout_is_kept(const struct call_row *row);
/* Whether the pending call is such a wait, given that it has just failed with EINTR. */
bool timeout_is_fragile(const struct tracee *tracee);

/* Whether the call takes such a timeout as an argument, and the test for one that is not zero. */
bool timeout_condition(const struct call_row *row, struct filter_condition *condition);

/* Sets the deadline of an interrupted call, and its result at that time, if it has a timeout. */
void timeout_find_deadline(struct trace *trace, struct tracee *tracee);

/* At the entry of a restarted wait: sees to it that it ends at its deadline. */
void timeout_keep_deadline(struct trace *trace, struct tracee *tracee);
/* Interrupts a wait that has reached its deadline, or notes when to look again. */
void timeout_check(struct trace *trace, struct tracee *tracee);

#endif
