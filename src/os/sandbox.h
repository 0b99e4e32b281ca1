/* Whether a tracee's seccomp filters allow calls that sctrace would have it make. */
#ifndef OS_SANDBOX_H
#define OS_SANDBOX_H

#include "base/diagnostic.h"
#include "sctrace/event.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Its arguments are like those of the real call, and are such that it does nothing if it is made.
 */
struct sample_call {
    int32_t number;
    uint64_t args[CALL_MAX_ARGS];
};

/* For a thread that is in a ptrace-stop. True if it has no filter; or has just those that we have,
 * and a child of ours could make each call; or has filters that we may read, and they allow each.
 * Otherwise the error completes "process 12 (name) ...". What has been tried is remembered. */
bool sandbox_allows(pid_t tid, const struct sample_call *calls, size_t count, struct error *error);

#endif
