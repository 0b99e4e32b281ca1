#include "tracer/core/attach.h"

#include "os/proc/files.h"
#include "os/process/signals.h"
#include "os/ptrace/refusal.h"
#include "tracer/core/call_at_attach.h"
#include "tracer/core/cpu_time.h"
#include "tracer/core/emit.h"
#include "tracer/core/job.h"
#include "tracer/core/restart.h"
#include "tracer/core/task_lifecycle.h"

#include <errno.h>
#include <unistd.h>

#define ALARM_DELAY (100 * MILLISECOND)
#define RESCAN_DELAY (100 * MILLISECOND)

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

static bool is_proxy(const struct trace *trace, pid_t pid)
{
    return (trace->proxy || job_owes_status(trace)) && pid == getppid();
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
 * so this ends when a pass over /proc finds no thread left to seize. `relative` is a thread that
 * we have already, or null. */
static bool seize_process(struct trace *trace, pid_t named, pid_t pid, struct tracee *relative,
                          struct error *error)
{
    unsigned flags = trace_seizes_children(trace) ? SEIZE_CHILDREN : 0;
    struct tracee *first = relative;
    bool reached = false;
    bool refused = false;
    unsigned passes = 0;

    for (bool found = true; found && !refused; passes++) {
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
                tracee->may_be_cloning = true;
                tracee->process->may_be_cloning++;
                first = first ? first : tracee;
                found = reached = true;
                continue;
            }
            int cause = errno;

            if (known || is_ours(tid))
                reached = true;
            else if (!has_ended(tid))
                refused = !explain(named, tid, cause, error);
            else if (tid != pid && passes < PROCFS_MOST_PASSES)
                found = true;
        }
        free(threads.ids);
    }
    if (first && !relative)
        first->process->pages_itself = files_has_userfaultfd(first->tid);
    return !refused && (reached || explain(named, named, ESRCH, error));
}

static bool take_process(struct trace *trace, pid_t named, pid_t pid, struct error *error)
{
    struct error reason;

    /* A process may be named twice. */
    if (!trace->untraced &&
        !seize_process(trace, named, pid, tracees_find(&trace->tracees, pid), error))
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

            if (is_proxy(trace, pid))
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

static void describe_family(const struct trace *trace, const struct pid_vector *family,
                            const char *names, struct buffer *out)
{
    size_t processes = family->count;
    size_t threads = trace->visible_tracees - (trace->job != NULL);

    if (!processes)
        return;
    buffer_add_format(out, "attached to %d", *family->items);
    if (processes > 1)
        buffer_add_format(out, " and %zu more", processes - 1);
    buffer_add_format(out, " (%s", names);
    if (threads > processes)
        buffer_add_format(out, ", %zu threads", threads);
    buffer_add_format(out, ")%s%c", trace->job ? "" : "; Ctrl-C detaches", '\0');
}

/* A process between us and the target, such as sudo or timeout, is no worker of the target's. */
static bool is_our_ancestor(pid_t pid)
{
    struct procfs_stat stat = {.parent = getppid()};

    while (stat.parent > 1 && stat.parent != pid)
        if (!procfs_process_stat(stat.parent, &stat))
            return false;
    return stat.parent == pid;
}

static void describe_children_left_out(const struct pid_vector *family, struct buffer *out)
{
    SCOPED struct pid_vector all = {0};
    struct procfs_stat stat;
    size_t count = 0;

    vector_add_all(&all, family->items, family->count);
    procfs_add_descendants(&all);
    for (size_t i = family->count; i < all.count; i++)
        count += procfs_process_stat(all.items[i], &stat) &&
                 procfs_family_has(family, stat.parent) && !has_ended(all.items[i]) &&
                 !is_ours(all.items[i]) && !is_our_ancestor(all.items[i]);
    if (count)
        buffer_add_format(out, "%zu running %s left out; --descendants takes %s in%c", count,
                          count == 1 ? "child is" : "children are", count == 1 ? "it" : "them",
                          '\0');
}

static bool is_seized_since(const struct tracee *tracee, uint64_t serial)
{
    return tracee->may_be_cloning && tracee->serial > serial;
}

/* Reports and interrupts the threads that were seized after the task with that serial came. */
static void begin_threads(struct trace *trace, uint64_t serial)
{
    uint64_t process = 0;
    struct procfs_stat stat = {0};

    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (!is_seized_since(tracee, serial))
            continue;
        /* A process's threads were added one after the other. */
        if (process != tracee->process->serial) {
            bool is_new = tracee->process->serial == tracee->serial;

            process = tracee->process->serial;
            if (procfs_process_stat(tracee->process->pid, &stat) && is_new)
                cpu_time_start(tracee->process);
        }
        emit_task(trace, tracee, NULL, stat.parent);
        if (!trace->spares_calls)
            call_at_attach_date_wait(tracee, trace->forbids_restart);
    }
    /* Last of all, since an interrupted thread stays in its ptrace-stop until the loop serves
     * it. */
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (trace->spares_calls || !is_seized_since(tracee, serial))
            continue;
        tracee->awaits_first_stop = true;
        if (HOST_RESULT_IN_ARGUMENT)
            sleeper_note_call(tracee->tid, &tracee->sleeper, &tracee->call.event);
        tracee_interrupt(tracee);
    }
    trace->next_rescan = clock_now() + RESCAN_DELAY;
    trace_check_by(trace, trace->next_rescan);
}

