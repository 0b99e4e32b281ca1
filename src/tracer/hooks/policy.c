#include "tracer/hooks/policy.h"

#include "os/ptrace/tracee_memory.h"
#include "tracer/core/detach.h"
#include "tracer/core/job.h"
#include "tracer/hooks/advice.h"
#include "tracer/hooks/catalog.h"
#include "tracer/hooks/census.h"
#include "tracer/hooks/install.h"
#include "tracer/hooks/space.h"
#include "tracer/hooks/suitable.h"

/* A process is hooked once its stops have cost about what hooking will, which is more if it has
 * large objects to plan. The shared libraries are planned ahead, once the stops of
 * the whole trace have cost about what that will. */
enum { STOPS_TO_PREPARE = 1024, CALLS_TO_HOOK = 256, CALLS_TO_PLAN_LARGE = 1024 };
enum { CALLS_TO_REFRESH = 32, CALLS_TO_RETRY = 8, MOST_SETBACKS = 8 };
/* A call that stops in any case costs more from a hook. */
enum { STOPPING_CALL_WEIGHT = 4 };
#define COUNTING_TIME SECOND

void policy_note_setback(struct hooks_space *space)
{
    space->setbacks = MIN(space->setbacks + 1, MOST_SETBACKS);
    space->stopped_calls = 0;
}

void policy_note_stopping_call(struct hooks_space *space)
{
    if (!space->shared && !space->is_retired)
        space->stopped_calls -= MIN(space->stopped_calls, STOPPING_CALL_WEIGHT);
}

static void complain(struct hooks *hooks, const struct tracee *tracee)
{
    const struct live_options *options = hooks->trace->options;
    const char *reason = tracee->space->hooks->obstacle.text;

    if (hooks->has_complained || hooks->trace->refusal.text[0] ||
        (options->quiet && !hooks->is_named))
        return;
    hooks->has_complained = true;
    notice("process %d (%s) %s, so each of its calls stops it%s", tracee->process->pid,
           tracee->name, reason, advice_on_filter(options));
}

void policy_refuse(struct trace *trace, const struct tracee *tracee, const char *what,
                   const char *reason)
{
    if (trace->refusal.text[0])
        return;
    error_set(&trace->refusal, "%s: process %d (%s) %s", what, tracee->process->pid, tracee->name,
              reason);
    if (trace->job)
        job_terminate(trace);
    else
        detach_request(trace, GOAL_LEAVE);
}

/* What a killed tracer has left goes only with hooks of our own, so such a process gets them at its
 * first call, however few it makes. */
static bool has_leftovers(const struct hooks *hooks, const struct tracee *tracee)
{
    struct hooks_space *space = tracee->space->hooks;
    uint8_t byte;
    bool denied;

    if (!space->counted_since && !space->has_stub && !hooks->trace->job)
        space->has_leftovers = tracee_memory_read(tracee->tid, WINDOW_START, &byte, 1, &denied);
    space->has_leftovers &= !space->has_stub && !space->is_retired;
    return space->has_leftovers;
}

static bool is_due(struct hooks *hooks, const struct tracee *tracee)
{
    struct hooks_space *space = tracee->space->hooks;
    bool is_eager = hooks->is_named || has_leftovers(hooks, tracee);
    unsigned needed = space->is_retired ? CALLS_TO_COMPLAIN
                      : space->shared
                          ? CALLS_TO_REFRESH
                          : (space->may_plan_large ? CALLS_TO_PLAN_LARGE + 0U : CALLS_TO_HOOK)
                                << space->setbacks;

    if (hooks->trace->now > space->counted_since + COUNTING_TIME) {
        space->counted_since = hooks->trace->now;
        space->stopped_calls = 0;
    }
    if (is_eager && !space->setbacks)
        return true;
    if (++space->stopped_calls < needed)
        return false;
    space->stopped_calls = needed - CALLS_TO_RETRY;
    return true;
}

void policy_try_to_hook(struct hooks *hooks, struct tracee *tracee)
{
    struct hooks_space *space = tracee->space->hooks;
    enum outcome outcome = OUTCOME_REFUSED;
    struct error error;

    if (!hooks->is_prepared && hooks->trace->cpu.stops >= STOPS_TO_PREPARE &&
        !catalog_is_working(hooks->catalog)) {
        hooks->is_prepared = true;
        census_prepare(hooks, tracee->tid);
    }
    if (!is_due(hooks, tracee) || catalog_is_working(hooks->catalog))
        return;
    if (!suitable_moment(tracee)) {
        /* Try at the very next call, or a loop could bring each try to the same one. */
        space->stopped_calls += CALLS_TO_RETRY;
        return;
    }
    if (!space->is_retired) {
        do
            outcome = install_hooks(hooks, tracee, &error);
        while (outcome == OUTCOME_PLANNING && hooks->is_named);
    }
    space->may_plan_large |= outcome == OUTCOME_LARGE;
    hooks->has_hooked |= outcome == OUTCOME_DONE;
    if (outcome == OUTCOME_REFUSED && hooks->is_named && !hooks->has_hooked)
        policy_refuse(hooks->trace, tracee, "the fast engine cannot be used",
                      space->is_retired ? space->obstacle.text : error.text);
    if (outcome == OUTCOME_REFUSED && !space->is_retired)
        space_retire(space, error.text);
    else if (outcome == OUTCOME_REFUSED)
        complain(hooks, tracee);
    if (outcome == OUTCOME_LATER && ++space->failures % MOST_SETBACKS == 0)
        policy_note_setback(space);
}
