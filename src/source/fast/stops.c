/* A stopped thread and the stub. A signal never sees our code: the tracer meets each one first, and
 * moves the thread to the matching state at the program's own site. That one rule serves handlers,
 * backtraces, cancellation, longjmp and Go's preemption. */
#include "os/signals.h"
#include "source/fast/drain.h"
#include "source/fast/guard.h"
#include "source/fast/site.h"
#include "source/fast/space.h"
#include "source/fast/warm.h"
#include "source/live/call.h"
#include "source/live/gate.h"

#include <errno.h>

static bool may_be_in_our_code(const struct fast_thread *thread)
{
    return !thread->space->vacated || thread->straggles;
}

static bool is_in_stub(const struct fast *fast, const struct fast_thread *thread, uint64_t address)
{
    return address - fast->window < STUB_CODE_SIZE && may_be_in_our_code(thread);
}

static const struct site *find_site(const struct fast_thread *thread, uint64_t address)
{
    return may_be_in_our_code(thread)
               ? site_leading_through(thread->space, address, thread->tracee->tid)
               : NULL;
}

static bool is_after_own_call(const struct site *site, const struct registers *registers)
{
    return registers_instruction(registers) == site->trampoline + TRAMPOLINE_CALL + SITE_SIZE;
}

static void leave_trampoline(const struct site *site, struct registers *registers)
{
    if (is_after_own_call(site, registers))
        patch_move_after_call(registers, site->address);
    else
        patch_move_before_call(registers, site->address);
}

/* Returns whether the thread's call has returned, and is now ours to finish. */
static bool leave_stub(struct trace *trace, struct fast_thread *thread, struct registers *registers)
{
    const struct fast *fast = trace->fast;
    struct pending_call *call = &thread->tracee->call;
    struct stub_frame frame = thread->slot ? thread->slot->frame : (struct stub_frame){0};
    enum stub_place place = patch_leave_stub(
        registers, registers_instruction(registers) - fast->window, &fast->labels, &frame);
    struct event_call seen = {.abi = ABI_NATIVE};

    if (call->state != IN_RECORDED_CALL)
        return false;
    /* The entry of a call that was not made is dropped, and comes again when it is. */
    call->state = place == STUB_AFTER_CALL ? IN_CALL : OUTSIDE_CALL;
    call->recorded = false;
    call->taken_over = true;
    if (place != STUB_AFTER_CALL)
        return false;
    registers_read_call(registers, &seen);
    call->event.result = seen.result;
    if (thread->slot && thread->slot->returned_at)
        trace->now = drain_time(trace, thread->slot->returned_at);
    else
        call->event.head.flags &= (uint16_t)~CALL_FAST;
    return true;
}

static bool is_fault(pid_t tid, int signal)
{
    siginfo_t info;

    /* SIGSYS is a filter's answer to the program's own call. */
    return signals_may_be_fault(signal) && signal != SIGSYS &&
           ptrace_read_signal(tid, (uint8_t *)&info) && signals_is_fault(&info);
}

static enum fast_verdict evict(struct trace *trace, struct fast_thread *thread, int *signal)
{
    const struct fast *fast = trace->fast;
    pid_t tid = thread->tracee->tid;
    struct registers registers;

    if (!registers_get(tid, &registers))
        return FAST_GO_ON;
    bool in_stub = is_in_stub(fast, thread, registers_instruction(&registers));
    bool returned = in_stub && leave_stub(trace, thread, &registers);
    const struct site *site = find_site(thread, registers_instruction(&registers));
    uint64_t slot = patch_thread_slot(&registers);
    /* A new task starts with its maker's. */
    bool borrowed_slot = slot - fast->window < WINDOW_SIZE && slot != thread->slot_address;
    bool after_own_call = site && is_after_own_call(site, &registers);

    if (site)
        leave_trampoline(site, &registers);
    if (borrowed_slot)
        patch_set_thread_slot(&registers, 0);
    if (in_stub || site || borrowed_slot)
        registers_set(tid, &registers);
    /* Memory that vanished as we read it, or single-stepping: untraced there would be no signal. */
    if ((in_stub || (site && !after_own_call)) && is_fault(tid, *signal)) {
        guard_retire(trace, thread);
        *signal = 0;
    }
    return returned ? FAST_RETURNED : FAST_GO_ON;
}

enum fast_verdict fast_at_pause(struct trace *trace, struct tracee *tracee, int *signal)
{
    struct fast_thread *thread = space_thread(tracee);

