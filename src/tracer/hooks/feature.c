/* Joins the engine to the core. */
#include "tracer/core/call.h"
#include "tracer/core/gate.h"
#include "tracer/core/restart.h"
#include "tracer/functions/activation.h"
#include "tracer/hooks/advice.h"
#include "tracer/hooks/arrival.h"
#include "tracer/hooks/call_rules.h"
#include "tracer/hooks/catalog.h"
#include "tracer/hooks/coverage.h"
#include "tracer/hooks/drain.h"
#include "tracer/hooks/files.h"
#include "tracer/hooks/guard.h"
#include "tracer/hooks/handlers.h"
#include "tracer/hooks/hooks.h"
#include "tracer/hooks/install.h"
#include "tracer/hooks/policy.h"
#include "tracer/hooks/position.h"
#include "tracer/hooks/removal.h"
#include "tracer/hooks/shared.h"
#include "tracer/hooks/space.h"
#include "tracer/hooks/stops.h"
#include "tracer/hooks/thread.h"
#include "tracer/hooks/withdrawal.h"

/* A thread that makes no more calls than this gains nothing from a slot. */
enum { CALLS_OF_BRIEF_THREAD = 12 };

static void answer_doorbell(struct hooks *hooks, const struct hooks_space *space)
{
    FOR_EACH_IN_SPACE (tracee, space->space) {
        struct hooks_thread *thread = tracee->hooks;

        if (!thread->slot)
            continue;
        uint32_t request = __atomic_load_n(&thread->slot->request, __ATOMIC_ACQUIRE);

        if (request == REQUEST_STOP && !tracee->is_interrupted && !tracee->is_stopped)
            tracee_interrupt(tracee);
        if (request == REQUEST_ROOM ||
            thread->head != __atomic_load_n(&thread->slot->head, __ATOMIC_ACQUIRE))
            drain_watch(hooks, thread);
    }
}

static void catch_up(void *state, uint64_t now, uint64_t until)
{
    struct hooks *hooks = state;

    (void)now;
    if (shared_any_rang())
        for (const struct hooks_space *space = hooks->spaces; space; space = space->next)
            if (space->shared && shared_answer(space->shared))
                answer_doorbell(hooks, space);
    drain_all(hooks, until);
}

static uint64_t deadline(const void *state)
{
    const struct hooks *hooks = state;

    return hooks->awake.count ? hooks->next_drain : NEVER;
}

/* Moves a call that is made from a trampoline to the program's own address, so that the trampoline
 * can be unmapped while the thread sleeps. */
static void move_to_site(struct hooks_thread *thread, struct event_call *seen)
{
    const struct hooks_space *space = space_of(thread);
    uint64_t site = position_of_call(space, seen->instruction);
    struct registers registers;

    thread->calls_in_trampoline = site != seen->instruction;
    if (thread->calls_in_trampoline && registers_get(thread->tracee->tid, &registers) &&
        (position_settle(thread, &registers, SETTLE_AT_STOP) ||
         registers_instruction(&registers) == site))
        thread->calls_in_trampoline = !registers_set(thread->tracee->tid, &registers);
    seen->instruction = site;
}

static enum verdict before_entry(void *state, struct tracee *tracee, struct event_call *seen)
{
    struct hooks *hooks = state;
    struct hooks_thread *thread = tracee->hooks;
    struct hooks_space *space = space_of(thread);
    const struct call_row *row = call_by_number(seen->abi, seen->number);

    if (space->has_stub)
        move_to_site(thread, seen);
    if (!row || seen->abi != ABI_NATIVE || !guard_before_call(hooks, thread, row, seen->args))
        return VERDICT_PASS;
    if (!space->has_stub) {
        space_forget_vetting(space);
        return VERDICT_PASS;
    }
    policy_note_setback(space);
    space->awaited = thread;
    return removal_unhook(hooks, tracee, 0, true) ? VERDICT_RESUME : VERDICT_PASS;
}

static bool at_entry(void *state, struct tracee *tracee)
{
    struct hooks *hooks = state;
    struct hooks_thread *thread = tracee->hooks;
    struct hooks_space *space = space_of(thread);
    const struct pending_call *call = &tracee->call;

    if (call_is(call, CALL_rt_sigreturn))
        handlers_note_return(thread);
    thread->activations.futex_calls += call_is(call, CALL_futex);
    thread->is_changing = call->row && guard_is_changing(call->row);
    files_enter_call(hooks, thread);
    if (!call_rules_provide(hooks, &call->event))
        policy_note_stopping_call(space);
    return false;
}

