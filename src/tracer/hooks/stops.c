#include "tracer/hooks/stops.h"

#include "tracer/core/stop_on.h"
#include "tracer/hooks/arrival.h"
#include "tracer/hooks/handlers.h"
#include "tracer/hooks/position.h"
#include "tracer/hooks/removal.h"
#include "tracer/hooks/space.h"
#include "tracer/hooks/thread.h"

/* `place` is where the signal found it. */
static void settle_for_signal(struct hooks_thread *thread, struct registers *registers, int signal,
                              uint64_t place)
{
    pid_t tid = thread->tracee->tid;
    bool is_fault = signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
    siginfo_t info;

    /* It comes to that function again after the signal. */
    thread->halts_in = NULL;
    if (position_settle(thread, registers, is_fault ? SETTLE_FOR_FAULT : SETTLE_FOR_SIGNAL))
        registers_set(tid, registers);
    arrival_note_signal(thread, registers, signal);
    uint64_t address = registers_instruction(registers);

    if ((signal == SIGILL || signal == SIGFPE) && address != place &&
        ptrace_read_signal(tid, (uint8_t *)&info) && (uintptr_t)info.si_addr == place) {
        memcpy(&info.si_addr, &address, sizeof address);
        ptrace_write_signal(tid, &info);
    }
}

/* Returns whether the stop's signal is of our making. */
static bool take_back(struct hooks *hooks, struct hooks_thread *thread, int signal)
{
    pid_t tid = thread->tracee->tid;
    struct hooks_space *space = space_of(thread);
    uint64_t place = signal && space->has_stub ? ptrace_instruction(tid) : 0;
    bool was_in_stub = thread->slot && place - WINDOW_START < WINDOW_SIZE;
    struct registers registers;

    if (!thread_take_back(hooks, thread, &registers) || !signal)
        return false;
    if (signal == SIGTRAP && space->has_stub && hook_is_stepping(&registers)) {
        /* The instruction that it has just stepped may have been our jump. */
        bool is_our_step =
            position_is_ours(space, place) || place != registers_instruction(&registers);

        space_abandon(space, "steps through its own code");
        removal_unhook(hooks, thread->tracee, signal, true);
        if (is_our_step)
            return true;
    }
    if (thread_absorb_signal(thread, signal, was_in_stub))
        return true;
    if (hooks->chooser)
        settle_for_signal(thread, &registers, signal, place);
    handlers_note_signal(thread, registers_stack(&registers));
    return false;
}

/* A debugger is to find the code as it was, and the thread at the function's first instruction. */
static enum verdict halt(struct hooks *hooks, struct hooks_thread *thread)
{
    const char *name = thread->halts_in;

    thread->halts_in = NULL;
    if (trace_is_leaving(hooks->trace))
        return VERDICT_PASS;
    if (space_of(thread)->has_stub)
        removal_unhook(hooks, thread->tracee, 0, true);
    stop_on_at_function(hooks->trace, thread->tracee, name);
    return VERDICT_RESUME;
}

enum verdict stops_serve(void *state, struct tracee *tracee, struct stop *stop)
{
    struct hooks *hooks = state;
    struct hooks_thread *thread = tracee->hooks;
    struct hooks_space *space = space_of(thread);
    bool is_at_call =
        stop->kind == STOP_CALL || stop->kind == STOP_BIRTH || stop->kind == STOP_EXEC;

    space->is_counting |= stop->kind == STOP_EXEC;
    /* A child has its copy of the code by now, and a parent of vfork may wait long. */
    thread->is_changing &= !hooks->chooser || stop->kind != STOP_BIRTH;
    if (!thread->is_checked && !thread_check_slot(thread))
        space_retire(space, "uses the GS register");
    thread->is_checked = true;
    if ((thread->slot || (!is_at_call && (space->has_stub || stop->kind == STOP_SIGNAL))) &&
        take_back(hooks, thread, stop->kind == STOP_SIGNAL ? stop->status : 0))
        *stop = (struct stop){stop->tid, STOP_SIGNAL, 0, stop->time};
    bool was_own_call = thread->is_past_stop;

    thread->is_between_calls = thread->was_in_function && (was_own_call || stop->kind == STOP_TRAP);
    thread->was_in_function = false;
    thread->is_past_stop = false;
    if (was_own_call)
        call_reader_note(&tracee->reader, STOP_CALL);
    if (thread->halts_in && halt(hooks, thread) == VERDICT_RESUME)
        return VERDICT_RESUME;
    if (was_own_call)
        return VERDICT_RESUME;
    if (thread->has_returned) {
        thread->has_returned = false;
        return VERDICT_RETURNED;
    }
    /* A thread in a group-stop does not come to before_resume, so unhook here. */
    if (stop->kind == STOP_GROUP && space->must_unhook && removal_unhook(hooks, tracee, 0, false))
        return VERDICT_RESUME;
    return VERDICT_PASS;
}
