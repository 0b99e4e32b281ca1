/* What job.c and job_signals.c share. */
#ifndef TRACER_CORE_JOB_STATE_H
#define TRACER_CORE_JOB_STATE_H

#include "os/process/proxy_process.h"
#include "os/process/spawn.h"
#include "tracer/core/job.h"

/* How long processes may outlive the command before a notice, and a SIGTERM before we detach. */
#define STRAGGLER_TIME (300 * MILLISECOND)
#define TERMINATION_TIME (2 * SECOND)

struct job {
    struct proxy_process *proxy; /* null with -D */
    pid_t parent;                /* of the command */
    struct spawn *spawn;
    int status;
    bool ended;
    bool stopped;
    bool released;           /* it runs on untraced, but is still our child */
    bool terminated;         /* its duration is over */
    uint64_t interrupted_at; /* when the user last asked for an end */
    uint64_t to_relay;
    uint64_t relayed;
    uint64_t relay_at;
    uint64_t stragglers_at;
    uint64_t output_resumes_at; /* after a signal that deferred it */
    uint64_t received_at[NSIG]; /* by the command */
};

/* Whether a signal may be meant to free tracees that a stalled reader of the output holds up. */
bool job_defers_output(const struct trace *trace);
void job_check_signals(struct trace *trace);

#endif
