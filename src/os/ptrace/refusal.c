#include "os/ptrace/refusal.h"

#include <errno.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { YAMA_DESCENDANTS = 1, YAMA_ADMINISTRATORS = 2, YAMA_NOBODY = 3 };

struct refusal refusal_gather(pid_t tid, int error)
{
    SCOPED_BUFFER scope = {0};
    struct procfs_status tracer;
    struct refusal refusal = {.error = error, .closed_to_us = procfs_is_closed_to_us(tid)};

    refusal.exists = procfs_status(tid, &refusal.target) || procfs_hides(tid);
    refusal.may_signal = refusal.exists && kill(tid, 0) == 0;
    procfs_status(getpid(), &refusal.self);
    refusal.own_child = refusal.target.parent == getpid();
    /* TracerPid is that of the thread that attached. */
    if (refusal.target.tracer && procfs_status(refusal.target.tracer, &tracer))
        refusal.target.tracer = tracer.pid;
    if (refusal.target.tracer)
        procfs_name(refusal.target.tracer, refusal.tracer_name);
    if (procfs_read_path("/proc/sys/kernel/yama/ptrace_scope", &scope))
        refusal.yama_scope = (int)strtol(scope.data, NULL, 10);
    return refusal;
}

static bool explain_state(const struct refusal *refusal, struct error *reason)
{
    const struct procfs_status *target = &refusal->target;

    if (!refusal->exists)
        error_set(reason, "no such process");
    else if (!target->pid && refusal->may_signal)
        error_set(reason, "/proc hides it (hidepid), so it is not dumpable or has privilege; "
                          "launch it under sctrace, or attach as root");
    else if (!target->pid)
        error_set(reason, "it belongs to another user; run sctrace as that user");
    else if (target->pid == refusal->self.pid)
        error_set(reason, "that is sctrace itself");
    else if (target->state == 'Z' || target->state == 'X')
        error_set(reason, "it is a zombie: it has exited, and its parent (%d) has not reaped it",
                  target->parent);
    else if (target->kernel_thread)
        error_set(reason, "it is a kernel thread, which makes no system calls");
    else if (target->tracer)
        error_set(reason, "it is already traced by process %d (%s); detach or end that one first",
                  target->tracer, refusal->tracer_name);
    else
        return false;
    return true;
}

static bool explain_identity(const struct refusal *refusal, struct error *reason)
{
    const struct procfs_status *target = &refusal->target;
    const struct procfs_status *self = &refusal->self;

    for (int i = 0; i < 3; i++)
        if (target->uids[i] != self->uids[0])
            return !error_set(reason,
                              "it belongs to another user (uid %u); run sctrace as that user",
                              target->uids[i]);
    for (int i = 0; i < 3; i++)
        if (target->gids[i] != self->gids[0])
            return !error_set(reason,
                              "it runs in another group (gid %u); run sctrace in that group",
                              target->gids[i]);
    if (target->capabilities & ~self->capabilities)
        return !error_set(reason, "it has capabilities that you lack; tracing it takes root");
    if (refusal->closed_to_us)
        return !error_set(reason, "it is not dumpable (it changed user, is unreadable, or used "
                                  "PR_SET_DUMPABLE); launch it under sctrace, or attach as root");
    return false;
}

static bool explain_yama(const struct refusal *refusal, bool privileged, struct error *reason)
{
    if (refusal->yama_scope >= YAMA_NOBODY)
        error_set(reason, "Yama's ptrace_scope is 3, which forbids all tracing until a reboot");
    else if (refusal->yama_scope == YAMA_ADMINISTRATORS && !privileged)
        error_set(reason, "Yama's ptrace_scope is 2, so only root may trace; ask for "
                          "`sysctl kernel.yama.ptrace_scope=0`");
    else if (refusal->yama_scope == YAMA_DESCENDANTS && !privileged && !refusal->own_child)
        error_set(reason, "Yama's ptrace_scope is 1, so you may trace only what you launch; launch "
                          "it under sctrace, or ask for `sysctl kernel.yama.ptrace_scope=0`");
    else
        return false;
    return true;
}

void refusal_explain(const struct refusal *refusal, struct error *reason)
{
    bool privileged = refusal->self.effective_capabilities >> CAP_SYS_PTRACE & 1;

    if (explain_state(refusal, reason) || (!privileged && explain_identity(refusal, reason)) ||
        explain_yama(refusal, privileged, reason))
        return;
    if (refusal->self.seccomp_mode)
        error_set(reason, "a container's seccomp policy forbids ptrace; allow it, as with "
                          "`docker run --cap-add=SYS_PTRACE`");
    else
        error_set(reason,
                  "%s; a container's or a security module's policy (AppArmor, SELinux) "
                  "may forbid ptrace",
                  strerror(refusal->error));
}
