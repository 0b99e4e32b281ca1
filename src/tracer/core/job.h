/* A launched command: starting it, and making sctrace behave towards the shell as it would. */
#ifndef TRACER_CORE_JOB_H
#define TRACER_CORE_JOB_H

#include "os/process/signals.h"
#include "tracer/core/trace.h"

/* Returns 0 or the exit status for the error. On success, it returns in a new process. */
int job_launch(struct trace *trace, struct error *error);

/* What the tracees do. */
void job_note_started(struct trace *trace);
void job_note_signal(struct trace *trace, const struct tracee *tracee, int signal);
/* A signal of 0 says that it has been continued. */
void job_note_stop(struct trace *trace, const struct tracee *tracee, int signal);
/* Returns whether this is the command stopping after it was released. */
bool job_takes_untraced_stop(struct trace *trace, const struct stop *stop);
void job_note_release(struct trace *trace, pid_t tid);
/* Whether the ended task is to be reaped only by our exit, so that its parent finds all output. */
bool job_defers_reaping(const struct trace *trace, pid_t tid);
void job_note_end(struct trace *trace, pid_t tid, int status);

/* What the user does. */
void job_take_signals(struct trace *trace, struct received_signals received);
void job_terminate(struct trace *trace);

/* Whether there is a command whose status we must wait for, to give it to the shell. */
bool job_owes_status(const struct trace *trace);
uint64_t job_deadline(const struct trace *trace);
void job_check(struct trace *trace);
bool job_runs_untraced(const struct trace *trace);
bool job_is_over(const struct trace *trace);

/* Fills in the status, and the error if the command could not be started. */
void job_outcome(const struct trace *trace, struct live_outcome *outcome, struct error *room);
/* Gives the shell the status. The tracer may stay behind, and then holds no descriptor. */
void job_conclude(struct trace *trace, int status, bool tracer_stays);

#endif
