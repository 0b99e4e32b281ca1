#include "tracer/functions/family.h"

#include "tracer/core/emit.h"
#include "tracer/core/gate.h"
#include "tracer/core/restart.h"
#include "tracer/core/sync_step.h"
#include "tracer/functions/image.h"
#include "tracer/functions/sigtrap.h"
#include "tracer/functions/sweep.h"

static const struct feature feature;

bool breakpoints_create(struct trace *trace, struct error *error)
{
    const struct live_options *options = trace->options;

    if (!live_wants_functions(options))
        return true;
    if (step_obstacle)
        return error_set(error, "cannot put breakpoints in functions: %s", step_obstacle);
    if (options->engine != ENGINE_AUTO && options->engine != ENGINE_PTRACE)
        return error_set(error, "breakpoints in functions need --engine=ptrace");
    struct breakpoints *breakpoints = memory_zeroed(1, sizeof *breakpoints);

    breakpoints->glob_states =
        memory_zeroed(options->functions.count + options->halting_functions.count, 1);
    breakpoints->sees_all_calls = gate_wants_calls(options);
    trace->breakpoints = breakpoints;
    trace->needs.seizes_children = trace->needs.living_tracer = true;
    trace_add_feature(trace, &feature, trace);
    return true;
}

static struct stepper *join(struct tracee *tracee, struct image *image)
{
    struct stepper *stepper = memory_zeroed(1, sizeof *stepper);

    stepper->tracee = tracee;
    stepper->image = image;
    stepper->call.number = -1;
    tracee->space->image = image;
    tracee->stepper = stepper;
    return stepper;
}

void breakpoints_forget(struct tracee *tracee)
{
    struct stepper *stepper = tracee->stepper;

    if (!stepper)
        return;
    tracee->stepper = NULL;
    vector_free(&stepper->activations);
    free(stepper);
}

struct stepper *stepper_at_stop(struct trace *trace, struct tracee *tracee)
{
    if (!tracee->stepper) {
        sigtrap_learn_mask(join(tracee, tracee->space->image ?: image_create(tracee->tid)));
        tracee->stepper->image->is_retired |= trace->breakpoints->is_lifted;
    }
    return tracee->stepper;
}

void breakpoints_birth(struct trace *trace, struct tracee *parent, struct tracee *child)
{
    if (!parent || (!parent->stepper && trace->stage == STAGE_STARTING))
        return;
    const struct stepper *maker = stepper_at_stop(trace, parent);
    struct image *image = maker->image;

    if (child->space != parent->space)
        image = child->space->image ?: image_copy(image, child->tid, maker->changed_unseen);
    struct stepper *stepper = join(child, image);

    stepper->mask = maker->mask;
    stepper->is_unchecked = trace->breakpoints->is_lifted;
    if (parent->process == child->process)
        return;
    child->process->trap_action = parent->process->trap_action;
    /* Another thread's hit may have reset the action just as the kernel copied it. */
    child->process->owes_trap_action =
        parent->process->owes_trap_action ||
        (parent->process->tracees > 1 && parent->process->trap_action.handler != TRAP_DEFAULT);
    stepper->handlers = maker->handlers;
    vector_add_all(&stepper->activations, maker->activations.items, maker->activations.count);
    if (image->memory < 0)
        emit_gap(trace, GAP_NO_BREAKPOINTS);
}

static int state_of(const struct tracee *tracee)
{
    struct procfs_status status;

    return procfs_status(tracee->tid, &status) ? status.state : 'X';
}

/* Restoring SIG_IGN would discard another thread's pending hit. Those have all been interrupted. */
static bool others_have_no_hit(const struct trace *trace, const struct stepper *stepper)
{
    uint64_t deadline = clock_now() + SYNC_STEP_PATIENCE;

    FOR_EACH_TRACEE (other, &trace->tracees) {
        if (other->process != stepper->tracee->process || !other->stepper ||
            other->stepper == stepper || !other->stepper->is_unchecked)
            continue;
        while (state_of(other) == 'R')
            if (!sync_step_pause(deadline))
                return false;
        if (ptrace_is_queued(other->tid, SIGTRAP))
            return false;
    }
    return true;
}

void stepper_end_stop(const struct trace *trace, struct stepper *stepper, bool may_run_errand)
{
    struct tracee *tracee = stepper->tracee;

    stepper->changed_unseen = stepper->seen_changes != stepper->image->changes;
    stepper->seen_changes = stepper->image->changes;
    if (tracee->process->owes_trap_action &&
        (tracee->process->tracees == 1 || stepper->is_unchecked)) {
        if (!may_run_errand) {
            /* Its call is followed to the exit, and not put off, which would use up this trap. */
            tracee->awaits_last_stop &= !stepper->is_unchecked;
            tracee_interrupt(tracee);
            return;
        }
        if (others_have_no_hit(trace, stepper))
            sigtrap_settle(stepper);
    }
    if (stepper->is_unchecked && stepper->image->owes_unmapping) {
        if (!may_run_errand) {
            tracee_interrupt(tracee);
            return;
        }
        sweep_at_stop(trace, stepper);
    }
    stepper->is_unchecked = false;
}

