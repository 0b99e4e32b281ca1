#include "tracer/core/gate.h"

#include "arch/registers.h"
#include "event/event.h"
#include "model/opening.h"
#include "model/peers.h"
#include "os/ptrace/tracee_memory.h"
#include "os/seccomp/seccomp_probe.h"
#include "tracer/core/call.h"
#include "tracer/core/code.h"
#include "tracer/core/emit.h"
#include "tracer/core/nested_tracer.h"
#include "tracer/core/restart.h"
#include "tracer/core/strict.h"
#include "tracer/core/timeout.h"
#include "tracer/core/tracee_reader.h"

#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

enum { NEW_USERFAULTFD = 0xaa00 }; /* USERFAULTFD_IOC_NEW, which older headers lack */

/* The calls that gate_enter and call_finish look at. */
static const struct {
    enum call_id id;
    struct filter_condition condition;
} own_needs[] = {
    {CALL_clone, {FILTER_HAS_BITS, 0, CLONE_UNTRACED}},
    {CALL_clone3, {FILTER_ALWAYS, 0, 0}},
    {CALL_seccomp, {FILTER_ALWAYS, 0, 0}},
    {CALL_prctl, {FILTER_EQUALS, 0, PR_SET_SECCOMP}},
    {CALL_prctl, {FILTER_EQUALS, 0, PR_SET_NAME}},
    {CALL_ptrace, {FILTER_ALWAYS, 0, 0}},
    {CALL_io_uring_setup, {FILTER_ALWAYS, 0, 0}},
    {CALL_userfaultfd, {FILTER_ALWAYS, 0, 0}},
    {CALL_ioctl, {FILTER_EQUALS, 1, NEW_USERFAULTFD}},
#if HOST_FORGETS_CALL
    {CALL_rt_sigreturn, {FILTER_ALWAYS, 0, 0}},
#endif
#if HOST_RESULT_IN_ARGUMENT
    {CALL_setsockopt, {FILTER_EQUALS, 2, SO_RCVTIMEO}},
    {CALL_setsockopt, {FILTER_EQUALS, 2, SO_SNDTIMEO}},
#endif
};

static bool needs_all_calls(const struct live_options *options)
{
    return options->wants & WANT_ALL_CALLS || selection_is_all(options->calls);
}

bool gate_wants_operations(const struct live_options *options)
{
    return options->wants & WANT_TRAFFIC ||
           (options->wants & WANT_ARGUMENTS &&
            (selection_may_match_row(options->calls, call_by_id(CALL_io_submit)) ||
             selection_may_match_row(options->calls, call_by_id(CALL_io_uring_enter))));
}

bool gate_must_stop_at(const struct trace *trace, const struct call_row *row)
{
    const struct live_options *options = trace->options;

    if (options->halting_calls && selection_may_match_row(options->halting_calls, row))
        return true;
    FOR_EACH_FEATURE (feature, trace, must_stop_at)
        if (feature->calls->must_stop_at(feature->state, row))
            return true;
    if (options->file_states && row && row->classes & CLASS_DESC &&
        selection_may_match_row(options->calls, row))
        return true;
    /* The word of a lock is read at the same moment as the stack of its waiter. */
    if (options->wants & WANT_LOCKS && code_may_need_stack(options, row))
        return true;
    if ((options->wants & WANT_PEERS && peers_need_stop(row)) ||
        (options->wants & WANT_CREATIONS && row &&
         (row->id == CALL_creat || row->id == CALL_openat2 || opening_changes_paths(row))))
        return true;
    if (options->releases_at_exec && row && (row->id == CALL_execve || row->id == CALL_execveat))
        return true;
    /* The consumer drops what comes after its limit, but a kill must come at that very call. */
    return options->releases_early &&
           (options->kill_on_exit || options->engine == ENGINE_SECCOMP) &&
           selection_may_match_row(options->calls, row);
}

