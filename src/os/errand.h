/* Running a stopped tracee for a moment, outside the loop, without any of the program's own code.
 */
#ifndef OS_ERRAND_H
#define OS_ERRAND_H

#include "os/ptrace.h"

struct errand_call {
    uint64_t instruction; /* any that makes a system call */
    int32_t number;
    uint64_t args[CALL_MAX_ARGS];
};

/* Waits for a tracee that is sure to stop at once, and leaves the stop to be reported. Returns
 * false if the task has been killed instead. */
bool errand_await(pid_t tid, struct stop *stop);

/* Has a tracee that is at no call's entry make this call, and returns the result, or -errno. The
 * signal, unless it is 0, is the one that it was stopped for, and is queued again. Afterwards the
 * tracee is as it was, but only PTRACE_LISTEN cannot resume it, and it traps once more when it is.
 */
int64_t errand_run(pid_t tid, int signal, const struct errand_call *call);

#endif
