/* Why the kernel would not let us trace a task, and what the user can do about it. */
#ifndef OS_PTRACE_REFUSAL_H
#define OS_PTRACE_REFUSAL_H

#include "base/diagnostic.h"
#include "os/proc/procfs.h"

/* All that the explanation depends on. */
struct refusal {
    int error; /* of the request */
    bool exists;
    bool may_signal;
    bool own_child;
    bool closed_to_us;
    int yama_scope; /* 0 without Yama */
    struct procfs_status target;
    struct procfs_status self;
    char tracer_name[EVENT_NAME_SIZE];
};

struct refusal refusal_gather(pid_t tid, int error);

/* Gives the cause and the remedy, to follow "cannot attach to N: ". */
void refusal_explain(const struct refusal *refusal, struct error *reason);

#endif
