#include "tracer/hooks/hold.h"

#include "tracer/core/restart.h"
#include "tracer/hooks/drain.h"
#include "tracer/hooks/handlers.h"
#include "tracer/hooks/position.h"
#include "tracer/hooks/thread.h"

/* Whether the thread is in a call, and cannot run the program's code before a ptrace-stop. */
static bool is_held_by_call(const struct tracee *tracee, bool leaving)
{
    const struct hooks_thread *thread = tracee->hooks;

    if (thread->slot)
        return thread->is_free && thread_close(thread) && !leaving;
    return !tracee->is_stopped && tracee->call.state == IN_CALL &&
           !(leaving && thread->calls_in_trampoline);
}

static void add_places(const struct tracee *tracee, struct held_place place, uint64_t stack,
                       struct held_places *places)
{
    SCOPED struct u64_vector returns = {0};

    vector_add(places, place);
    handlers_add_returns(tracee->hooks, stack, &returns);
    FOR_EACH (address, &returns)
        vector_add(places, (struct held_place){*address, false});
}

bool hold_threads(struct hooks *hooks, struct hooks_space *space, bool leaving, uint64_t deadline,
                  struct held_places *places)
{
    FOR_EACH_IN_SPACE (tracee, space->space) {
        struct hooks_thread *thread = tracee->hooks;

        thread->is_held = !is_held_by_call(tracee, leaving);
        if (thread->is_held && !thread_is_stopped(tracee))
            tracee_interrupt(tracee);
    }
    FOR_EACH_IN_SPACE (tracee, space->space)
        if (tracee->hooks->is_held && !thread_await_stop(tracee, deadline))
            return false;
    /* In the order of time, since one thread may free a block that another was given. */
    if (hooks->chooser) {
        hooks->trace->now = clock_now();
        drain_all(hooks, hooks->trace->now);
    }
    FOR_EACH_IN_SPACE (tracee, space->space) {
        struct hooks_thread *thread = tracee->hooks;
        struct registers registers;

        if (!thread->is_held) {
            if (!thread->slot)
                add_places(tracee, (struct held_place){tracee->call.event.instruction, false},
                           tracee->call.event.stack, places);
        } else if (thread_take_back(hooks, thread, &registers)) {
            /* An address in a trampoline does not count when unhooking: hold_settle_unhooked moves
             * the thread out. */
            add_places(tracee,
                       (struct held_place){leaving ? 0 : registers_instruction(&registers),
                                           !hook_is_in_call(&registers)},
                       registers_stack(&registers), places);
        } else if (thread->slot) {
            thread_drop_slot(hooks, thread);
        }
    }
    return true;
}

void hold_make_way(const struct hooks_space *space, const struct hooked *object)
{
    FOR_EACH_IN_SPACE (tracee, space->space) {
        struct registers registers;

        if (!tracee->hooks->is_held || !registers_get(tracee->tid, &registers))
            continue;
        uint64_t address = registers_instruction(&registers);
        uint64_t copy = range_has(object->code, address) && !hook_is_in_call(&registers)
                            ? hook_find_copy(&object->layout, address)
                            : 0;

        if (!copy)
            continue;
        registers_set_instruction(&registers, copy);
        registers_set(tracee->tid, &registers);
    }
}

void hold_settle_unhooked(const struct hooks_space *space)
{
    FOR_EACH_IN_SPACE (tracee, space->space) {
        struct registers registers;

        if (tracee->hooks->is_held && registers_get(tracee->tid, &registers) &&
            position_settle(tracee->hooks, &registers, SETTLE_UNHOOKED))
            registers_set(tracee->tid, &registers);
        tracee->hooks->calls_in_trampoline = false;
    }
}
