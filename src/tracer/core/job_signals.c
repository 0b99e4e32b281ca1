/* Signals for a launched command, and its stops, which the proxy process mirrors. */
#include "tracer/core/job_state.h"

#include "base/writer.h"
#include "tracer/core/detach.h"
#include "tracer/core/emit.h"

#include <sys/wait.h>

/* How long the command's own copy of a signal that was sent to us both may take to show. */
#define RELAY_DELAY (30 * MILLISECOND)

static bool is_command(const struct job *job, const struct tracee *tracee)
{
    return !job->ended && tracee->process->pid == job->spawn->pid;
}

void job_note_signal(struct trace *trace, const struct tracee *tracee, int signal)
{
    struct job *job = trace->job;

    if (!is_command(job, tracee) || signal >= NSIG)
        return;
    /* A signal that we relayed must not count as the command's copy of the next signal that we
     * get. */
    if (!(job->relayed & SIGNAL_BIT(signal)))
        job->received_at[signal] = trace->now;
    job->relayed &= ~SIGNAL_BIT(signal);
}

static void mirror_stop(struct job *job, int signal)
{
    if (job->terminated)
        return;
    job->stopped = signal != 0;
    if (job->stopped) {
        proxy_stop(job->proxy, signal);
    } else {
        job->to_relay &= ~SIGNAL_BIT(SIGCONT);
        proxy_continue(job->proxy);
    }
}

void job_note_stop(struct trace *trace, const struct tracee *tracee, int signal)
{
    if (!is_command(trace->job, tracee) || trace->halted)
        return;
    /* The shell's prompt is to come after the lines that tell of the stop. */
    if (signal)
        emit_deliver_now(trace);
    mirror_stop(trace->job, signal);
}

bool job_takes_untraced_stop(struct trace *trace, const struct stop *stop)
{
    struct job *job = trace->job;

    if (!job->released || job->ended || stop->tid != job->spawn->pid)
        return false;
    ptrace_acknowledge(stop->tid);
    if (trace->halted)
        return true;
    /* It may have been continued and stopped again since we last looked. */
    mirror_stop(job, 0);
    mirror_stop(job, stop->status);
    return true;
}

bool job_defers_output(const struct trace *trace)
{
    return trace->options->pid_count || trace->options->daemonizing;
}

void job_take_signals(struct trace *trace, struct received_signals received)
{
    struct job *job = trace->job;

    if (received.all & SIGNALS_THAT_END)
        job->interrupted_at = trace->now;
    /* The command needs time to end, before we let go of what we attached to. */
    if (received.all & SIGNALS_THAT_END && job_defers_output(trace))
        job->output_resumes_at =
            trace->now + (trace->options->pid_count ? STRAGGLER_TIME + TERMINATION_TIME : 0);
    if (received.all & SIGNAL_BIT(PROXY_GONE_SIGNAL) ||
        (job->ended && received.all & SIGNALS_THAT_END && job->stragglers_at == NEVER))
        detach_request(trace, GOAL_LEAVE);
    /* With -D the user signals the command itself, so a signal for us is never passed on. */
    if (!job->proxy) {
        if (received.all & ~received.typed & SIGNALS_THAT_END)
            detach_request(trace, GOAL_LEAVE);
        return;
    }
    if (!job->stopped)
        received.all &= ~SIGNAL_BIT(SIGCONT);
    /* No stop shows an untraced command's copy. But the user knows only the proxy process, so what
     * comes from anyone else was for the whole group. */
    for (int signal = 1; job->released && signal < NSIG; signal++)
        if (received.from_others & SIGNAL_BIT(signal) && getpgid(job->spawn->pid) == getpgrp())
            job->received_at[signal] = trace->now;
    job->to_relay |= received.all & ~received.typed & PROXY_RELAYED_SIGNALS;
    if (job->to_relay && job->relay_at == NEVER)
        job->relay_at = trace->now + RELAY_DELAY;
}

/* A signal sent to us alone looks like one sent to the process group, so relay it only if the
 * command has not got the same signal at about that time. */
static void relay_signals(const struct trace *trace)
{
    struct job *job = trace->job;
    struct procfs_status command;

    if (job->ended || !procfs_status(job->spawn->pid, &command))
        return;
    for (int signal = 1; signal < NSIG; signal++) {
        bool has_it = command.pending & SIGNAL_BIT(signal) ||
                      job->received_at[signal] + 2 * RELAY_DELAY >= job->relay_at;

        if (job->to_relay & SIGNAL_BIT(signal) && !has_it) {
            kill(job->spawn->pid, signal);
            job->relayed |= SIGNAL_BIT(signal);
        }
    }
}

void job_check_signals(struct trace *trace)
{
    struct job *job = trace->job;
    siginfo_t report = {0};

    if (trace->now >= job->output_resumes_at) {
        job->output_resumes_at = NEVER;
        if (trace->detach.goal != GOAL_LEAVE && !job->terminated && !signals_arrived()) {
            writer_resume_all();
            trace->unflushed = true;
        }
    }
    if (trace->now >= job->relay_at) {
        relay_signals(trace);
        job->to_relay = 0;
        job->relay_at = NEVER;
    }
    if (job->released && job->stopped && !job->ended &&
        waitid(P_PID, (id_t)job->spawn->pid, &report, WCONTINUED | WNOHANG) == 0 && report.si_pid)
        mirror_stop(job, 0);
}