bool gate_wants_calls(const struct live_options *options)
{
    return options->wants & (WANT_CALLS | WANT_ALL_CALLS) || options->halting_calls ||
           options->injection_count;
}

bool gate_must_stay_clean(const struct live_options *options)
{
    return live_wants_functions(options) || options->halting_calls || options->halting_signals ||
           options->releases_at_exec || (options->releases_early && !options->kill_on_exit);
}

bool live_can_filter(const struct live_options *options)
{
    return options->engine == ENGINE_AUTO && options->command && options->follow &&
           !options->pid_count && !options->daemonizing && !gate_must_stay_clean(options) &&
           !selection_is_empty(options->calls);
}

bool gate_may_spare_calls(const struct live_options *options)
{
    return (options->wants & (WANT_SAMPLES | WANT_COUNTERS | WANT_PROCESSES) ||
            options->sampling.kernel_functions.count) &&
           selection_is_empty(options->calls) && !(options->wants & WANT_ALL_CALLS) &&
           !gate_must_stay_clean(options) &&
           (options->engine == ENGINE_AUTO || options->engine == ENGINE_PTRACE);
}

/* Returns how many conditions there are under which we need to see the call ourselves. */
static size_t find_own_needs(const struct trace *trace, const struct call_row *row,
                             struct filter_condition *conditions)
{
    size_t count = code_may_be_mapped_by(trace->options, row);

    conditions[0] = (struct filter_condition){FILTER_HAS_BITS, 2, PROT_EXEC};
    count += row && timeout_condition(row, conditions + count);
    for (size_t i = 0; row && i < ARRAY_LENGTH(own_needs); i++)
        if (own_needs[i].id == row->id)
            conditions[count++] = own_needs[i].condition;
    return count;
}

static bool add_rules(struct filter *filter, const struct trace *trace, int32_t number,
                      bool stop_by_default)
{
    struct filter_condition conditions[ARRAY_LENGTH(own_needs) + 1];
    const struct call_row *row = call_by_number(ABI_NATIVE, number);
    size_t count = find_own_needs(trace, row, conditions);
    bool selected = selection_may_match(trace->options->calls, ABI_NATIVE, number) ||
                    gate_must_stop_at(trace, row);

    if (stop_by_default)
        return selected || count || filter_let_through(filter, number);
    if (selected)
        return filter_stop_at(filter, number, (struct filter_condition){.test = FILTER_ALWAYS});
    for (size_t i = 0; i < count; i++)
        if (!filter_stop_at(filter, number, conditions[i]))
            return false;
    return true;
}

static struct filter *build_filter(const struct trace *trace)
{
    const struct selection *calls = trace->options->calls;
    bool all = needs_all_calls(trace->options);
    bool stop_by_default =
        all || selection_may_match_unknown(calls) || gate_must_stop_at(trace, NULL);
    struct filter *filter = filter_create(stop_by_default);
    bool good = filter != NULL;

    for (int32_t number = 0; good && !all && number < call_number_limit(ABI_NATIVE); number++)
        good = add_rules(filter, trace, number, stop_by_default);
    if (good && filter_compile(filter))
        return filter;
    filter_free(filter);
    return NULL;
}

bool gate_choose_engine(struct trace *trace, struct filter **filter, struct error *error)
{
    *filter = NULL;
    if (trace->options->engine != ENGINE_SECCOMP)
        return true;
    if (!trace->outer_filter || seccomp_probe_survives_seccomp())
        *filter = build_filter(trace);
    trace->filtered = *filter != NULL;
    return trace->filtered ||
           error_set(error, "cannot build a seccomp filter here; use --engine=ptrace");
}

bool gate_sees_descriptors(const struct trace *trace)
{
    return !trace->needs.hides_descriptors && (!trace->filtered || needs_all_calls(trace->options));
}

