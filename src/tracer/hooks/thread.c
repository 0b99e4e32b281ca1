#include "tracer/hooks/thread.h"

#include "os/ptrace/tracee_memory.h"
#include "tracer/core/code.h"
#include "tracer/core/emit.h"
#include "tracer/core/transfer.h"
#include "tracer/hooks/arrival.h"
#include "tracer/hooks/call_rules.h"
#include "tracer/hooks/drain.h"
#include "tracer/hooks/handlers.h"
#include "tracer/hooks/position.h"
#include "tracer/hooks/shared.h"
#include "tracer/hooks/space.h"
#include "tracer/hooks/stacks.h"
#include "tracer/hooks/suitable.h"

#include <errno.h>
#include <sched.h>

/* A stop that the stub requests costs more than a plain ptrace-stop, so a thread that soon loses
 * its slot backs off exponentially. */
enum { WORTHWHILE_CALLS = 3, LONGEST_BACKOFF = 64 };
enum { SI_USER_DISPATCH = 2 };

/* Reading registers succeeds only in a ptrace-stop, and leaves waitid's report for the main
 * loop. */
bool thread_is_stopped(const struct tracee *tracee)
{
    struct registers registers;

    return registers_get(tracee->tid, &registers);
}

static bool has_ended(const struct tracee *tracee)
{
    struct procfs_stat stat;

    return !procfs_thread_stat(tracee->tid, &stat) || stat.state == 'Z' || stat.state == 'X';
}

bool thread_await_stop(const struct tracee *tracee, uint64_t deadline)
{
    enum { EAGER_TRIES = 50 };

    for (unsigned tries = 0; !thread_is_stopped(tracee); tries++) {
        if (clock_now() > deadline)
            return false;
        if (tries < EAGER_TRIES)
            sched_yield();
        else if (has_ended(tracee))
            break;
        else
            nanosleep((struct timespec[]){clock_timespec(50 * MICROSECOND)}, NULL);
    }
    return true;
}

static void back_off(struct hooks_thread *thread)
{
    thread->backoff = thread->next_backoff;
    thread->next_backoff = MIN(2 * thread->next_backoff + 1, LONGEST_BACKOFF);
}

static bool may_run_free(struct hooks *hooks, struct hooks_thread *thread)
{
    const struct hooks_space *space = space_of(thread);
    const struct tracee *tracee = thread->tracee;
    struct error error;

    if (thread->backoff) {
        thread->backoff--;
        return false;
    }
    if (thread->is_banned || space->calls_stop || hooks->calls_stop ||
        tracee->process != space->process || tracee->descriptors != space->descriptors)
        return false;
    thread->is_banned = !suitable_thread(hooks, thread, &error);
    return !thread->is_banned;
}

/* Sets the GS base, enables Syscall User Dispatch, and only then sets the selector to block. If we
 * are killed in between, a thread whose calls are blocked always has a slot through which its hooks
 * can unblock them. */
static bool enter_slot(struct hooks_thread *thread, struct registers *registers, uint64_t address)
{
    const struct hooks_space *space = space_of(thread);
    pid_t tid = thread->tracee->tid;

    thread->slot->bracket = BRACKET_SERVED;
    thread->slot->calls_stop = !thread->is_free;
    hook_set_slot(registers, address);
    if (!registers_set(tid, registers))
        return false;
    if (!space->needs_dispatch || !thread->is_free)
        return true;
    thread->has_dispatch = ptrace_set_dispatch(tid, address + THREAD_SELECTOR, space->sigreturn);
    thread->had_dispatch |= thread->has_dispatch;
    thread->slot->selector = SELECTOR_BLOCK;
    return thread->has_dispatch;
}

static bool give_slot(struct hooks *hooks, struct hooks_thread *thread, struct registers *registers,
                      bool is_free)
{
    struct hooks_space *space = space_of(thread);
    uint64_t address = shared_take_slot(space->shared, thread);

    if (!address) {
        /* No slot is free. The space will be hooked anew, with slots for the threads that it has by
         * then. */
        space_ask_to_unhook(space);
        return false;
    }
    /* Its copies are walked later, when a library may have gone from /proc/PID/maps. */
    if (thread->tracee->stack_end)
        code_map_find_code(code_map_of(hooks->trace, thread->tracee),
                           registers_instruction(registers));
    call_rules_publish(hooks, space);
    stacks_note_walk(hooks, thread, 0);
    drain_start(hooks, thread);
    thread->notes.repeated_stack = arrival_due_repeat(thread);
    thread->slot->notes = thread->notes;
    thread->is_free = is_free;
    if (enter_slot(thread, registers, address))
        return true;
    thread_take_back(hooks, thread, registers);
    thread->is_banned = true;
    return false;
}

bool thread_set_free(struct hooks *hooks, struct hooks_thread *thread)
{
    struct registers registers;

    if (!may_run_free(hooks, thread) || !registers_get(thread->tracee->tid, &registers))
        return false;
    if (hook_slot(&registers) || handlers_are_running(thread, registers_stack(&registers))) {
        back_off(thread);
        return false;
    }
    return give_slot(hooks, thread, &registers, true);
}

bool thread_watch(struct hooks *hooks, struct hooks_thread *thread)
{
    struct registers registers;
    struct error error;

    /* A thread that has been killed runs no more code. */
    if (!registers_get(thread->tracee->tid, &registers))
        return true;
    return (!thread->is_damaged && !hook_slot(&registers) &&
            suitable_thread(hooks, thread, &error) &&
            give_slot(hooks, thread, &registers, false)) ||
           !registers_get(thread->tracee->tid, &registers);
}

