#include "tracer/hooks/hold.h"

#include "tracer/core/restart.h"
#include "tracer/hooks/handlers.h"
#include "tracer/hooks/position.h"
#include "tracer/hooks/thread.h"

#include <sched.h>

/* Whether the thread is in a call, and cannot run the program's code before a ptrace-stop. */
static bool is_held_by_call(const struct tracee *tracee, bool leaving)
{
    const struct hooks_thread *thread = tracee->hooks;

    if (thread->slot)
        return thread_close(thread) && !leaving;
    return !tracee->is_stopped && tracee->call.state == IN_CALL &&
           !(leaving && thread->calls_in_trampoline);
}

/* Reading registers succeeds only in a ptrace-stop, and leaves waitid's report for the main
 * loop. */
static bool is_stopped(const struct tracee *tracee)
{
    struct registers registers;

    return registers_get(tracee->tid, &registers);
}

static bool has_ended(const struct tracee *tracee)
{
    struct procfs_stat stat;

    return !procfs_thread_stat(tracee->tid, &stat) || stat.state == 'Z' || stat.state == 'X';
}

static bool await_stop(const struct tracee *tracee, uint64_t deadline)
{
    enum { EAGER_TRIES = 50 };

    for (unsigned tries = 0; !is_stopped(tracee); tries++) {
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

static void add_places(const struct tracee *tracee, uint64_t instruction, uint64_t stack,
                       struct u64_vector *places)
{
    vector_add(places, instruction);
    handlers_add_returns(tracee->hooks, stack, places);
}

bool hold_threads(struct hooks *hooks, struct hooks_space *space, bool leaving, uint64_t deadline,
                  struct u64_vector *places)
{
    FOR_EACH_IN_SPACE (tracee, space->space) {
        struct hooks_thread *thread = tracee->hooks;

        thread->is_held = !is_held_by_call(tracee, leaving);
        if (thread->is_held && !is_stopped(tracee))
            tracee_interrupt(tracee);
    }
    FOR_EACH_IN_SPACE (tracee, space->space) {
        struct hooks_thread *thread = tracee->hooks;
        struct registers registers;

        if (!thread->is_held) {
            if (!thread->slot)
                add_places(tracee, tracee->call.event.instruction, tracee->call.event.stack,
                           places);
        } else if (!await_stop(tracee, deadline)) {
            return false;
        } else if (thread_take_back(hooks, thread, &registers)) {
            /* An address in a trampoline does not count when unhooking: hold_settle_unhooked moves
             * the thread out. */
            add_places(tracee, leaving ? 0 : registers_instruction(&registers),
                       registers_stack(&registers), places);
        } else if (thread->slot) {
            thread_drop_slot(hooks, thread);
        }
    }
    return true;
}

void hold_settle_unhooked(const struct hooks_space *space)
{
    FOR_EACH_IN_SPACE (tracee, space->space) {
        struct registers registers;

        if (tracee->hooks->is_held && registers_get(tracee->tid, &registers) &&
            position_settle(space, &registers, true))
            registers_set(tracee->tid, &registers);
        tracee->hooks->calls_in_trampoline = false;
    }
}