/* Whether we have to act, or to read counters in /proc, at the exit of the pending call. */
static bool acts_at_exit(const struct tracee *tracee)
{
    const struct pending_call *call = &tracee->call;

    return call->needs_exit || call->injection || call->changed.active || call->deadline ||
           call->awaits_file_lock || tracee->usage.disk.head.size;
}

static bool must_stop_at_calls(const struct trace *trace, const struct tracee *tracee)
{
    if (trace_is_in(trace, DETACH_HOLDING) || tracee->call.state == IN_INTERRUPTED_CALL ||
        tracee->remainder || tracee->stray_signal || tracee->awaits_last_stop)
        return true;
    if (trace->detach.phase >= DETACH_HOLDING)
        return false;
    return (tracee->call.state == IN_CALL && acts_at_exit(tracee)) || tracee->keeps_eintr ||
           tracee->strict || tracee->process->timed_sockets || trace->stage == STAGE_STARTING ||
           trace->detach.goal == GOAL_RELEASE;
}

static bool would_stop_at_calls(const struct trace *trace, const struct tracee *tracee)
{
    if (trace->detach.phase >= DETACH_HOLDING)
        return false;
    return tracee->call.state == IN_CALL ||
           (!trace->spares_calls && trace_reports_on(trace, tracee) &&
            (!trace->filtered || tracee->process->own_filter));
}

void gate_resume(struct trace *trace, struct tracee *tracee, int signal)
{
    bool must_stop = must_stop_at_calls(trace, tracee);
    bool would_stop = must_stop || would_stop_at_calls(trace, tracee);
    bool stops = would_stop;

    FOR_EACH_FEATURE (feature, trace, before_resume)
        stops =
            feature->calls->before_resume(feature->state, tracee, stops, must_stop) || must_stop;
    if (tracee->delayed_until)
        return;
    if (would_stop && !stops && tracee->call.state == IN_CALL)
        tracee->call.state = IN_RECORDED_CALL;
    tracee->stops_at_calls = stops;
    tracee->is_stopped = false;
    ptrace_resume(tracee->tid, stops, signal);
}

static bool read_clone_flags(const struct tracee *tracee, uint64_t *flags)
{
    *flags = tracee->call.event.args[0];
    return call_is(&tracee->call, CALL_clone) || reader_copy(tracee, *flags, flags, sizeof *flags);
}

static bool keep_child_traced(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    uint64_t flags;

    if (!read_clone_flags(tracee, &flags) || !(flags & CLONE_UNTRACED))
        return false;
    emit_gap(trace, GAP_UNTRACED_CHILD);
    nested_tracer_note_clone(trace, tracee, flags);
    if (!trace->filtered && !trace->needs.seizes_children)
        return false;
    flags &= ~(uint64_t)CLONE_UNTRACED;
    if (call_is(call, CALL_clone))
        call_change_argument(tracee, 0, flags);
    else
        tracee_memory_write(tracee->tid, call->event.args[0], &flags, sizeof flags);
    call->untraced_clone = true;
    return true;
}

static void restore_clone_flags(const struct tracee *tracee)
{
    uint64_t flags;

    if (call_is(&tracee->call, CALL_clone3) && read_clone_flags(tracee, &flags)) {
        flags |= CLONE_UNTRACED;
        tracee_memory_write(tracee->tid, tracee->call.event.args[0], &flags, sizeof flags);
    }
}

bool gate_pass_to_child(struct tracee *parent, struct tracee *child)
{
    if (parent->call.state != IN_CALL || !parent->call.untraced_clone)
        return false;
    child->inherited_change = parent->call.changed;
    child->inherited_abi = parent->call.event.abi;
    return true;
}

/* A thread that was resumed with PTRACE_CONT stops only where our seccomp filter says, so stop it
 * to resume it with PTRACE_SYSCALL. */
