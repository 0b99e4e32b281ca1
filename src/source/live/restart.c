#include "source/live/restart.h"

#include "arch/registers.h"
#include "event/event.h"
#include "source/live/call.h"
#include "source/live/emit.h"
#include "source/live/probe.h"
#include "source/live/timeout.h"

static bool is_restart_syscall(enum abi abi, int32_t number)
{
    const struct call_row *row = call_by_number(abi, number);

    return row && row->id == CALL_restart_syscall;
}

bool restart_hold(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    int64_t result = call->event.result;

    if (!result_is_restart(result) && (result != -EINTR || !timeout_is_fragile(tracee)))
        return false;
    /* What sigreturn leaves in the register is the interrupted code's. */
    if (!call->row || call->row->traits & NEVER_FAILS)
        return false;
    if (!call->deadline && (result == -EINTR || result == -ERESTARTNOHAND))
        timeout_find_deadline(tracee);
    if (call->deadline && trace->now >= call->deadline) {
        call->event.result = call->timeout_result;
        call_set_result(tracee, call->timeout_result);
        return false;
    }
    call->restarted_by_us = result == -EINTR;
    if (call->restarted_by_us) {
        call_set_result(tracee, -ERESTARTNOHAND);
        /* The kernel looks at that result only on its way through signal delivery. */
        ptrace_interrupt(tracee->tid);
    }
    call->state = IN_INTERRUPTED_CALL;
    call->left = trace->now;
    return true;
}

void restart_prepare_attach(struct tracee *tracee)
{
    int32_t number = sleeper_call_number(tracee->tid);

    /* Its ABI is not known yet. */
    for (enum abi abi = 0; number >= 0 && abi < ABI_COUNT; abi++) {
        const struct call_row *row = call_by_number(abi, number);

        if (is_restart_syscall(abi, number))
            tracee->sleeper.kind = sleeper_kind(tracee->tid);
        if (row && !tracee->sleeper.since && timeout_may_apply(row))
            sleeper_date(tracee->tid, &tracee->sleeper);
    }
}

/* An earlier stop or tracer has made the kernel forget the number, but not the arguments. */
static void name_restarted_call(const struct tracee *tracee, struct event_call *call)
{
    enum { MAX_CLOCK = 16 };
    /* A clock is a small or a negative number. */
    bool has_clock = call->args[0] < MAX_CLOCK || call->args[0] >> 63 ||
                     (call->args[0] >> 31 == 1 && call->args[1] <= TIMER_ABSTIME);
    const enum call_id ids[] = {
        [SLEEP_UNKNOWN] = CALL_restart_syscall,
        [SLEEP_TIMER] = has_clock ? CALL_clock_nanosleep : CALL_nanosleep,
        [SLEEP_POLL] = CALL_poll,
        [SLEEP_FUTEX] = CALL_futex,
    };

    for (int32_t number = 0; number < call_number_limit(call->abi); number++)
        if (call_by_number(call->abi, number) == call_by_id(ids[tracee->sleeper.kind]))
            call->number = number;
}

static void warn_of_short_transfer(const struct tracee *tracee, const struct event_call *call)
{
    const struct call_row *row = call_of_event(call);

    if (row && (row->id == CALL_write || row->id == CALL_sendto) && call->result > 0 &&
        (uint64_t)call->result < call->args[2])
        notice("attaching ended a blocked %s in thread %d early, after %lld of %llu bytes",
               row->name, tracee->tid, (long long)call->result, (unsigned long long)call->args[2]);
}

static void begin_joined_call(struct trace *trace, struct tracee *tracee, struct event_call *seen)
{
    seen->head.flags = CALL_JOINED;
    if (is_restart_syscall(seen->abi, seen->number))
        name_restarted_call(tracee, seen);
    call_begin(trace, tracee, seen);
    if (sleeper_slept_through(tracee->tid, &tracee->sleeper))
        tracee->call.wait_began = tracee->sleeper.since;
}

void restart_adopt(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    struct event_call seen;
    struct stop_call stop;
    struct registers registers;

    if (call->state == IN_CALL || call->state == IN_INTERRUPTED_CALL || tracee->keeps_eintr ||
        !registers_get(tracee->tid, &registers) || !ptrace_read_call(tracee->tid, &seen, &stop) ||
        !registers_read_call(&registers, &seen))
        return;
    if (tracee->awaits_first_stop) {
        warn_of_short_transfer(tracee, &seen);
        if (seen.result != -EINTR && !result_is_restart(seen.result))
            return;
        begin_joined_call(trace, tracee, &seen);
    } else if (seen.result != -EINTR) {
        return;
    } else if (call->state != IN_UNWATCHED_CALL || call->event.number != seen.number ||
               memcmp(call->event.args, seen.args, sizeof seen.args) != 0) {
        /* Had it been wanted, it would have been reported at its exit. */
        call_begin(trace, tracee, &seen);
        call->reported = call->selected = false;
    }
    call->event.result = seen.result;
    if (!restart_hold(trace, tracee))
        call_finish(trace, tracee, trace->now);
}

void restart_after_signal(struct trace *trace, struct tracee *tracee)
{
    struct pending_call *call = &tracee->call;
    struct registers registers;

    if (call->state == IN_INTERRUPTED_CALL && registers_get(tracee->tid, &registers) &&
        registers_stack(&registers) != call->event.stack) {
        int32_t saved_result = 0;

        /* Only the handler's frame tells whether it has SA_RESTART. */
        if (call->event.result == -ERESTARTSYS)
            probe_copy(tracee, registers_saved_result_address(&registers), &saved_result,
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
        call->state = IN_CALL;
        timeout_keep_deadline(trace, tracee);
    } else {
        call_finish(trace, tracee, call->left);
    }
    emit_held_signal(trace, tracee);
    return same;
}