bool breakpoints_let_go(struct tracee *tracee)
{
    struct image *image = tracee->stepper ? tracee->stepper->image : NULL;

    if (!image || image->is_retired)
        return true;
    /* One whose memory is closed to us keeps its breakpoints, and so needs us. */
    if (tracee->space->users > 1 || (image->memory < 0 && image->breakpoints.count))
        return false;
    image_retire(image);
    return true;
}

/* Nothing sleeps or makes a call between a breakpoint and its stop, and waking a thread that does
 * may disturb it. But a call may be making a child that has the breakpoints. */
static bool needs_checking(const struct tracee *tracee)
{
    const struct pending_call *call = &tracee->call;

    if (call->state == IN_INTERRUPTED_CALL)
        return !tracee->job_stopped;
    if (tracee->process->owes_trap_action)
        return true;
    if (call->state == IN_CALL && !(call->row && call->row->classes & CLASS_PROCESS))
        return false;
    return state_of(tracee) != 'S';
}

static void ask_to_stop(struct tracee *tracee)
{
    tracee->stepper->is_unchecked = true;
    if (tracee->call.state == IN_INTERRUPTED_CALL)
        return; /* it is on its way to a stop */
    /* If it is at the entry of a call, that must be put off, or we would cut it short. */
    tracee->awaits_last_stop |= tracee->stops_at_calls && tracee->call.state == OUTSIDE_CALL;
    tracee_interrupt(tracee);
}

void breakpoints_lift(struct trace *trace)
{
    if (trace->breakpoints->is_lifted)
        return;
    trace->breakpoints->is_lifted = true;
    /* These must not run without the breakpoints that hide SIGTRAP's real action from them. */
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (tracee->stepper && tracee->process->owes_trap_action && needs_checking(tracee))
            ask_to_stop(tracee);
    }
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (!tracee->stepper)
            continue;
        image_retire(tracee->stepper->image);
        tracee->stepper->image->owes_unmapping = tracee->stepper->image->areas.count;
    }
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (tracee->stepper && !tracee->stepper->is_unchecked &&
            (needs_checking(tracee) || !sweep_locate(tracee->stepper)))
            ask_to_stop(tracee);
    }
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (tracee->stepper && sweep_needs_waking(trace, tracee->stepper))
            ask_to_stop(tracee);
    }
}

bool breakpoints_unsettled(const struct trace *trace, bool surely)
{
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        if (!tracee->process || (tracee->stepper && tracee->stepper->is_unchecked)) {
            int state = state_of(tracee);

            if (state == 'R' || state == 't' || (!surely && state != 'Z' && state != 'X'))
                return true;
        }
    }
    return false;
}

static enum verdict at_stop(void *trace, struct tracee *tracee, struct stop *stop)
{
    *stop = breakpoints_at_stop(trace, tracee, *stop);
    return VERDICT_PASS;
}

/* Calls stop only where we or the outputs need them, which breakpoints_watch_calls knows. */
static bool before_resume(void *trace, struct tracee *tracee, bool would_stop, bool must_stop)
{
    return must_stop || (would_stop && tracee->call.state == IN_CALL) ||
           breakpoints_watch_calls(trace, tracee);
}

static void at_birth(void *trace, struct tracee *parent, struct tracee *child)
{
    breakpoints_birth(trace, parent, child);
}

static void forget_task(void *trace, struct tracee *tracee)
{
    (void)trace;
    breakpoints_forget(tracee);
}

static void forget_space(void *trace, struct address_space *space)
{
    (void)trace;
    if (space->image)
        image_free(space->image);
}

static bool let_go(void *trace, struct tracee *tracee, int signal)
{
    (void)trace;
    (void)signal;
    return breakpoints_let_go(tracee);
}

static void withdraw(void *trace)
{
    breakpoints_lift(trace);
}

static bool is_withdrawn(void *trace, bool overdue)
{
    return !breakpoints_unsettled(trace, overdue);
}

static bool before_attach(void *state, struct error *error)
{
    struct trace *trace = state;

    (void)error;
    for (size_t i = 0; i < trace->options->pid_count; i++)
        breakpoints_study(trace, trace->options->pids[i]);
    return true;
}

static bool after_attach(void *trace, struct error *error)
{
    return breakpoints_check_seized(trace, error);
}

static void at_start(void *trace)
{
    breakpoints_guard(trace);
}

static const struct feature feature = {
    .before_attach = before_attach,
    .after_attach = after_attach,
    .at_start = at_start,
    .at_stop = at_stop,
    .before_resume = before_resume,
    .at_birth = at_birth,
    .forget_task = forget_task,
    .forget_space = forget_space,
    .let_go = let_go,
    .withdraw = withdraw,
    .is_withdrawn = is_withdrawn,
};
