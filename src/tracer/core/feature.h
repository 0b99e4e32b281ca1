/* How a feature joins the tracer. The core names no feature: it calls these, each of which may be
 * null, for each feature in the order in which they were added. */
#ifndef TRACER_CORE_FEATURE_H
#define TRACER_CORE_FEATURE_H

#include "base/diagnostic.h"
#include "tracer/core/tracee.h"

enum verdict {
    VERDICT_PASS,     /* the next feature sees the stop, and then the core serves it */
    VERDICT_RETURNED, /* the pending call has its result: serve its exit, and then as above */
    VERDICT_RESUME,   /* nothing is left to serve: resume the tracee, with no signal */
};

struct feature {
    /* Before any running process is seized, and after all are. Either may refuse the run. */
    bool (*before_attach)(void *state, struct error *error);
    bool (*after_attach)(void *state, struct error *error);
    /* Before the trace starts: a command that has yet to exec, or a running process. For the
     * latter, the error is only the reason. */
    bool (*add_process)(void *state, pid_t pid, bool is_command, struct error *error);
    /* Just after EVENT_START, in the tracing thread. */
    void (*at_start)(void *state);
    /* Whether some use of the call must stop, whatever the engine. The row is null for unknown
     * calls. */
    bool (*must_stop_at)(const void *state, const struct call_row *row);

    /* At each ptrace-stop. The feature may change `stop`, and so what the core serves. */
    enum verdict (*at_stop)(void *state, struct tracee *tracee, struct stop *stop);
    /* At a syscall-enter-stop, before the call is the pending one. The feature may correct the
     * call's address. */
    enum verdict (*before_entry)(void *state, struct tracee *tracee, struct event_call *seen);
    /* First of all at the entry of the pending call. Returns whether the kernel will not make it.
     */
    bool (*intercept)(void *state, struct tracee *tracee);
    /* At the entry of the pending call. Returns whether its exit must stop too. */
    bool (*at_entry)(void *state, struct tracee *tracee);
    /* At its exit, with its result set, before it is reported. */
    void (*at_exit)(void *state, struct tracee *tracee);
    /* The pending call, of %poll, was over at that time. The tracee need not be stopped. */
    void (*after_wait)(void *state, struct tracee *tracee, uint64_t end);
    /* The tracee's table of descriptors now holds all that is wanted of this one; or, if
     * the facts are null, nothing. */
    void (*file_known)(void *state, struct tracee *tracee, int fd, const struct file_facts *facts);
    /* Just before the tracee is resumed. Returns whether to use PTRACE_SYSCALL, given whether the
     * core would. `must_stop` says that the core itself needs those stops. A feature that spares
     * the pending call its exit stop must deliver the result, by call_finish_recorded or
     * VERDICT_RETURNED: the call becomes IN_RECORDED_CALL. If the feature sets `delayed_until`, the
     * tracee stays stopped until the feature calls gate_resume. */
    bool (*before_resume)(void *state, struct tracee *tracee, bool would_stop, bool must_stop);

    /* A task is admitted, and has its address space. The parent is stopped at the birth, or is only
     * a relative, or is null. */
    void (*at_birth)(void *state, struct tracee *parent, struct tracee *child);
    /* The task has ended, has exec'd or is being released, and is about to leave its address space.
     * Its pending call has not been reported yet. Tasks that stay until the tracing thread exits
     * are never forgotten; a last catch_up comes before their calls are reported. */
    void (*forget_task)(void *state, struct tracee *tracee);
    /* The last task has left the address space. */
    void (*forget_space)(void *state, struct address_space *space);
    /* For a stopped task that is not followed, or is to be released while others stay: takes out
     * what the feature has put in, and returns whether the task may be detached at this stop. If
     * not, it is asked again at the next. It may make remote calls, which queue the signal
     * again. */
    bool (*let_go)(void *state, struct tracee *tracee, int signal);

    /* Just after a tracee's EVENT_TASK, and just before its EVENT_EXEC and its EVENT_EXIT. */
    void (*report_task)(void *state, const struct tracee *tracee);
    void (*report_exec)(void *state, const struct tracee *tracee);
    void (*report_exit)(void *state, const struct tracee *tracee, bool superseded);
    /* At the end of an interval or of the trace: makes the events for all that it has measured. */
    void (*report_totals)(void *state);

    /* Before each batch of stops: makes the events that came before them, and does what is due. */
    void (*catch_up)(void *state, uint64_t now, uint64_t until);
    /* After each batch. No event from this or from catch_up is later than `until`. */
    void (*after_batch)(void *state, uint64_t until);
    /* For each tracee, at a time that was given to trace_check_by, and when we begin to leave. */
    void (*check_task)(void *state, struct tracee *tracee);
    uint64_t (*deadline)(const void *state);

    /* Detaching has begun. From now on the feature installs nothing, and starts to remove what it
     * has installed. */
    void (*withdraw)(void *state);
    /* Whether the removal is done. If `overdue`, only what would harm a tracee if left still
     * counts. */
    bool (*is_withdrawn)(void *state, bool overdue);
    /* The trace is over, though a silent tracer may go on serving stops. */
    void (*at_end)(void *state);
};

/* For a feature that measures processes without ptrace. It then tells of the tasks itself. */
struct untraced_run {
    void *state;
    /* Before the command is reaped. */
    void (*note_command_end)(void *state, pid_t pid, int status);
    /* Whether some process that was launched or named, or a descendant, is still to be measured. */
    bool (*has_processes)(const void *state);
    void (*visit_processes)(void *state, void (*visit)(void *context, pid_t pid, const char *name),
                            void *context);
    /* Sends the EVENT_EXIT of each task that lives on. */
    void (*release)(void *state);
};

#endif
