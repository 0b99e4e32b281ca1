#include "tracer/core/restart.h"

#include "arch/registers.h"
#include "event/event.h"
#include "tracer/core/call.h"
#include "tracer/core/call_at_attach.h"
#include "tracer/core/emit.h"
#include "tracer/core/remainder.h"
#include "tracer/core/sync_step.h"
#include "tracer/core/timeout.h"
#include "tracer/core/tracee_reader.h"

void tracee_interrupt(struct tracee *tracee)
{
    bool is_unwatched = tracee->call.state == IN_UNWATCHED_CALL ||
                        (tracee->call.state == OUTSIDE_CALL && !tracee->stops_at_calls);

    if (is_unwatched && !tracee->is_stopped && !tracee->is_interrupted &&
        !tracee->awaits_first_stop)
        call_at_attach_date_wait(tracee, false);
    tracee->is_interrupted = tracee->maybe_cut_short = true;
    ptrace_interrupt(tracee->tid);
}

bool restart_is_pending(const struct tracee *tracee)
{
    const struct pending_call *call = &tracee->call;

    return call->state == IN_INTERRUPTED_CALL || (call->state == IN_CALL && call->left);
}

static bool is_restart_syscall(enum abi abi, int32_t number)
{
    const struct call_row *row = call_by_number(abi, number);

    return row && row->id == CALL_restart_syscall;
}

/* Untraced, a program that is never stopped never calls restart_syscall, so its seccomp filter may
 * kill for that call. */
static bool may_forbid_restart(const struct trace *trace, const struct tracee *tracee,
                               const struct event_call *call)
{
    const struct call_row *row = call_of_event(call);
    /* With HOST_FORGETS_CALL, the restart code does not tell whether restart_syscall will be
     * used. */
    bool may_need_it =
        call->result == -ERESTART_RESTARTBLOCK ||
        (row && timeout_is_kept(row) && HOST_FORGETS_CALL && call->result == -ERESTARTSYS);

    return may_need_it &&
           (trace->forbids_restart || (trace->filtered ? tracee->process->own_filter
                                                       : sync_step_has_own_filter(tracee->tid)));
}

bool restart_hold(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    int64_t result = call->event.result;

    if (!result_is_restart(result) && (result != -EINTR || !timeout_is_fragile(tracee)))
        return false;
    /* The result of sigreturn is the interrupted code's register, and may only look like an
     * error. */
    if (!call->row || call->row->traits & NEVER_FAILS || call->event.head.flags & CALL_INJECTED)
        return false;
    call->is_repeated = timeout_is_kept(call->row) && !call->was_restarted &&
                        may_forbid_restart(trace, tracee, &call->event);
    if (!call->deadline && (result == -EINTR || result == -ERESTARTNOHAND || call->is_repeated))
        timeout_find_deadline(trace, tracee);
    if (call->deadline && trace->now >= call->deadline) {
        call->event.result = call->timeout_result;
        call_set_result(tracee, call->timeout_result);
        return false;
    }
    call->restarted_by_us = result == -EINTR;
    if (call->restarted_by_us) {
        call_set_result(tracee, -ERESTARTNOHAND);
        /* The kernel acts on ERESTARTNOHAND only in its signal-delivery path, and PTRACE_INTERRUPT
         * sends the thread through that. */
        tracee_interrupt(tracee);
    }
    call_hold(trace, tracee);
    return true;
}

/* From the call's entry, or from /proc just before we attached. */
static bool recall_first_argument(const struct tracee *tracee, struct event_call *seen)
{
    const struct event_call *earlier = &tracee->call.event;
    bool is_current = tracee->awaits_first_stop ? sleeper_kept_call(tracee->tid, &tracee->sleeper)
                                                : tracee->call.state == IN_UNWATCHED_CALL;

    seen->args[0] = earlier->args[0];
    return is_current && seen->number == earlier->number && seen->stack == earlier->stack &&
           seen->instruction == earlier->instruction &&
           memcmp(seen->args, earlier->args, sizeof seen->args) == 0;
}

/* Most programs have one epoll instance, and then a wait can be on no other. */
static bool deduce_first_argument(const struct tracee *tracee, struct event_call *seen)
{
    const struct call_row *row = call_of_event(seen);

    if (!row || (row->id != CALL_epoll_pwait && row->id != CALL_epoll_pwait2))
        return false;
    int fd = sleeper_sole_epoll(tracee->tid);

    seen->args[0] = (uint64_t)fd;
    return fd >= 0;
}

