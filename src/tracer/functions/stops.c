/* Tells a hit from every other stop, and sees that no signal finds a thread in a slot. */
#include "tracer/core/emit.h"
#include "tracer/core/restart.h"
#include "tracer/core/stop_on.h"
#include "tracer/functions/activation.h"
#include "tracer/functions/family.h"
#include "tracer/functions/image.h"
#include "tracer/functions/loader.h"
#include "tracer/functions/sigtrap.h"
#include "tracer/functions/slot.h"
#include "tracer/functions/watch.h"

#include <sys/syscall.h>

static struct breakpoint_site place_of(const struct registers *registers)
{
    return (struct breakpoint_site){registers_instruction(registers), registers_stack(registers)};
}

static struct breakpoint *find_just_passed(const struct stepper *stepper,
                                           const struct registers *registers)
{
    return image_find(stepper->image, registers_instruction(registers) - STEP_TRAP_SIZE);
}

/* A hit merges with a SIGTRAP that is already on its way, and the program must still get that. */
static bool is_hit(struct stepper *stepper, const struct breakpoint *breakpoint,
                   const struct registers *registers)
{
    siginfo_t info;

    if (!ptrace_read_signal(stepper->tracee->tid, (uint8_t *)&info))
        return false;
    if (info.si_code == SI_KERNEL)
        return true;
    if (breakpoint->displaced.size == STEP_TRAP_SIZE &&
        (breakpoint->is_lifted || place_is_at(stepper->stepped_to, registers) ||
         place_is_at(stepper->signalled_at, registers)))
        return false;
    stepper->requeued = SIGTRAP;
    return true;
}

static void give_up(struct trace *trace, struct image *image, struct breakpoint *breakpoint)
{
    image_lift(image, breakpoint);
    image->lacks_watched_calls |= breakpoint->is_watched_call;
    if (breakpoint->function)
        activation_tell(trace, breakpoint->function, PROBE_NO_ROOM);
    if (breakpoint->resolver)
        activation_tell(trace, breakpoint->resolver, PROBE_NO_ROOM);
    if (breakpoint->is_loader_hook || breakpoint->is_return)
        emit_gap(trace, GAP_NO_BREAKPOINTS);
}

static void pass(struct trace *trace, struct stepper *stepper, struct breakpoint *breakpoint,
                 struct registers *registers)
{
    struct registers before = *registers;

    if (!slot_step(stepper, breakpoint, registers))
        give_up(trace, stepper->image, breakpoint);
    stepper->stepped_to = place_of(registers);
    struct breakpoint hit = *breakpoint;

    activation_arrive(trace, stepper, hit, &before);
    if (hit.is_loader_hook)
        loader_at_hook(trace, stepper);
    if (hit.is_watched_call) {
        struct event_call call;

        step_foresee_call(&hit.displaced, &before, &call);
        /* A later tracer may reuse a slot in a text, so no thread must go to sleep in one. */
        stepper->watches_call |=
            watch_is_needed(stepper->image, &call) || image_find_text(stepper->image, hit.slot);
    }
}

static int serve_signal(struct trace *trace, struct stepper *stepper, int signal,
                        struct registers *registers)
{
    pid_t tid = stepper->tracee->tid;
    uint64_t from = registers_instruction(registers);
    enum slot_exit lost = signal == SIGSEGV ? slot_leave_lost(stepper, registers) : SLOT_NOT_IN_ONE;
    enum slot_exit way = lost == SLOT_NOT_IN_ONE ? slot_leave(stepper->image, registers) : lost;
    siginfo_t info;

    if (way == SLOT_BEFORE)
        activation_undo(trace, stepper);
    if (way != SLOT_NOT_IN_ONE)
        registers_set(tid, registers);
    if (way == SLOT_BEFORE && (signal == SIGILL || signal == SIGFPE) &&
        ptrace_read_signal(tid, (uint8_t *)&info) && (uintptr_t)info.si_addr == from) {
        uint64_t address = registers_instruction(registers);

        memcpy(&info.si_addr, &address, sizeof address);
        ptrace_write_signal(tid, &info);
    }
    if (find_just_passed(stepper, registers))
        stepper->signalled_at = place_of(registers);
    return lost == SLOT_NOT_IN_ONE ? sigtrap_at_signal(stepper, signal, registers_stack(registers))
                                   : 0;
}

/* Returns the signal that is left to deliver. */
static int serve_hit(struct trace *trace, struct stepper *stepper, struct breakpoint *breakpoint,
                     struct registers *registers)
{
    struct tracee *tracee = stepper->tracee;
    const struct func_probe *function = breakpoint->function;

    step_jump(registers, breakpoint->displaced.address);
    sigtrap_after_hit(stepper);
    /* The program's signal comes first, and the thread will then be back. */
    bool yields = stepper->requeued && !sigtrap_is_blocked(stepper);

    if (!yields && !breakpoint->is_lifted &&
        !(function && function->halts && stop_on_at_function(trace, tracee, function->name)))
        pass(trace, stepper, breakpoint, registers);
    registers_set(tracee->tid, registers);
    int signal = stepper->requeued;

