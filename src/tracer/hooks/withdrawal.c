#include "tracer/hooks/withdrawal.h"

#include "tracer/core/restart.h"
#include "tracer/hooks/coverage.h"
#include "tracer/hooks/removal.h"
#include "tracer/hooks/space.h"

#define REMOVAL_PATIENCE (500 * MILLISECOND)
#define REMINDER_TIME (20 * MILLISECOND)

/* A task that shares memory with a followed task stays traced until it execs, since we must be able
 * to stop it while code is patched. */
bool withdrawal_let_go(void *state, struct tracee *tracee, int signal)
{
    struct hooks_space *space = tracee->space->hooks;
    enum stop_kind kind = tracee->reader.kind;
    bool is_halted = space->hooks->trace->halted == tracee->process->pid;

    /* --stop-on has sent it SIGSTOP, so it can make no call for us. */
    if (is_halted && space->has_stub)
        space_abandon(space, "is stopped for a debugger");
    FOR_EACH_IN_SPACE (other, tracee->space)
        if (!is_halted && tracee_is_visible(other) && other != tracee)
            return false;
    if (space->has_stub && kind != STOP_BIRTH && kind != STOP_EXEC)
        removal_unhook(state, tracee, signal, true);
    return !space->has_stub;
}

void withdrawal_withdraw(void *state)
{
    struct hooks *hooks = state;

    if (hooks->chooser)
        coverage_conclude(hooks);
    hooks->is_withdrawing = true;
    hooks->last_removal = clock_now();
    for (struct hooks_space *space = hooks->spaces; space; space = space->next)
        space_ask_to_unhook(space);
}

/* Interrupts one thread, at whose ptrace-stop the hooks can be removed. A thread that has a slot
 * must stop anyway, and a thread between calls has no call to disturb. */
static void ask_for_a_stop(const struct hooks_space *space)
{
    struct tracee *best = space->space->first;

    FOR_EACH_IN_SPACE (tracee, space->space) {
        if (tracee->is_stopped)
            return;
        if (tracee->hooks->slot || tracee->call.state == OUTSIDE_CALL || best->hooks->is_changing ||
            best->is_interrupted)
            best = tracee;
    }
    tracee_interrupt(best);
}

bool withdrawal_is_withdrawn(void *state, bool overdue)
{
    struct hooks *hooks = state;
    uint64_t now = clock_now();

    /* A queued SIGSYS of Syscall User Dispatch would reach the program if we detached now. */
    FOR_EACH_TRACEE (tracee, &hooks->trace->tracees)
        if (tracee->hooks && tracee->hooks->awaits_sigsys)
            return false;
    if (now >= hooks->next_reminder) {
        hooks->next_reminder = now + REMINDER_TIME;
        for (const struct hooks_space *space = hooks->spaces; space; space = space->next)
            ask_for_a_stop(space);
    }
    /* Hooks that stay are harmless: they do nothing once the owner word is marked. */
    return !hooks->spaces || (overdue && now >= hooks->last_removal + REMOVAL_PATIENCE);
}
