/* System calls that a stopped tracee makes for us.
 *
 * They are made from a snippet in the slack after some object's code, which goes on to close what
 * was opened, put back the signal mask and the registers, and jump to where the thread was. So if
 * sctrace is killed at any step, the thread finishes by itself. A handler that was due meanwhile
 * then runs as if its signal had come just before an interrupted call, which is restarted.
 *
 * No call may unmap or discard (MADV_DONTNEED) the last page of code of the vDSO, the loader or the
 * program, since snippets are there. */
#ifndef TRACER_REMOTE_REMOTE_SYSCALL_H
#define TRACER_REMOTE_REMOTE_SYSCALL_H

#include "arch/registers.h"
#include "os/ptrace/sandbox.h"
#include "tracer/core/tracee.h"

struct remote;

/* What the snippet itself may call, for sandbox_allows. */
enum { REMOTE_OWN_CALLS = 2 };
extern const struct sample_call remote_own_calls[REMOTE_OWN_CALLS];

/* At the stop that is being served, which is a call's entry or exit, a trap, a job-control stop or
 * a signal's. The signal, unless it is 0, is the one to be delivered, and is queued again. Null if
 * the thread cannot make calls; it is then as it was. */
struct remote *remote_begin(struct tracee *tracee, int signal);

/* These return the result, or -errno: -ESRCH from the moment that the thread is gone. */
int64_t remote_call(struct remote *remote, int32_t number, const uint64_t args[CALL_MAX_ARGS]);
/* For a call that returns a descriptor, which is closed at the end. Only one can be open. */
int64_t remote_open(struct remote *remote, int32_t number, const uint64_t args[CALL_MAX_ARGS]);
/* Where the tracee can read the string "sctrace". */
uint64_t remote_name(const struct remote *remote);

/* Leaves the thread at the exit of a call, with its own registers, to be resumed with no signal. If
 * it was at an entry, it is back on the calling instruction. If it was at a trap, a job-control
 * stop or a signal's, it traps once more before it runs any instruction. */
void remote_end(struct remote *remote);

#endif
