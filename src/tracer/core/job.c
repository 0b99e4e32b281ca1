#include "tracer/core/job_state.h"

#include "base/status.h"
#include "os/ptrace/refusal.h"
#include "os/ptrace/sandbox.h"
#include "tracer/core/attach.h"
#include "tracer/core/detach.h"
#include "tracer/core/emit.h"
#include "tracer/core/gate.h"
#include "tracer/core/task_lifecycle.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#define WATCH_TIME (100 * MILLISECOND)

static int fail(struct error *error, const char *what)
{
    error_set(error, "%s: %s", what, strerror(errno));
    return STATUS_FAILED;
}

static int seize_command(struct trace *trace, struct error *error)
{
    pid_t pid = trace->job->spawn->pid;

    if (!ptrace_seize(pid, (trace_seizes_children(trace) ? SEIZE_CHILDREN : 0) |
                               (trace->filtered ? SEIZE_FILTERED : 0) |
                               (trace->options->kill_on_exit ? SEIZE_DOOMED : 0))) {
        struct refusal refusal = refusal_gather(pid, errno);
        struct error reason;

        refusal_explain(&refusal, &reason);
        error_set(error, "cannot trace '%s': %s", trace->options->command[0], reason.text);
        spawn_abandon(trace->job->spawn);
        return STATUS_FAILED;
    }
    task_admit(trace, tracees_add(&trace->tracees, pid), pid, NULL);
    ptrace_interrupt(pid);
    spawn_release(trace->job->spawn);
    return 0;
}

/* The command is our child, so waitid still reports its stops and its end, as for a released
 * command. */
static void run_untraced(struct trace *trace)
{
    struct job *job = trace->job;

    job->released = true;
    trace->origin = trace->now = clock_now();
    if (spawn_release_to_exec(job->spawn))
        emit_start(trace, trace->options->sampling.all_cpus ? "all CPUs"
                                                            : basename(trace->options->command[0]));
}

static int start_in_place(struct trace *trace, const struct spawn_request *request,
                          struct error *error)
{
    if (spawn_adopts_orphans()) {
        error_set(error, "-D cannot work in a container's first process or in a subreaper, where "
                         "the tracer would become the command's child; leave it out");
        return STATUS_FAILED;
    }
    trace->job->parent = getppid();
    trace->job->spawn = spawn_start_in_place(request);
    if (!trace->job->spawn)
        return fail(error, "cannot start the tracer");
    if (trace->options->daemonizing == DAEMON_PGROUP)
        setpgid(0, 0);
    else if (trace->options->daemonizing == DAEMON_SESSION)
        setsid();
    return 0;
}

static int start_as_child(struct trace *trace, const struct spawn_request *request,
                          struct error *error)
{
    trace->job->proxy = proxy_split();
    if (!trace->job->proxy)
        return fail(error, "cannot start the tracer");
    trace->job->parent = getpid();
    trace->job->spawn = spawn_start(request);
    return trace->job->spawn ? 0 : fail(error, "cannot start the command");
}

static int start_command(struct trace *trace, struct spawn_request *request, struct error *error)
{
    uint64_t caught = PROXY_RELAYED_SIGNALS | SIGNAL_BIT(PROXY_GONE_SIGNAL);

    signals_hold(&request->signals);
    trace->job = memory_zeroed(1, sizeof *trace->job);
    *trace->job =
        (struct job){.relay_at = NEVER, .stragglers_at = NEVER, .output_resumes_at = NEVER};
    int status =
        (trace->options->daemonizing ? start_in_place : start_as_child)(trace, request, error);

    /* We are then still the process whose status the shell awaits. */
    if (status && !trace->job->proxy) {
        free(trace->job);
        trace->job = NULL;
    }
    if (status)
        return status;
    /* With -D we pass on no signal, so under nohup a hang-up is to be ignored. */
    if (!trace->job->proxy && signals_is_ignored(SIGHUP))
        caught &= ~SIGNAL_BIT(SIGHUP);
    signals_catch(caught);
    if (job_defers_output(trace))
        signals_catch_to_leave(caught & (SIGNALS_THAT_END | SIGNAL_BIT(PROXY_GONE_SIGNAL)));
    proxy_close_inherited(true);
    FOR_EACH_FEATURE (feature, trace, add_process) {
        if (feature->calls->add_process(feature->state, trace->job->spawn->pid, true, error))
            continue;
        spawn_abandon(trace->job->spawn);
        return STATUS_FAILED;
    }
    if (!trace->untraced)
        return seize_command(trace, error);
    run_untraced(trace);
    return 0;
}

