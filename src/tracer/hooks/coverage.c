#include "tracer/hooks/coverage.h"

#include "os/ptrace/tracee_memory.h"
#include "tracer/core/emit.h"
#include "tracer/core/gate.h"
#include "tracer/core/restart.h"
#include "tracer/hooks/install.h"
#include "tracer/hooks/policy.h"
#include "tracer/hooks/removal.h"
#include "tracer/hooks/shared.h"
#include "tracer/hooks/space.h"
#include "tracer/hooks/suitable.h"
#include "tracer/hooks/thread.h"

#include <link.h>

#define RETRY_TIME (200 * MICROSECOND)
#define LONGEST_WAIT (250 * MILLISECOND)
/* Until a process that we attached to has its hooks, no call is owed, so its threads run on. */
#define ATTACH_RETRY_TIME (5 * MILLISECOND)
#define LONGEST_ATTACH (2 * SECOND)

void coverage_study(struct hooks *hooks)
{
    for (size_t i = 0; i < hooks->trace->options->pid_count; i++)
        census_count_matches(hooks, hooks->trace->options->pids[i]);
}

bool coverage_judge_seized(struct hooks *hooks, struct error *error)
{
    const struct tracees *tracees = &hooks->trace->tracees;
    char name[EVENT_NAME_SIZE];
    size_t most = 0;

    FOR_EACH_TRACEE (tracee, tracees) {
        size_t matches = tracee->process->serial == tracee->serial
                             ? census_count_matches(hooks, tracee->tid)
                             : 0;

        most = MAX(most, matches);
    }
    procfs_name(tracees->by_tid->tid, name);
    return globs_judge(&hooks->chooser->globs, most, name, error);
}

/* None of the command's own code has run, so nothing is lost by killing it. */
static void judge_command(struct hooks *hooks, const struct tracee *tracee, bool is_loaded)
{
    struct trace *trace = hooks->trace;
    struct globs *globs = &hooks->chooser->globs;
    size_t matches = globs->is_judged ? 0 : census_count_matches(hooks, tracee->tid);

    if (globs->is_judged || (!is_loaded && matches <= FUNCTION_LIMIT) ||
        globs_judge(globs, matches, basename(trace->options->command[0]), &trace->refusal))
        return;
    kill(tracee->process->pid, SIGKILL);
    emit_fall_silent(trace);
}

void coverage_at_loader_hook(struct hooks *hooks, const struct tracee *tracee,
                             const struct hooked *loader)
{
    int state = RT_CONSISTENT;
    bool denied;

    if (loader->choice->loader_state)
        tracee_memory_read(tracee->tid, loader->choice->loader_state + loader->layout.bias, &state,
                           sizeof state, &denied);
    if (state == RT_CONSISTENT)
        judge_command(hooks, tracee, true);
}

/* A static program has no loader, and another's has nothing to call unless it is known to us. */
static bool awaits_loader(const struct hooks_space *space, pid_t tid)
{
    SCOPED_BUFFER vector = {0};
    uint64_t base = 0;

    procfs_read(tid, "auxv", &vector);
    for (size_t i = 0; i < vector.size / sizeof(Elf64_auxv_t); i++) {
        const Elf64_auxv_t *entry = (const Elf64_auxv_t *)(void *)vector.data + i;

        base = entry->a_type == AT_BASE ? entry->a_un.a_val : base;
    }
    FOR_EACH_HOOKED (object, space)
        if (base && object->choice->has_loader_hook)
            return true;
    return false;
}

static void admit_gap(struct hooks *hooks, const struct tracee *tracee)
{
    const struct hooks_space *space = tracee->space->hooks;

    emit_gap(hooks->trace, GAP_MISSED_FUNCTIONS);
    if (!space->is_retired || hooks->has_complained || hooks->trace->options->quiet ||
        hooks->trace->refusal.text[0])
        return;
    hooks->has_complained = true;
    notice("process %d (%s) %s, so its functions have no hooks", tracee->process->pid, tracee->name,
           space->obstacle.text);
}

