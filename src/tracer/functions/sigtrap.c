#include "tracer/functions/sigtrap.h"

#include "tracer/core/call.h"
#include "tracer/core/restart.h"
#include "tracer/functions/image.h"
#include "tracer/functions/slot.h"

#include <sys/syscall.h>

/* A handler may be left by longjmp, so it is followed for no more stops than this. */
enum { HANDLER_STOPS = 512 };

static bool status_has_trap(pid_t tid, const char *key)
{
    SCOPED_BUFFER status = {0};

    return procfs_read(tid, "status", &status) &&
           strtoull(procfs_field(status.data, key), NULL, 16) & SIGNAL_BIT(SIGTRAP);
}

/* Through the stack, just as far below its top as a signal's frame would begin. */
static bool exchange_action(struct stepper *stepper, struct trap_action *action, bool sets)
{
    struct registers registers;

    if (!registers_get(stepper->tracee->tid, &registers))
        return false;
    uint64_t room = registers_stack(&registers) - STACK_RED_ZONE - sizeof *action;
    uint64_t args[CALL_MAX_ARGS] = {SIGTRAP, sets ? room : 0, sets ? 0 : room, sizeof action->mask};
    struct trap_action kept;

    if (!image_read(stepper->image, room, &kept, sizeof kept))
        return false;
    bool done = image_write(stepper->image, room, action, sizeof *action) &&
                slot_run_errand(stepper, SYS_rt_sigaction, args) == 0 &&
                image_read(stepper->image, room, action, sizeof *action);

    /* A goroutine's stack may end just there. */
    image_write(stepper->image, room, &kept, sizeof kept);
    return done;
}

static void restore_action(struct stepper *stepper)
{
    struct traced_process *process = stepper->tracee->process;

    process->owes_trap_action = !exchange_action(stepper, &process->trap_action, true);
}

void sigtrap_learn_action(struct stepper *stepper, bool after_exec)
{
    struct traced_process *process = stepper->tracee->process;
    pid_t tid = stepper->tracee->tid;

    process->owes_trap_action &= process->trap_action.handler == TRAP_IGNORED;
    process->trap_action = (struct trap_action){
        .handler = process->owes_trap_action || status_has_trap(tid, "SigIgn") ? TRAP_IGNORED
                                                                               : TRAP_DEFAULT};
    if (!after_exec && status_has_trap(tid, "SigCgt"))
        exchange_action(stepper, &process->trap_action, false);
}

void sigtrap_learn_mask(struct stepper *stepper)
{
    ptrace_read_mask(stepper->tracee->tid, &stepper->mask);
}

static bool is_trap_action(const struct event_call *call)
{
    return call->abi == ABI_NATIVE && call->number == SYS_rt_sigaction &&
           (int)call->args[0] == SIGTRAP && call->args[3] == sizeof(uint64_t);
}

bool sigtrap_concerns_call(const struct event_call *call)
{
    return is_trap_action(call) || (call->number == SYS_rt_sigprocmask && call->args[1]);
}

/* Setting SIG_IGN discards the pending hits of other threads, which would then run on from the
 * middle of an instruction. So among threads we do the ignoring ourselves. */
static bool must_ignore_for_it(const struct stepper *stepper)
{
    return stepper->tracee->process->trap_action.handler == TRAP_IGNORED &&
           stepper->tracee->process->tracees > 1;
}

static void enter_action(struct stepper *stepper)
{
    struct traced_process *process = stepper->tracee->process;
    struct trap_action action;

    stepper->former_action = process->trap_action;
    if (!stepper->call.args[1] ||
        !image_read(stepper->image, stepper->call.args[1], &action, sizeof action))
        return;
    process->trap_action = action;
    process->owes_trap_action = must_ignore_for_it(stepper) && !stepper->image->is_retired;
    if (process->owes_trap_action) {
        struct registers registers;

        if (!registers_get(stepper->tracee->tid, &registers))
            return;
        stepper->withheld = (struct changed_argument){true, 1, stepper->call.args[1]};
        registers_set_argument(&registers, ABI_NATIVE, 1, 0);
        registers_set(stepper->tracee->tid, &registers);
    }
}

