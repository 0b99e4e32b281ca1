#include "tracer/core/run.h"

#include "base/status.h"
#include "os/process/proxy_process.h"
#include "os/process/spawn.h"
#include "os/seccomp/seccomp_probe.h"
#include "tracer/core/attach.h"
#include "tracer/core/detach.h"
#include "tracer/core/emit.h"
#include "tracer/core/gate.h"
#include "tracer/core/job.h"
#include "tracer/core/loop.h"
#include "tracer/core/stop_on.h"

#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* What is left to do once no tracee waits for the output. Another thread may do it while the
 * tracing thread still serves ptrace-stops. */
struct ending {
    struct trace *trace;
    struct buffer last_events;
    struct live_outcome outcome;
    struct error error;
    bool tracer_stays;
    pthread_t tracing_thread;
};

static void *conclude(void *argument)
{
    struct ending *ending = argument;
    struct trace *trace = ending->trace;
    const struct live_consumer *consumer = trace->consumer;

    emit_deliver(consumer, &ending->last_events);
    int status = consumer->finish(consumer->context, &ending->outcome);

    if (trace->halted)
        stop_on_announce(trace);
    if (!trace->job && trace->received.all & SIGNAL_BIT(SIGTSTP))
        notice("detached, since suspending the tracer would have frozen what it traces");
    if (trace->proxy)
        proxy_end(trace->proxy, status, false);
    if (!trace->job)
        signals_end_as(status);
    if (trace->halted)
        stop_on_stay_behind(trace, status);
    job_conclude(trace, status, ending->tracer_stays);
    if (!ending->tracer_stays)
        exit(EXIT_SUCCESS);
    return NULL;
}

static void *succeed(void *argument)
{
    const struct ending *ending = argument;

    if (!ending->tracer_stays)
        pthread_join(ending->tracing_thread, NULL);
    return conclude(argument);
}

/* PTRACE_DETACH needs a stopped tracee, and stopping one cuts its call short. When the tracing
 * thread exits, the kernel lets go of all its tracees at once, and wakes none. */
static _Noreturn void end(struct ending *ending)
{
    struct trace *trace = ending->trace;
    pthread_t successor;

    FEATURES_CALL(trace, at_end);
    ending->last_events = trace->events;
    trace->events = (struct buffer){0};
    trace->stage = STAGE_SILENT;
    ending->tracer_stays =
        trace->filtered && trace->tracees.by_tid && !trace->options->kill_on_exit;
    ending->tracing_thread = pthread_self();
    bool has_successor =
        trace->tracees.by_tid && pthread_create(&successor, NULL, succeed, ending) == 0;

    if (!has_successor)
        conclude(ending);
    detach_finish(trace, ending->tracer_stays);
    if (!ending->tracer_stays)
        syscall(SYS_exit, 0);
    if (has_successor)
        pthread_join(successor, NULL);
    exit(EXIT_SUCCESS);
}

/* Forks, so that the process that the user knows, and may kill, is only a proxy. Unless it needs
 * the terminal, the tracer also leaves the process group, and so survives a kill of the whole
 * group. */
static bool hide_behind_proxy(struct trace *trace, struct error *error)
{
    struct inherited_signals ignored;

    signals_hold(&ignored);
    trace->proxy = proxy_split();
    if (!trace->proxy)
        return error_set(error, "cannot start the tracer: %s", strerror(errno));
    if (tcgetpgrp(STDIN_FILENO) != getpgrp() && tcgetpgrp(STDERR_FILENO) != getpgrp())
        setpgid(0, 0);
    return true;
}

static bool attach(struct trace *trace, struct error *error)
{
    /* A suspended tracer would leave each tracee frozen at its next call. */
    uint64_t caught = SIGNALS_THAT_END | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGALRM);

    if (trace->needs.living_tracer && !hide_behind_proxy(trace, error))
        return false;
    caught |= trace->proxy ? SIGNAL_BIT(PROXY_GONE_SIGNAL) : 0;
    if (trace->options->saves_on_request)
        signals_catch(SIGNAL_BIT(SIGUSR1));
    /* Under nohup, a hang-up is to be ignored. A script's background jobs all ignore SIGINT. */
    signals_catch_to_leave(caught & ~(signals_is_ignored(SIGHUP) ? SIGNAL_BIT(SIGHUP) : 0));
    if (!attach_all(trace, error))
        return false;
    attach_set_alarm(trace);
    return true;
}

static int start(struct trace *trace, feature_adder *add_features, struct error *error)
{
    seccomp_probe_find_fatal_calls();
    if (!procfs_check(error))
        return STATUS_FAILED;
    trace->outer_filter = prctl(PR_GET_SECCOMP) > 0;
    trace->forbids_restart = trace->outer_filter && !seccomp_probe_allows_restart();
    trace->spares_calls = gate_may_spare_calls(trace->options);
    if (!add_features(trace, error))
        return STATUS_FAILED;
    if (trace->options->command)
        return job_launch(trace, error);
    return attach(trace, error) ? 0 : STATUS_FAILED;
}

int live_check_command(const char *name, struct error *error)
{
    SCOPED_BUFFER path = {0};

    return spawn_find(name, &path, error);
}

void live_end_as(int status)
{
    signals_end_as(status);
}

void run_trace(const struct live_options *options, const struct live_consumer *consumer,
               feature_adder *add_features)
{
    /* The main thread's stack stays mapped after SYS_exit, so the thread that concludes can use
     * these. */
    struct trace trace = {.options = options, .consumer = consumer, .next_check = NEVER};
    struct ending ending = {.trace = &trace};
    int failure = start(&trace, add_features, &ending.error);

    if (failure) {
        ending.outcome =
            (struct live_outcome){.status = W_EXITCODE(failure, 0), .error = &ending.error};
        end(&ending);
    }
    loop_trace(&trace);
    ending.outcome.follows_key = trace.received.typed & (trace.job ? SIGNALS_THAT_END : UINT64_MAX);
    if (trace.job)
        job_outcome(&trace, &ending.outcome, &ending.error);
    if (trace.refusal.text[0])
        ending.outcome =
            (struct live_outcome){.status = W_EXITCODE(STATUS_FAILED, 0), .error = &trace.refusal};
    end(&ending);
}