    drain_thread(trace, thread);
    return evict(trace, thread, signal);
}

/* A new task, a restart or a signal frame must find the program's address, not a trampoline's.
 * Returns whether the call came from one. */
static bool move_call_to_site(const struct fast_thread *thread, struct event_call *seen)
{
    const struct site *site = find_site(thread, seen->instruction - SITE_SIZE);
    struct registers registers;

    if (!site || !registers_get(thread->tracee->tid, &registers))
        return false;
    patch_move_after_call(&registers, site->address);
    registers_set(thread->tracee->tid, &registers);
    seen->instruction = site->address + SITE_SIZE;
    return true;
}

/* The ring is empty again, so the call can be made anew and be recorded. That spares it a second
 * stop, whose wait behind the other rings would count as the call's time. */
static bool repeat_with_room(const struct fast_thread *thread)
{
    const struct tracee *tracee = thread->tracee;
    struct registers registers;

    if (!thread->slot || !thread->slot->lacked_room)
        return false;
    thread->slot->lacked_room = 0;
    /* The program has written over one of these, and would go round for ever. */
    if (thread->slot->tail != thread->slot->head)
        return false;
    /* Only at a filter's stop can a call be skipped without a filter seeing that. */
    if (tracee->stops_at_calls || !registers_get(tracee->tid, &registers))
        return false;
    patch_repeat_call(&registers);
    registers_set(tracee->tid, &registers);
    return true;
}

enum fast_verdict fast_at_call(struct trace *trace, struct tracee *tracee, struct event_call *seen,
                               bool is_exit)
{
    struct fast_thread *thread = space_thread(tracee);

    if (!is_exit && (thread->errand.kind || thread->hands_over))
        return FAST_CONSUMED;
    if (thread->errand.kind) {
        warm_finish_errand(thread, seen->result);
        return FAST_CONSUMED;
    }
    if (thread->hands_over) {
        thread->hands_over = false;
        return evict(trace, thread, &(int){0}) == FAST_RETURNED ? FAST_RETURNED : FAST_CONSUMED;
    }
    if (is_exit || tracee->call.state == IN_CALL)
        return FAST_GO_ON;
    drain_thread(trace, thread);
    if (is_in_stub(trace->fast, thread, seen->instruction)) {
        /* It hands over, or another filter asks for a tracer. Only at an exit can it be moved. */
        thread->hands_over = true;
        call_skip(tracee, -ENOSYS);
        return FAST_CONSUMED;
    }
    if (tracee->call.state == IN_RECORDED_CALL)
        call_abandon(trace, tracee, false);
    bool was_declined = move_call_to_site(thread, seen);

    if (!gate_stops_at_calls(trace, tracee) &&
        ((was_declined && repeat_with_room(thread)) || warm_at_entry(trace, thread, seen)))
        return FAST_CONSUMED;
    return FAST_GO_ON;
}

static void take_slot(struct trace *trace, struct fast_thread *thread)
{
    drain_stop_watching(trace->fast, thread);
    space_take_slot(thread);
}

static void point_away_from_slot(const struct fast_thread *thread)
{
    struct registers registers;

    if (registers_get(thread->tracee->tid, &registers) &&
        patch_thread_slot(&registers) == thread->slot_address) {
        patch_set_thread_slot(&registers, 0);
        registers_set(thread->tracee->tid, &registers);
    }
}

bool fast_before_resume(struct trace *trace, struct tracee *tracee, bool stop_at_calls)
{
    struct fast_thread *thread = space_thread(tracee);

    if (thread->errand.kind || thread->hands_over)
        return true;
    thread->straggles = false;
    if (!thread->slot)
        return stop_at_calls;
    if (thread->banned || thread->space->retired) {
        point_away_from_slot(thread);
        take_slot(trace, thread);
    } else if (stop_at_calls) {
        drain_close(thread);
    } else {
        drain_open(trace, thread);
    }
    return stop_at_calls;
}

void fast_forget(struct trace *trace, struct tracee *tracee)
{
    struct fast_thread *thread = tracee->fast;

    if (!thread)
        return;
    drain_thread(trace, thread);
    if (thread->slot)
        take_slot(trace, thread);
    /* Whether it got to make our call is not known. */
    if (thread->errand.kind) {
        thread->space->frozen = true;
        thread->space->on_errand = false;
    }
    space_leave(trace->fast, tracee);
}