static void at_exit(void *state, struct tracee *tracee)
{
    struct hooks_thread *thread = tracee->hooks;
    const struct pending_call *call = &tracee->call;

    thread->is_changing = thread->calls_in_trampoline = false;
    /* After rt_sigreturn the thread may be anywhere, even past an entry hook. */
    thread->is_between_calls = tracee->reader.at_exit && !call_is(call, CALL_rt_sigreturn);
    if (call_is(call, CALL_rt_sigreturn))
        arrival_note_sigreturn(thread);
    if (space_of(thread)->awaited == thread)
        space_of(thread)->awaited = NULL;
    files_leave_call(state, thread);
    if (space_of(thread)->shared)
        shared_note_stop(space_of(thread)->shared);
}

static void file_known(void *state, struct tracee *tracee, int fd, const struct file_facts *facts)
{
    (void)state;
    files_note_known(tracee->hooks, fd, facts);
}

/* Returns false if it runs free. */
static bool resume_with_functions(struct hooks *hooks, struct hooks_thread *thread, bool may_go)
{
    struct tracee *tracee = thread->tracee;
    const struct hooks_space *space = space_of(thread);

    thread->is_waiting = false;
    if (tracee->reader.inside || hooks->is_withdrawing || !trace_reports_on(hooks->trace, tracee))
        return true;
    coverage_prepare(hooks, tracee);
    if (thread->is_waiting)
        return true;
    if (may_go && space->is_current && !tracee->is_interrupted && thread_set_free(hooks, thread))
        return false;
    coverage_watch(hooks, tracee);
    return true;
}

static bool before_resume(void *state, struct tracee *tracee, bool would_stop, bool must_stop)
{
    struct hooks *hooks = state;
    struct hooks_thread *thread = tracee->hooks;
    struct hooks_space *space = space_of(thread);
    bool may_go = thread->is_between_calls && tracee->call.state == OUTSIDE_CALL && !must_stop &&
                  would_stop && !hooks->is_withdrawing && !tracee->is_interrupted;

    if (space->shared && space->watched_changes != tracee->space->watched_changes)
        install_guards(space);
    if (hooks->tracks_files && hooks->trace->gaps & 1U << GAP_IO_URING && !space->is_retired &&
        (call_is(&tracee->call, CALL_io_uring_setup) ||
         call_is(&tracee->call, CALL_io_uring_enter)))
        space_keep_to_stops(space, "has an io_uring that can close its files unseen");
    if (space->must_unhook && (tracee->reader.at_exit || tracee->reader.kind == STOP_TRAP))
        removal_unhook(hooks, tracee, 0, false);
    if (hooks->chooser)
        return resume_with_functions(hooks, thread, may_go) && would_stop;
    if (!may_go || space->must_unhook)
        return would_stop;
    if (!space->is_current)
        policy_try_to_hook(hooks, tracee);
    return !space->is_current || !thread_set_free(hooks, thread);
}

static void at_birth(void *state, struct tracee *parent, struct tracee *child)
{
    struct hooks *hooks = state;
    struct hooks_thread *thread = child->hooks = memory_zeroed(1, sizeof *thread);
    bool is_born = parent && parent->is_stopped && parent->reader.kind == STOP_BIRTH;
    bool is_fork = is_born && child->space != parent->space;

    /* Its GS base is still to be checked: it may have inherited a killed tracer's slot before its
     * parent's first stop. */
    *thread = (struct hooks_thread){
        .tracee = child,
        .activations.tracee = child,
        .is_vetted = is_born && parent->hooks->is_vetted,
        .backoff = is_born && !hooks->is_named ? CALLS_OF_BRIEF_THREAD : 0,
        .signals = is_born ? is_fork && parent->hooks->signals : 1,
    };
    if (!child->space->hooks)
        space_create(hooks, child->space, is_fork ? parent->space->hooks : NULL);
    /* What the stub knows of descriptors is kept for each address space. */
    if (parent && child->space != parent->space && child->descriptors == parent->descriptors &&
        hooks->tracks_files) {
        space_keep_to_stops(parent->space->hooks, "shares its descriptors with another process");
        space_keep_to_stops(child->space->hooks, "shares its descriptors with another process");
    }
}

