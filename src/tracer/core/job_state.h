/* What job.c and job_signals.c share. */
#ifndef TRACER_CORE_JOB_STATE_H
#define TRACER_CORE_JOB_STATE_H

#include "os/process/proxy_process.h"
#include "os/process/spawn.h"
#include "tracer/core/job.h"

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
    uint64_t received_at[NSIG]; /* by the command */
};

void job_check_signals(struct trace *trace);

#endif