static void leave_action(struct stepper *stepper, int64_t result)
{
    const struct trap_action *former = &stepper->former_action;

    call_restore_argument(stepper->tracee->tid, ABI_NATIVE, &stepper->withheld);
    if (result == 0 && stepper->call.args[2] && former->handler != TRAP_DEFAULT)
        image_write(stepper->image, stepper->call.args[2], &former->handler,
                    sizeof former->handler);
}

void sigtrap_at_call(struct stepper *stepper, const struct event_call *seen, bool is_exit)
{
    struct event_call *call = &stepper->call;

    if (!is_exit) {
        *call = *seen;
        if (is_trap_action(call))
            enter_action(stepper);
        return;
    }
    if (is_trap_action(call))
        leave_action(stepper, seen->result);
    if (call->number == SYS_rt_sigprocmask || call->number == SYS_rt_sigreturn)
        sigtrap_learn_mask(stepper);
    if (stepper->handlers && call->number == SYS_rt_sigreturn)
        stepper->handlers--;
    else if (stepper->handlers && ++stepper->handler_stops == HANDLER_STOPS)
        stepper->handlers = 0;
    call->number = -1;
    stepper->watches_call = false;
}

static bool was_sent(pid_t tid)
{
    siginfo_t info;

    return ptrace_read_signal(tid, (uint8_t *)&info) && info.si_code <= 0;
}

/* Returns whether it can be delivered now. */
static bool prepare_own_trap(struct stepper *stepper)
{
    struct trap_action *action = &stepper->tracee->process->trap_action;
    pid_t tid = stepper->tracee->tid;

    if (action->handler == TRAP_DEFAULT)
        return true;
    if (action->handler == TRAP_IGNORED)
        return !was_sent(tid);
    /* Another thread has hit a breakpoint with the signal blocked, and is not served yet. */
    if (!status_has_trap(tid, "SigCgt") && stepper->tracee->process->tracees > 1 &&
        (was_sent(tid) || !sigtrap_is_blocked(stepper))) {
        stepper->requeued = SIGTRAP;
        restore_action(stepper);
        if (!stepper->requeued)
            return false;
        stepper->requeued = 0;
    }
    if (action->flags & SA_RESETHAND)
        action->handler = TRAP_DEFAULT;
    return true;
}

int sigtrap_at_signal(struct stepper *stepper, int signal, uint64_t stack)
{
    if (signal == SIGTRAP && !prepare_own_trap(stepper))
        return 0;
    /* The trap comes once the kernel has set up any handler, and with it the handler's mask. */
    stepper->stack_at_signal = stack;
    tracee_interrupt(stepper->tracee);
    return signal;
}

void sigtrap_at_pause(struct stepper *stepper, uint64_t stack)
{
    if (stepper->stack_at_signal && stack != stepper->stack_at_signal) {
        stepper->handlers++;
        stepper->handler_stops = 0;
    }
    stepper->stack_at_signal = 0;
    sigtrap_learn_mask(stepper);
}

static void restore_mask(struct stepper *stepper)
{
    uint64_t mask;

    if (!ptrace_read_mask(stepper->tracee->tid, &mask))
        return;
    /* If it was changed unseen, then SIGTRAP has most likely gone the way of its kin. */
    if ((mask | SIGNAL_BIT(SIGTRAP)) == stepper->mask || mask & SIGNAL_BIT(SIGILL)) {
        mask |= SIGNAL_BIT(SIGTRAP);
        ptrace_write_mask(stepper->tracee->tid, mask);
    }
    stepper->mask = mask;
}

void sigtrap_after_hit(struct stepper *stepper)
{
    struct traced_process *process = stepper->tracee->process;
    uint64_t handler = process->trap_action.handler;

    if (sigtrap_is_blocked(stepper))
        restore_mask(stepper);
    if (must_ignore_for_it(stepper))
        process->owes_trap_action = true;
    else if (handler == TRAP_IGNORED || (handler != TRAP_DEFAULT && sigtrap_is_blocked(stepper)))
        restore_action(stepper);
}

void sigtrap_settle(struct stepper *stepper)
{
    if (stepper->tracee->process->owes_trap_action)
        restore_action(stepper);
}
