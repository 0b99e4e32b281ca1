/* Whether a tracee's seccomp filters allow calls that sctrace would have it make. */
#ifndef OS_PTRACE_SANDBOX_H
#define OS_PTRACE_SANDBOX_H

#include "base/diagnostic.h"
#include "os/seccomp/seccomp_probe.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* For a thread that is in a ptrace-stop. True if it has no seccomp filter; or has just our
 * inherited filters, and a child of ours could make each call; or has filters that we may read, and
 * they allow each call. Otherwise the error completes "process 12 (name) ...". The child's results
 * are cached. */
bool sandbox_allows(pid_t tid, const struct sample_call *calls, size_t count, struct error *error);

/* Says that every tracee descends from us, which /proc no longer shows of an orphan; and whether
 * they have the filter of os/seccomp/filter.h, which refuses nothing while we live. */
void sandbox_note_launch(bool filtered);

#endif