    stepper->requeued = 0;
    /* The kernel queues a signal again if it is blocked. */
    return yields ? serve_signal(trace, stepper, signal, registers) : signal;
}

static int at_signal(struct trace *trace, struct stepper *stepper, int signal)
{
    struct registers registers;

    if (!registers_get(stepper->tracee->tid, &registers))
        return 0;
    struct breakpoint *breakpoint =
        signal == SIGTRAP ? find_just_passed(stepper, &registers) : NULL;

    return breakpoint && is_hit(stepper, breakpoint, &registers)
               ? serve_hit(trace, stepper, breakpoint, &registers)
               : serve_signal(trace, stepper, signal, &registers);
}

static void leave_slot(const struct stepper *stepper)
{
    struct registers registers;

    if (registers_get(stepper->tracee->tid, &registers) &&
        slot_leave(stepper->image, &registers) != SLOT_NOT_IN_ONE)
        registers_set(stepper->tracee->tid, &registers);
}

/* The kernel reports a trap or a job-control stop ahead of a hit that came first. Nobody else must
 * see the thread like that, so the hit is taken at once, and the trap is asked for again. */
static struct stop at_pause(struct trace *trace, struct stepper *stepper, struct stop stop)
{
    pid_t tid = stepper->tracee->tid;
    struct registers registers;
    uint64_t mask;

    if (!registers_get(tid, &registers))
        return stop;
    if (!find_just_passed(stepper, &registers) || !ptrace_is_queued(tid, SIGTRAP) ||
        !ptrace_read_mask(tid, &mask) || mask & SIGNAL_BIT(SIGTRAP)) {
        if (stepper->image->is_retired)
            leave_slot(stepper);
        sigtrap_at_pause(stepper, registers_stack(&registers));
        return stop;
    }
    struct stop next = stop;

    while (next.kind != STOP_SIGNAL) {
        ptrace_resume(tid, false, 0);
        if (!ptrace_await_stop(tid, NEVER, &next) || next.kind == STOP_EXEC)
            return (struct stop){tid, STOP_GROUP, 0, stop.time};
    }
    stop.kind = STOP_SIGNAL;
    stop.status = at_signal(trace, stepper, next.status);
    ptrace_interrupt(tid);
    return stop;
}

static void at_call(struct trace *trace, struct stepper *stepper)
{
    struct event_call seen;
    struct stop_call stop;

    if (!call_reader_read(&stepper->tracee->reader, stepper->tracee->tid, false, &seen, &stop))
        return;
    if (!stop.is_exit && stepper->watches_call)
        leave_slot(stepper);
    stepper->futex_calls += !stop.is_exit && seen.number == SYS_futex;
    sigtrap_at_call(stepper, &seen, stop.is_exit);
    /* Its children would have breakpoints that we could not take out. */
    if (!stop.is_exit && watch_closes_memory(&seen) && !stepper->image->is_retired) {
        emit_gap(trace, GAP_NO_BREAKPOINTS);
        image_retire(stepper->image);
    }
}

struct stop breakpoints_at_stop(struct trace *trace, struct tracee *tracee, struct stop stop)
{
    if (trace->stage == STAGE_STARTING)
        return stop;
    struct stepper *stepper = stepper_at_stop(trace, tracee);
    bool may_run_errand = stop.kind == STOP_TRAP || stop.kind == STOP_GROUP;

    stepper->ran_errand = false;
    if (stop.kind == STOP_SIGNAL)
        stop.status = at_signal(trace, stepper, stop.status);
    else if (stop.kind == STOP_CALL)
        at_call(trace, stepper);
    else if (may_run_errand)
        stop = at_pause(trace, stepper, stop);
    may_run_errand = stop.kind == STOP_SIGNAL ? !stop.status : may_run_errand;
    if (!stepper->image->is_scanned && tracee_is_visible(tracee) && !tracee->to_release &&
        !trace->breakpoints->is_lifted) {
        /* Any stop takes the place of the trap that attaching asked for. */
        if (may_run_errand || stop.kind == STOP_EXEC)
            loader_begin(trace, stepper, stop.kind == STOP_EXEC);
        else
            tracee_interrupt(tracee);
    }
    stepper_end_stop(trace, stepper, may_run_errand);
    if (stepper->ran_errand && stop.kind == STOP_GROUP)
        stop = (struct stop){stop.tid, STOP_SIGNAL, 0, stop.time};
    return stop;
}

bool breakpoints_watch_calls(const struct trace *trace, const struct tracee *tracee)
{
    const struct stepper *stepper = tracee->stepper;

    if (!stepper || stepper->withheld.active ||
        (stepper->is_unchecked && tracee->process->owes_trap_action))
        return stepper;
    return !stepper->image->is_retired &&
           (stepper->watches_call || stepper->handlers || stepper->image->lacks_watched_calls ||
            trace->breakpoints->sees_all_calls);
}