void thread_drop_slot(struct hooks *hooks, struct hooks_thread *thread)
{
    drain_finish(hooks, thread);
    shared_return_slot(space_of(thread)->shared, thread);
}

static void recover_call(struct hooks *hooks, struct hooks_thread *thread,
                         struct registers *registers, enum stub_place place)
{
    struct pending_call *call = &thread->tracee->call;
    uint64_t returned_at = thread->slot->returned_at;

    if (place == STUB_IN_ENTRY ||
        registers_instruction(registers) == thread->after_call - HOOK_CALL_SIZE) {
        /* It has yet to make the call, which will stop. */
        call->state = OUTSIDE_CALL;
        return;
    }
    thread->has_returned = true;
    call->event.instruction = position_of_call(space_of(thread), thread->after_call);
    call->event.result = hook_result(registers);
    call->left = returned_at ? MAX(drain_time(hooks, returned_at), call->entered) : 0;
    /* The core may have to restart the call, or to finish a short transfer. */
    if (call->event.result == -EINTR ||
        (place == STUB_IN_EXIT && transfer_may_be_short(&call->event) &&
         call->row->traits & WRITES_BYTES))
        hook_put_in_call(registers, call->event.number, thread->after_call);
}

static void leave_slot(struct hooks *hooks, struct hooks_thread *thread,
                       struct registers *registers)
{
    struct stub_thread *slot = thread->slot;
    struct tracee *tracee = thread->tracee;

    /* The reverse of enter_slot's order, so that being killed midway leaves no call blocked. */
    slot->selector = SELECTOR_OFF;
    if (thread->has_dispatch) {
        ptrace_set_dispatch(tracee->tid, 0, 0);
        thread->awaits_sigsys = hook_is_in_call(registers) && ptrace_is_queued(tracee->tid, SIGSYS);
    }
    thread->has_dispatch = false;
    drain_finish(hooks, thread);
    enum stub_place place = position_leave_stub(slot, registers);

    thread->notes = slot->notes;
    thread->was_in_function = place == STUB_IN_FUNCTION || place == STUB_AFTER_FUNCTION;
    if (place == STUB_IN_FUNCTION)
        arrival_finish(thread, registers);
    if (tracee->call.state == IN_RECORDED_CALL)
        recover_call(hooks, thread, registers, place);
    if (slot->has_missed) {
        emit_gap(hooks->trace, GAP_MISSED_CALL);
        space_keep_to_stops(space_of(thread), "has made a call past its hooks");
    }
    if (slot->calls >= WORTHWHILE_CALLS)
        thread->next_backoff = 0;
    else if (thread->is_free)
        back_off(thread);
    hook_set_slot(registers, 0);
    shared_return_slot(space_of(thread)->shared, thread);
}

/* A seccomp filter may kill for a call that is skipped, so the stub's call is made. It does not
 * block once the request is cleared. Whether or not the core has collected the syscall-enter-stop,
 * it serves just one stop of the two. */
static bool finish_own_call(struct hooks_thread *thread, struct registers *registers)
{
    pid_t tid = thread->tracee->tid;

    __atomic_store_n(&thread->slot->request, REQUEST_NONE, __ATOMIC_SEQ_CST);
    thread->is_past_stop = true;
    ptrace_resume(tid, true, 0);
    return thread_await_stop(thread->tracee, NEVER) && registers_get(tid, registers);
}

bool thread_take_back(struct hooks *hooks, struct hooks_thread *thread, struct registers *registers)
{
    pid_t tid = thread->tracee->tid;
    bool had_slot = thread->slot != NULL;

    if (!registers_get(tid, registers) ||
        (had_slot && !thread->is_free && hook_enters_own_call(registers) &&
         !finish_own_call(thread, registers)))
        return false;
    if (had_slot)
        leave_slot(hooks, thread, registers);
    if (position_settle(thread, registers, SETTLE_AT_STOP) || had_slot)
        registers_set(tid, registers);
    return true;
}

bool thread_close(const struct hooks_thread *thread)
{
    __atomic_store_n(&thread->slot->is_closed, 1, __ATOMIC_SEQ_CST);
    return __atomic_load_n(&thread->slot->bracket, __ATOMIC_SEQ_CST) >= BRACKET_IGNORED;
}

bool thread_check_slot(const struct hooks_thread *thread)
{
    pid_t tid = thread->tracee->tid;
    struct registers registers;
    uint64_t selector;

    if (!registers_get(tid, &registers) || !hook_slot(&registers))
        return true;
    if (hook_slot(&registers) - WINDOW_START >= WINDOW_SIZE)
        return false;
    if (ptrace_read_dispatch(tid, &selector) && selector - WINDOW_START < WINDOW_SIZE)
        ptrace_set_dispatch(tid, 0, 0);
    hook_set_slot(&registers, 0);
    registers_set(tid, &registers);
    return true;
}

bool thread_absorb_signal(struct hooks_thread *thread, int signal, bool was_in_stub)
{
    pid_t tid = thread->tracee->tid;
    /* Another thread may unmap an argument just as the stub copies it. */
    bool may_be_fault = was_in_stub && (signal == SIGSEGV || signal == SIGBUS);
    struct registers registers;
    siginfo_t info;

    if ((!may_be_fault && (signal != SIGSYS || !thread->had_dispatch)) ||
        !ptrace_read_signal(tid, (uint8_t *)&info))
        return false;
    if (may_be_fault)
        return info.si_code > 0;
    thread->awaits_sigsys = false;
    if (info.si_code != SI_USER_DISPATCH || !registers_get(tid, &registers))
        return false;
    hook_repeat_caught_call(&registers);
    registers_set(tid, &registers);
    space_keep_to_stops(space_of(thread), "makes calls from code that cannot have hooks");
    return true;
}
