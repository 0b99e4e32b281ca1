#include "tracer/core/attach.h"

#include "os/proc/files.h"
#include "os/ptrace/refusal.h"
#include "tracer/core/call_at_attach.h"
#include "tracer/core/cpu_time.h"
#include "tracer/core/emit.h"
#include "tracer/core/restart.h"
#include "tracer/core/task_lifecycle.h"

#include <errno.h>
#include <unistd.h>

static bool is_io_worker(pid_t tid)
{
    struct procfs_stat stat;

    return procfs_thread_stat(tid, &stat) && stat.is_io_worker;
}

static bool is_ours(pid_t tid)
{
    struct procfs_status status;

    return procfs_status(tid, &status) && status.tracer == getpid();
}

static bool has_ended(pid_t tid)
{
    struct procfs_status status;

    return !procfs_status(tid, &status) || status.state == 'Z' || status.state == 'X';
}

static bool explain(pid_t named, pid_t tid, int cause, struct error *error)
{
    struct refusal refusal = refusal_gather(tid, cause);
    struct error reason;

    refusal_explain(&refusal, &reason);
    return error_set(error, "cannot attach to %d: %s", named, reason.text);
}

/* Threads may be created meanwhile. PTRACE_O_TRACECLONE attaches the children of a seized thread,
 * so this ends when a pass over /proc finds no thread left to seize. */
static bool seize_process(struct trace *trace, pid_t named, pid_t pid, struct error *error)
{
    unsigned flags = trace_seizes_children(trace) ? SEIZE_CHILDREN : 0;
    struct tracee *first = NULL;
    bool reached = false;
    bool refused = false;

    for (bool found = true; found && !refused;) {
        struct id_list threads = procfs_threads(pid);

        found = false;
        for (size_t i = 0; i < threads.count && !refused; i++) {
            pid_t tid = threads.ids[i];
            bool known = tracees_find(&trace->tracees, tid);

            if (!known && is_io_worker(tid))
                continue;
            if (!known && ptrace_seize(tid, flags)) {
                struct tracee *tracee = tracees_add(&trace->tracees, tid);

                task_admit(trace, tracee, pid, first);
                first = first ? first : tracee;
                found = reached = true;
                continue;
            }
            int cause = errno;

            if (known || is_ours(tid))
                reached = true;
            else if (!has_ended(tid))
                refused = !explain(named, tid, cause, error);
        }
        free(threads.ids);
    }
    if (first)
        first->process->pages_itself = files_has_userfaultfd(first->tid);
    return !refused && (reached || explain(named, named, ESRCH, error));
}

static bool take_process(struct trace *trace, pid_t named, pid_t pid, struct error *error)
{
    struct error reason;

    if (!trace->untraced && !seize_process(trace, named, pid, error))
        return false;
    FOR_EACH_FEATURE (feature, trace, add_process)
        if (!feature->calls->add_process(feature->state, pid, false, &reason))
            return error_set(error, "cannot attach to %d: %s", named, reason.text);
    return true;
}

/* Until a process is seized, it may make children that we do not get. */
static void seize_descendants(struct trace *trace, struct pid_vector *family)
{
    size_t seized;

    do {
        seized = family->count;
        procfs_add_descendants(family);
        for (size_t i = seized; i < family->count; i++) {
            pid_t pid = family->items[i];
            struct error error;

            if (trace->proxy && pid == getppid())
                continue;
            if (!is_ours(pid) && !take_process(trace, pid, pid, &error) && !has_ended(pid))
                notice("%s", error.text);
        }
    } while (family->count != seized);
}

/* The kernel truncates comm, so a long name is taken from /proc/PID/exe. */
static void add_program_name(struct buffer *names, pid_t pid)
{
    SCOPED_BUFFER program = {0};
    SCOPED_BUFFER known = {0};
    SCOPED_BUFFER item = {0};
    char short_name[EVENT_NAME_SIZE];
    const char *name = short_name;

    procfs_name(pid, short_name);
    if (procfs_read_link(pid, "exe", &program) && strlen(short_name) == EVENT_NAME_SIZE - 1 &&
        strncmp(basename(program.data), short_name, EVENT_NAME_SIZE - 1) == 0)
        name = basename(program.data);
    buffer_add_format(&known, ",%s,", buffer_text(names));
    buffer_add_format(&item, ",%s,", name);
    if (!strstr(buffer_text(&known), buffer_text(&item)))
        buffer_add_format(names, "%s%s", names->size ? "," : "", name);
}

static void announce(const struct trace *trace, const struct pid_vector *family, const char *names)
{
    size_t processes = family->count;
    SCOPED_BUFFER text = {0};

    if (!processes)
        return;
    buffer_add_format(&text, "%d", *family->items);
    if (processes > 1)
        buffer_add_format(&text, " and %zu more", processes - 1);
    buffer_add_format(&text, " (%s", names);
    if (trace->visible_tracees > processes)
        buffer_add_format(&text, ", %zu threads", trace->visible_tracees);
    notice("attached to %s); Ctrl-C detaches", buffer_text(&text));
}

static void start_tracing(struct trace *trace, const char *execname)
{
    struct procfs_stat stat = {0};

    trace->origin = trace->now = clock_now();
    emit_start(trace, execname);
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        struct traced_process *process = tracee->process;

        /* A process's threads were added one after the other. */
        if (process->serial == tracee->serial && procfs_process_stat(process->pid, &stat))
            cpu_time_start(process);
        emit_task(trace, tracee, NULL, stat.parent);
        if (!trace->spares_calls)
            call_at_attach_date_wait(tracee, trace->forbids_restart);
    }
    if (trace->spares_calls)
        return;
    /* Last of all, since an interrupted thread stays in its ptrace-stop until the loop serves
     * it. */
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        tracee->awaits_first_stop = true;
        if (HOST_RESULT_IN_ARGUMENT)
            sleeper_note_call(tracee->tid, &tracee->sleeper, &tracee->call.event);
        tracee_interrupt(tracee);
    }
}

bool attach_all(struct trace *trace, struct error *error)
{
    const struct live_options *options = trace->options;
    SCOPED struct pid_vector family = {0};
    SCOPED_BUFFER names = {0};

    FOR_EACH_FEATURE (feature, trace, before_attach)
        if (!feature->calls->before_attach(feature->state, error))
            return false;
    for (size_t i = 0; i < options->pid_count; i++) {
        struct procfs_status status;
        pid_t named = options->pids[i];

        if (!procfs_status(named, &status))
            return explain(named, named, ESRCH, error);
        if (!take_process(trace, named, status.pid, error))
            return false;
        if (!procfs_family_has(&family, status.pid))
            vector_add(&family, status.pid);
        add_program_name(&names, status.pid);
    }
    if (options->sampling.all_cpus) {
        start_tracing(trace, "all CPUs");
        if (!options->quiet && !options->duration_ns)
            notice("measuring all CPUs; Ctrl-C ends");
        return true;
    }
    if (options->descendants)
        seize_descendants(trace, &family);
    FOR_EACH_FEATURE (feature, trace, after_attach)
        if (!feature->calls->after_attach(feature->state, error))
            return false;
    start_tracing(trace, buffer_text(&names));
    if (!options->quiet)
        announce(trace, &family, buffer_text(&names));
    return true;
}