int job_launch(struct trace *trace, struct error *error)
{
    const struct live_options *options = trace->options;
    SCOPED_BUFFER path = {0};
    int status = spawn_find(options->command[0], &path, error);
    struct spawn_request request = {
        .path = buffer_text(&path),
        .argv = options->command,
        .setup = &options->setup,
    };

    if (status)
        return status;
    if (!attach_find_targets(trace, error) || !gate_choose_engine(trace, &request.filter, error))
        return STATUS_FAILED;
    sandbox_note_launch(trace->filtered);
    status = start_command(trace, &request, error);
    filter_free(request.filter);
    return status;
}

void job_note_started(struct trace *trace)
{
    const struct spawn *spawn = trace->job->spawn;
    SCOPED_BUFFER announcement = {0};

    if (trace->refusal.text[0] && trace->options->pid_count)
        return;
    /* The command has run no instruction yet, so a refusal leaves nothing half done. */
    if (trace->options->pid_count && !attach_seize(trace, &announcement, &trace->refusal)) {
        kill(spawn->pid, SIGKILL);
        detach_request(trace, GOAL_LEAVE);
        return;
    }
    emit_start(trace, basename(trace->options->command[0]));
    AT_TIME (trace, trace->origin)
        emit_task(trace, tracees_find(&trace->tracees, spawn->pid), NULL, trace->job->parent);
    if (!trace->options->pid_count)
        return;
    attach_begin(trace, &announcement);
    attach_set_alarm(trace);
}

void job_note_release(struct trace *trace, pid_t tid)
{
    struct job *job = trace->job;

    /* With -D it is not our child, so we will hear no more of it. */
    if (tid == job->spawn->pid)
        *(job->proxy ? &job->released : &job->ended) = true;
}

bool job_defers_reaping(const struct trace *trace, pid_t tid)
{
    return !trace->job->proxy && tid == trace->job->spawn->pid && !trace->tracees.by_tid;
}

bool job_owes_status(const struct trace *trace)
{
    return trace->job && trace->job->proxy;
}

void job_note_end(struct trace *trace, pid_t tid, int status)
{
    struct job *job = trace->job;

    if (job->ended || tid != job->spawn->pid)
        return;
    job->ended = true;
    job->status = status;
    proxy_continue(job->proxy);
    if (!job->terminated)
        job->stragglers_at = trace->now + STRAGGLER_TIME;
}

static bool is_launched(const struct tracee *tracee)
{
    return tracee_is_visible(tracee) && !tracee->process->attached;
}

static bool has_launched(const struct trace *trace)
{
    if (trace->untraced)
        return trace->untraced->has_processes(trace->untraced->state);
    FOR_EACH_TRACEE (tracee, &trace->tracees)
        if (is_launched(tracee))
            return true;
    return false;
}

static bool has_stragglers(const struct trace *trace)
{
    return has_launched(trace) || (trace->visible_tracees && !trace->job->terminated);
}

static void terminate_descendant(void *job, pid_t pid, const char *name)
{
    (void)name;
    if (pid != ((const struct job *)job)->spawn->pid)
        kill(pid, SIGTERM);
}

void job_terminate(struct trace *trace)
{
    struct job *job = trace->job;

    job->terminated = !job->ended || has_launched(trace);
    if (!job->terminated && trace->options->pid_count)
        detach_request(trace, GOAL_LEAVE);
    job->stragglers_at = trace->now + TERMINATION_TIME;
    if (trace->untraced)
        trace->untraced->visit_processes(trace->untraced->state, terminate_descendant, job);
    if (job_runs_untraced(trace)) {
        kill(job->spawn->pid, SIGTERM);
        if (job->stopped)
            kill(job->spawn->pid, SIGCONT);
    }
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (!is_launched(tracee) || tracee->tid != tracee->process->pid)
            continue;
        kill(tracee->process->pid, SIGTERM);
        if (tracee->job_stopped)
            kill(tracee->process->pid, SIGCONT);
    }
}