static void adopt_short_call(struct trace *trace, struct tracee *tracee, struct event_call *seen)
{
    struct pending_call *call = &tracee->call;

    tracee->maybe_cut_short |= tracee->awaits_first_stop;
    if (!remainder_is_owed(tracee, seen)) {
        if (HOST_RESULT_IN_ARGUMENT && tracee->awaits_first_stop)
            call_at_attach_warn_of_short_write(tracee, seen);
        return;
    }
    seen->head.flags = CALL_AT_ATTACH;
    call_begin(trace, tracee, seen);
    /* Had it been wanted, it would have been reported at its exit. */
    if (!tracee->awaits_first_stop)
        call->reported = call->selected = false;
    call->event.result = seen->result;
    if (remainder_begin(trace, tracee))
        return;
    call->state = OUTSIDE_CALL;
    if (tracee->awaits_first_stop)
        call_at_attach_warn_of_short_write(tracee, seen);
}

void restart_adopt(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    struct event_call seen;

    if (call->state == IN_CALL || call->state == IN_INTERRUPTED_CALL || tracee->keeps_eintr ||
        !call_reader_recall(tracee->tid, &seen))
        return;
    if (HOST_RESULT_IN_ARGUMENT && seen.result == -EINTR && !recall_first_argument(tracee, &seen) &&
        !deduce_first_argument(tracee, &seen)) {
        if (tracee->awaits_first_stop)
            call_at_attach_warn_of_interruption(trace, tracee, &seen);
        return;
    }
    if (!tracee->stops_at_calls && seen.result > 0) {
        adopt_short_call(trace, tracee, &seen);
        return;
    }
    if (tracee->awaits_first_stop) {
        if (!call_at_attach_begin(trace, tracee, &seen))
            return;
    } else if (seen.result != -EINTR && !may_forbid_restart(trace, tracee, &seen)) {
        return;
    } else if (call->state != IN_UNWATCHED_CALL || call->event.number != seen.number ||
               memcmp(call->event.args, seen.args, sizeof seen.args) != 0) {
        /* Had it been wanted, it would have been reported at its exit. */
        call_begin(trace, tracee, &seen);
        call->reported = call->selected = false;
        if (sleeper_slept_through(tracee->tid, &tracee->sleeper))
            call->wait_began = tracee->sleeper.since;
    }
    call->event.result = seen.result;
    if (!restart_hold(trace, tracee))
        call_finish(trace, tracee, trace->now);
}

void restart_after_signal(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    struct registers registers;

    /* The stack pointer has moved only if the kernel has set up a handler's frame. */
    if (call->state == IN_INTERRUPTED_CALL && registers_get(tracee->tid, &registers) &&
        registers_stack(&registers) != call->event.stack) {
        int32_t saved_result = 0;

        if (call->restarted_by_us)
            registers_interrupt_saved_call(tracee->tid, &registers, &call->event);
        /* Only the handler's frame tells whether it has SA_RESTART. */
        if (call->event.result == -ERESTARTSYS)
            reader_copy(tracee, registers_saved_result_address(&registers), &saved_result,
                        sizeof saved_result);
        if (saved_result == -EINTR || call->event.result == -ERESTARTNOHAND ||
            call->event.result == -ERESTART_RESTARTBLOCK)
            call->event.head.flags |= CALL_INTERRUPTED;
        call_finish(trace, tracee, call->left);
    }
    emit_held_signal(trace, tracee);
}

void restart_at_job_stop(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;

    tracee->keeps_eintr = true;
    call->is_repeated = false;
    /* A group-stop fails such a wait with EINTR untraced too, so undo our ERESTARTNOHAND. */
    if (call->state == IN_INTERRUPTED_CALL && call->restarted_by_us) {
        call_set_result(tracee, -EINTR);
        call_finish(trace, tracee, call->left);
    }
    emit_held_signal(trace, tracee);
}

bool restart_resume(struct trace *trace, struct tracee *tracee, const struct event_call *entry)
{
    struct pending_call *call = &tracee->call;

    tracee->keeps_eintr = false;
    if (call->state != IN_INTERRUPTED_CALL)
        return false;
    bool same =
        entry->instruction == call->event.instruction && entry->stack == call->event.stack &&
        (entry->number == call->event.number || is_restart_syscall(entry->abi, entry->number));

    if (same) {
        call_resume(tracee);
        if (call->is_repeated)
            call_replace(tracee, call->row);
        timeout_keep_deadline(trace, tracee);
    } else {
        call_finish(trace, tracee, call->left);
    }
    emit_held_signal(trace, tracee);
    /* No EVENT_BLOCKED was sent during a group-stop. */
    call_check_blocked(trace, tracee);
    return same;
}