static void interrupt_other_threads(struct trace *trace, const struct tracee *tracee)
{
    FOR_EACH_TRACEE (other, &trace->tracees) {
        if (other != tracee && other->process == tracee->process && other->call.state != IN_CALL)
            tracee_interrupt(other);
    }
}

static void note_own_filter(struct trace *trace, const struct tracee *tracee, bool all_threads)
{
    tracee->process->own_filter = true;
    if (all_threads)
        interrupt_other_threads(trace, tracee);
}

/* Once a socket has a timeout, an ignored signal can fail any read or write with EINTR. A restart
 * needs the first argument, which on this host only the entry shows. */
static void note_socket_option(struct trace *trace, const struct tracee *tracee)
{
    const uint64_t *args = tracee->call.event.args;

    if (tracee->process->timed_sockets || (int)args[1] != SOL_SOCKET ||
        ((int)args[2] != SO_RCVTIMEO && (int)args[2] != SO_SNDTIMEO))
        return;
    tracee->process->timed_sockets = true;
    interrupt_other_threads(trace, tracee);
}

static void enter_seccomp(struct trace *trace, struct tracee *tracee)
{
    const uint64_t *args = tracee->call.event.args;
    bool by_prctl = call_is(&tracee->call, CALL_prctl);
    uint32_t mode = (uint32_t)args[by_prctl ? 1 : 0];
    uint32_t flags = by_prctl ? 0 : (uint32_t)args[1];

    /* Libraries probe for features with calls that are sure to fail. */
    if (mode == (by_prctl ? SECCOMP_MODE_FILTER : SECCOMP_SET_MODE_FILTER) && args[2])
        note_own_filter(trace, tracee, flags & SECCOMP_FILTER_FLAG_TSYNC);
    else if (by_prctl ? mode == SECCOMP_MODE_STRICT
                      : mode == SECCOMP_SET_MODE_STRICT && !flags && !args[2])
        strict_enter(trace, tracee);
}

static bool is_prctl(const struct pending_call *call, int option)
{
    return call_is(call, CALL_prctl) && (int)call->event.args[0] == option;
}

static bool enter_filtered(struct trace *trace, struct tracee *tracee)
{
    const struct pending_call *call = &tracee->call;

    if (tracee->strict)
        strict_enforce(tracee);
    else if (call_is(call, CALL_clone) || call_is(call, CALL_clone3))
        return keep_child_traced(trace, tracee);
    else if (trace->filtered && trace->stage != STAGE_STARTING &&
             (call_is(call, CALL_seccomp) || is_prctl(call, PR_SET_SECCOMP)))
        enter_seccomp(trace, tracee);
    else if (call_is(call, CALL_userfaultfd) ||
             (call_is(call, CALL_ioctl) && (uint32_t)call->event.args[1] == NEW_USERFAULTFD))
        tracee->process->pages_itself = true;
    else if (HOST_RESULT_IN_ARGUMENT && trace->filtered && call_is(call, CALL_setsockopt))
        note_socket_option(trace, tracee);
    return is_prctl(call, PR_SET_NAME) || call_is(call, CALL_ptrace) ||
           call_is(call, CALL_io_uring_setup) ||
           (HOST_FORGETS_CALL && call_is(call, CALL_rt_sigreturn));
}

bool gate_enter(struct trace *trace, struct tracee *tracee)
{
    bool needs_exit = enter_filtered(trace, tracee) || code_needs_exit(trace, tracee);

    FOR_EACH_FEATURE (feature, trace, at_entry)
        needs_exit |= feature->calls->at_entry(feature->state, tracee);
    return tracee->call.needs_exit = needs_exit;
}

void gate_leave(struct trace *trace, struct tracee *tracee)
{
    FEATURES_CALL(trace, at_exit, tracee);
    code_leave_call(trace, tracee);
    if (tracee->call.untraced_clone)
        restore_clone_flags(tracee);
    else if (is_prctl(&tracee->call, PR_SET_NAME))
        emit_name_if_changed(trace, tracee);
}