enum { STRAGGLERS_NAMED = 3 };

struct stragglers {
    struct buffer *names;
    size_t count;
};

static void name_straggler(void *context, pid_t pid, const char *name)
{
    struct stragglers *found = context;

    if (++found->count <= STRAGGLERS_NAMED)
        buffer_add_format(found->names, "%s%d (%s)", found->count > 1 ? ", " : "", pid, name);
}

static void describe_stragglers(struct trace *trace, struct buffer *out)
{
    struct stragglers found = {out, 0};

    if (trace->untraced)
        trace->untraced->visit_processes(trace->untraced->state, name_straggler, &found);
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if ((trace->job->terminated ? is_launched(tracee) : tracee_is_visible(tracee)) &&
            tracee->tid == tracee->process->pid)
            name_straggler(&found, tracee->tid, tracee->name);
    }
    if (found.count > STRAGGLERS_NAMED)
        buffer_add_format(out, " and %zu more", found.count - STRAGGLERS_NAMED);
}

static void face_stragglers(struct trace *trace)
{
    const struct job *job = trace->job;
    SCOPED_BUFFER names = {0};

    describe_stragglers(trace, &names);
    if (job->terminated) {
        notice("SIGTERM has not ended %s; leaving it running", buffer_text(&names));
        detach_request(trace, GOAL_LEAVE);
    } else if (job->interrupted_at &&
               job->interrupted_at + STRAGGLER_TIME + TERMINATION_TIME >= trace->now) {
        detach_request(trace, GOAL_LEAVE);
    } else if (!job->proxy) {
        /* The shell has its prompt back, and Ctrl-C no longer reaches us. */
        if (!trace->options->quiet)
            notice("%s has exited; still tracing %s, until `kill %d`",
                   basename(trace->options->command[0]), buffer_text(&names), getpid());
    } else {
        notice("%s has exited; waiting for %s. Ctrl-C stops tracing and leaves it running",
               basename(trace->options->command[0]), buffer_text(&names));
    }
}

uint64_t job_deadline(const struct trace *trace)
{
    const struct job *job = trace->job;
    uint64_t deadline = MIN(MIN(job->relay_at, job->stragglers_at), job->output_resumes_at);

    /* No stop tells us that an untraced command has been continued. */
    return job->released && job->stopped ? MIN(deadline, trace->now + WATCH_TIME) : deadline;
}

void job_check(struct trace *trace)
{
    struct job *job = trace->job;

    job_check_signals(trace);
    if (job->terminated && job->ended && trace->options->pid_count && !has_launched(trace))
        detach_request(trace, GOAL_LEAVE);
    if (trace->now >= job->stragglers_at) {
        job->stragglers_at = NEVER;
        if (has_stragglers(trace))
            face_stragglers(trace);
        else if (job->terminated)
            detach_request(trace, GOAL_LEAVE);
    }
}

bool job_runs_untraced(const struct trace *trace)
{
    return trace->job->released && !trace->job->ended;
}

bool job_is_over(const struct trace *trace)
{
    return trace->job->ended && trace->stage != STAGE_TRACING;
}

void job_outcome(const struct trace *trace, struct live_outcome *outcome, struct error *room)
{
    const struct job *job = trace->job;

    outcome->status = job->terminated ? 0 : job->status;
    if (trace->stage != STAGE_STARTING)
        return;
    int status = spawn_explain(job->spawn, trace->options->command[0], room);

    if (status)
        outcome->status = W_EXITCODE(status, 0);
    else
        error_set(room, "'%s' was not started", trace->options->command[0]);
    outcome->error = room;
}

void job_conclude(struct trace *trace, int status, bool tracer_stays)
{
    if (tracer_stays) {
        proxy_close_inherited(false);
        /* Do not keep a file system busy. */
        (void)!chdir("/");
    }
    proxy_end(trace->job->proxy, status, tracer_stays);
}