void attach_begin(struct trace *trace, const struct buffer *announcement)
{
    begin_threads(trace, 0);
    for (size_t at = 0; at < announcement->size; at += strlen(announcement->data + at) + 1)
        notice("%s", announcement->data + at);
}

/* A child that refuses has been told of already. */
static void seize_missed_children(struct trace *trace, const struct tracee *parent)
{
    const struct live_options *options = trace->options;
    SCOPED struct pid_vector family = {0};
    struct error error;

    if (!options->descendants || !options->follow || options->releases_at_exec)
        return;
    SCOPED struct pid_vector children = procfs_children(parent->tid);

    FOR_EACH (child, &children)
        if (!tracees_find(&trace->tracees, *child) && *child != getpid() &&
            !is_proxy(trace, *child) && !is_ours(*child) &&
            take_process(trace, *child, *child, &error))
            vector_add(&family, *child);
    if (family.count)
        seize_descendants(trace, &family);
}

/* Takes what that thread may have cloned; other threads only if a `relative` of theirs is given. */
static void rescan(struct trace *trace, const struct tracee *parent, struct tracee *relative)
{
    pid_t pid = parent->process->pid;
    uint64_t serial = trace->serials;
    struct error error;

    if (trace_is_leaving(trace) || !trace_is_in(trace, DETACH_NOT_BEGUN))
        return;
    /* A refusal leaves us the threads that we have. */
    if (relative)
        seize_process(trace, pid, pid, relative, &error);
    seize_missed_children(trace, parent);
    if (trace->serials != serial)
        begin_threads(trace, serial);
}

/* A thread that has ended shares no descriptors with a new one. */
static struct tracee *find_survivor(struct tracee *ended)
{
    FOR_EACH_IN_SPACE (other, ended->space)
        if (other != ended && other->process == ended->process)
            return other;
    return ended;
}

void attach_note_stop(struct trace *trace, struct tracee *tracee, bool is_end)
{
    bool is_last = --tracee->process->may_be_cloning == 0;

    tracee->may_be_cloning = false;
    rescan(trace, tracee, !is_last ? NULL : is_end ? find_survivor(tracee) : tracee);
}

void attach_check(struct trace *trace)
{
    uint64_t process = 0;

    if (!trace->next_rescan)
        return;
    if (trace->now < trace->next_rescan) {
        trace_check_by(trace, trace->next_rescan);
        return;
    }
    trace->next_rescan = 0;
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (!tracee->may_be_cloning)
            continue;
        rescan(trace, tracee, tracee->process->serial != process ? tracee : NULL);
        process = tracee->process->serial;
    }
}

static bool seize_all(struct trace *trace, struct buffer *names, struct buffer *announcement,
                      struct error *error)
{
    const struct live_options *options = trace->options;
    SCOPED struct pid_vector family = {0};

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
        add_program_name(names, status.pid);
    }
    if (options->sampling.all_cpus) {
        buffer_add_text(names, "all CPUs");
        if (!options->quiet && !options->duration_ns)
            buffer_add_format(announcement, "measuring all CPUs; Ctrl-C ends%c", '\0');
        return true;
    }
    if (options->descendants)
        seize_descendants(trace, &family);
    FOR_EACH_FEATURE (feature, trace, after_attach)
        if (!feature->calls->after_attach(feature->state, error))
            return false;
    if (!options->quiet)
        describe_family(trace, &family, buffer_text(names), announcement);
    if (!options->quiet && !options->descendants && options->follow)
        describe_children_left_out(&family, announcement);
    return true;
}

void attach_set_alarm(const struct trace *trace)
{
    if (!trace->options->duration_ns)
        return;
    signals_catch_to_leave(SIGNAL_BIT(SIGALRM));
    signals_alarm_in(trace->options->duration_ns + ALARM_DELAY);
}

bool attach_find_targets(const struct trace *trace, struct error *error)
{
    const pid_t *pids = trace->options->pids;
    struct procfs_status status;

    for (size_t i = 0; i < trace->options->pid_count; i++)
        if (!procfs_status(pids[i], &status))
            return explain(pids[i], pids[i], ESRCH, error);
    return true;
}

bool attach_seize(struct trace *trace, struct buffer *announcement, struct error *error)
{
    SCOPED_BUFFER names = {0};

    return seize_all(trace, &names, announcement, error);
}

bool attach_all(struct trace *trace, struct error *error)
{
    SCOPED_BUFFER names = {0};
    SCOPED_BUFFER announcement = {0};

    if (!seize_all(trace, &names, &announcement, error))
        return false;
    trace->origin = trace->now = clock_now();
    emit_start(trace, buffer_text(&names));
    attach_begin(trace, &announcement);
    return true;
}