static void forget_task(void *state, struct tracee *tracee)
{
    struct hooks_thread *thread = tracee->hooks;

    if (thread->slot)
        thread_drop_slot(state, thread);
    files_end_closing(thread);
    if (space_of(thread)->awaited == thread)
        space_of(thread)->awaited = NULL;
    activation_free(&thread->activations);
    free(thread);
    tracee->hooks = NULL;
}

static void forget_space(void *state, struct address_space *space)
{
    space_free(state, space->hooks);
}

static bool before_attach(void *state, struct error *error)
{
    struct hooks *hooks = state;

    (void)error;
    if (hooks->chooser)
        coverage_study(hooks);
    return true;
}

static bool after_attach(void *state, struct error *error)
{
    struct hooks *hooks = state;

    return !hooks->chooser || coverage_judge_seized(hooks, error);
}

/* Whether a lock was contended shows in its thread's calls. */
static bool must_stop_at(const void *state, const struct call_row *row)
{
    const struct hooks *hooks = state;

    return hooks->trace->options->wants & WANT_LOCK_HOLDS && row && row->id == CALL_futex;
}

static void check_task(void *state, struct tracee *tracee)
{
    struct hooks *hooks = state;

    if (hooks->chooser && tracee->hooks)
        coverage_check_task(hooks, tracee);
}

static const struct feature feature = {
    .before_attach = before_attach,
    .after_attach = after_attach,
    .must_stop_at = must_stop_at,
    .at_stop = stops_serve,
    .before_entry = before_entry,
    .at_entry = at_entry,
    .at_exit = at_exit,
    .file_known = file_known,
    .before_resume = before_resume,
    .at_birth = at_birth,
    .forget_task = forget_task,
    .forget_space = forget_space,
    .let_go = withdrawal_let_go,
    .catch_up = catch_up,
    .check_task = check_task,
    .deadline = deadline,
    .withdraw = withdrawal_withdraw,
    .is_withdrawn = withdrawal_is_withdrawn,
};

static const char *find_obstacle(const struct trace *trace)
{
    const struct live_options *options = trace->options;

    if (options->engine == ENGINE_PTRACE)
        return "another engine is named";
    if (options->halting_calls || options->halting_signals)
        return "--stop-on leaves the program to a debugger";
    if (options->wants & WANT_SAMPLES && !live_wants_functions(options))
        return "samples would find threads in its hooks";
    if (!call_rules_spare_stops(trace))
        return "what is asked for needs a stop at every call";
    return NULL;
}

static struct chooser *create_chooser(struct trace *trace, bool skips_calls)
{
    struct chooser *chooser = memory_zeroed(1, sizeof *chooser);

    *chooser = (struct chooser){trace, globs_begin(trace->options), .skips_calls = skips_calls};
    if (!trace->options->command)
        chooser->globs.is_judged = true;
    return chooser;
}

bool hooks_create(struct trace *trace, struct error *error)
{
    const struct live_options *options = trace->options;
    bool is_named = options->engine == ENGINE_FAST;
    bool has_functions = live_wants_functions(options);

    if ((!is_named && options->engine != ENGINE_AUTO && !has_functions) || trace->spares_calls ||
        trace->untraced)
        return true;
    if (options->engine == ENGINE_SECCOMP)
        return error_set(error, "hooks in functions cannot go with a permanent seccomp filter; "
                                "leave out --engine=seccomp");
    if (hook_obstacle())
        return advice_create(trace, hook_obstacle(), error);
    const char *obstacle = find_obstacle(trace);

    if (obstacle && (is_named || !has_functions))
        return !is_named || error_set(error, "the fast engine cannot be used: %s", obstacle);
    struct hooks *hooks = memory_zeroed(1, sizeof *hooks);

    *hooks = (struct hooks){
        .trace = trace,
        .is_named = is_named,
        .chooser = has_functions ? create_chooser(trace, obstacle) : NULL,
        .calls_stop = obstacle,
        .tracks_files = !obstacle && files_are_wanted(options),
        .uses_tsc = tsc_is_trusted(),
        .plans = memory_zeroed(1, sizeof *hooks->plans),
    };
    hooks->catalog = catalog_create(hooks->chooser);
    if (hooks->uses_tsc)
        tsc_start(&hooks->tsc);
    trace->needs.seizes_children = true;
    trace->needs.records_calls = !obstacle;
    trace->needs.hides_descriptors =
        !obstacle && !hooks->tracks_files && !(options->wants & WANT_ALL_CALLS);
    trace_add_feature(trace, &feature, hooks);
    return true;
}