/* Returns whether all its code has hooks now. */
static bool try_to_hook(struct hooks *hooks, struct tracee *tracee)
{
    struct hooks_space *space = tracee->space->hooks;
    enum outcome outcome;
    struct error error;

    judge_command(hooks, tracee, false);
    /* Once calls are owed, the handler must not run without hooks. */
    if (hooks->trace->refusal.text[0] || (!space->is_counting && !suitable_moment(tracee)))
        return false;
    do
        outcome = install_hooks(hooks, tracee, &error);
    while (outcome == OUTCOME_PLANNING);
    if (outcome == OUTCOME_REFUSED)
        space_retire(space, error.text);
    if (outcome != OUTCOME_DONE)
        return false;
    hooks->has_hooked = space->is_counting = true;
    space->uncovered_since = 0;
    if (!hooks->chooser->globs.is_judged && !awaits_loader(space, tracee->tid))
        judge_command(hooks, tracee, true);
    return true;
}

static bool has_slots_for_all(const struct hooks_space *space)
{
    return space->shared && space->space->users <= space->shared->taken.size;
}

static void wait_or_run(struct hooks *hooks, struct tracee *tracee)
{
    struct hooks_space *space = tracee->space->hooks;
    struct trace *trace = hooks->trace;
    uint64_t now = clock_now();

    space->uncovered_since = space->uncovered_since ?: now;
    bool is_late =
        now > space->uncovered_since + (space->is_counting ? LONGEST_WAIT : LONGEST_ATTACH);

    /* A stop that holds a signal cannot be kept, since the signal would be lost. */
    if (is_late || (space->is_counting && tracee->stop_signal && !has_slots_for_all(space)))
        admit_gap(hooks, tracee);
    if (is_late || !space->is_counting || tracee->stop_signal) {
        trace_check_by(trace, now + (is_late ? LONGEST_WAIT : ATTACH_RETRY_TIME));
        return;
    }
    tracee->hooks->is_waiting = true;
    tracee->delayed_until = now + RETRY_TIME;
    trace_check_by(trace, tracee->delayed_until);
    ptrace_acknowledge(tracee->tid);
}

void coverage_prepare(struct hooks *hooks, struct tracee *tracee)
{
    struct hooks_space *space = tracee->space->hooks;
    bool may_call =
        !tracee->remainder && (tracee->reader.at_exit || tracee->reader.kind == STOP_TRAP);

    if (space->awaited == tracee->hooks)
        return;
    if (space->shared && !has_slots_for_all(space) && may_call)
        removal_unhook(hooks, tracee, 0, true);
    bool is_covered = space->is_current || (may_call && !space->is_retired && !space->awaited &&
                                            try_to_hook(hooks, tracee));

    if (space->is_retired) {
        if (!hooks->has_hooked && live_needs_functions(hooks->trace->options))
            policy_refuse(hooks->trace, tracee, "cannot put hooks in functions",
                          space->obstacle.text);
        admit_gap(hooks, tracee);
    } else if (!hooks->trace->refusal.text[0] && (!is_covered || !has_slots_for_all(space))) {
        wait_or_run(hooks, tracee);
    }
}

void coverage_watch(struct hooks *hooks, struct tracee *tracee)
{
    const struct hooks_space *space = tracee->space->hooks;

    if (space->shared && !space->is_retired && !thread_watch(hooks, tracee->hooks))
        admit_gap(hooks, tracee);
}

void coverage_check_task(struct hooks *hooks, struct tracee *tracee)
{
    const struct hooks_space *space = tracee->space->hooks;

    if (tracee->hooks->is_waiting) {
        tracee->delayed_until = 0;
        gate_resume(hooks->trace, tracee, 0);
    } else if (space->uncovered_since && !space->is_retired && !hooks->is_withdrawing &&
               tracee_is_visible(tracee) && tracee->call.state == OUTSIDE_CALL &&
               !tracee->is_stopped && !tracee->job_stopped) {
        /* It may make no call at whose exit we could try again. */
        tracee_interrupt(tracee);
    }
}

void coverage_conclude(struct hooks *hooks)
{
    FOR_EACH_TRACEE (tracee, &hooks->trace->tracees)
        if (tracee_is_visible(tracee) && !tracee->space->hooks->is_counting && !tracee->job_stopped)
            admit_gap(hooks, tracee);
}
