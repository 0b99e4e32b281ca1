/* Joins the engine to the core. */
#include "tracer/core/call.h"
#include "tracer/core/gate.h"
#include "tracer/core/restart.h"
#include "tracer/hooks/advice.h"
#include "tracer/hooks/call_rules.h"
#include "tracer/hooks/catalog.h"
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
#include "tracer/hooks/thread.h"

/* A thread that makes no more calls than this gains nothing from a slot. */
enum { CALLS_OF_BRIEF_THREAD = 12 };
#define REMOVAL_PATIENCE (500 * MILLISECOND)
#define REMINDER_TIME (20 * MILLISECOND)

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
    handlers_note_signal(thread, registers_stack(&registers));
    return false;
}

static enum verdict at_stop(void *state, struct tracee *tracee, struct stop *stop)
{
    struct hooks *hooks = state;
    struct hooks_thread *thread = tracee->hooks;
    struct hooks_space *space = space_of(thread);
    bool is_at_call =
        stop->kind == STOP_CALL || stop->kind == STOP_BIRTH || stop->kind == STOP_EXEC;

    thread->has_served_call = false;
    if (!thread->is_checked && !thread_check_slot(thread))
        space_retire(space, "uses the GS register");
    thread->is_checked = true;
    if ((thread->slot || (!is_at_call && (space->has_stub || stop->kind == STOP_SIGNAL))) &&
        take_back(hooks, thread, stop->kind == STOP_SIGNAL ? stop->status : 0))
        *stop = (struct stop){stop->tid, STOP_SIGNAL, 0, stop->time};
    if (thread->has_returned) {
        thread->has_returned = false;
        return VERDICT_RETURNED;
    }
    /* A thread in a group-stop does not come to before_resume, so unhook here. */
    if (stop->kind == STOP_GROUP && space->must_unhook && removal_unhook(hooks, tracee, 0, false))
        return VERDICT_RESUME;
    return VERDICT_PASS;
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
        (position_settle(space, &registers, false) || registers_instruction(&registers) == site))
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
    thread->has_served_call = tracee->reader.at_exit && !call_is(call, CALL_rt_sigreturn);
    files_leave_call(state, thread);
    if (space_of(thread)->shared)
        shared_note_stop(space_of(thread)->shared);
}

static void file_known(void *state, struct tracee *tracee, int fd, const struct file_facts *facts)
{
    (void)state;
    files_note_known(tracee->hooks, fd, facts);
}

static bool before_resume(void *state, struct tracee *tracee, bool would_stop, bool must_stop)
{
    struct hooks *hooks = state;
    struct hooks_thread *thread = tracee->hooks;
    struct hooks_space *space = space_of(thread);
    bool may_go = thread->has_served_call && tracee->call.state == OUTSIDE_CALL && !must_stop &&
                  would_stop && !hooks->is_withdrawing && !tracee->is_interrupted;

    if (space->shared && space->watched_changes != tracee->space->watched_changes)
        install_guards(space);
    if (hooks->tracks_files && hooks->trace->gaps & 1U << GAP_IO_URING && !space->is_retired &&
        (call_is(&tracee->call, CALL_io_uring_setup) ||
         call_is(&tracee->call, CALL_io_uring_enter)))
        space_retire(space, "has an io_uring that can close its files unseen");
    if (space->must_unhook && (tracee->reader.at_exit || tracee->reader.kind == STOP_TRAP))
        removal_unhook(hooks, tracee, 0, false);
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

    *thread = (struct hooks_thread){
        .tracee = child,
        .is_checked = is_born,
        .is_vetted = is_born && parent->hooks->is_vetted,
        .backoff = is_born && !hooks->is_named ? CALLS_OF_BRIEF_THREAD : 0,
        .signals = is_born ? is_fork && parent->hooks->signals : 1,
    };
    if (!child->space->hooks)
        space_create(hooks, child->space, is_fork ? parent->space->hooks : NULL);
    /* What the stub knows of descriptors is kept for each address space. */
    if (parent && child->space != parent->space && child->descriptors == parent->descriptors &&
        hooks->tracks_files) {
        space_retire(parent->space->hooks, "shares its descriptors with another process");
        space_retire(child->space->hooks, "shares its descriptors with another process");
    }
}

static void forget_task(void *state, struct tracee *tracee)
{
    struct hooks_thread *thread = tracee->hooks;

    if (thread->slot)
        thread_drop_slot(state, thread);
    files_end_closing(thread);
    free(thread);
    tracee->hooks = NULL;
}

static void forget_space(void *state, struct address_space *space)
{
    space_free(state, space->hooks);
}

/* A task that shares memory with a followed task stays traced until it execs, since we must be able
 * to stop it while code is patched. */
static bool let_go(void *state, struct tracee *tracee, int signal)
{
    const struct hooks_space *space = tracee->space->hooks;
    enum stop_kind kind = tracee->reader.kind;

    FOR_EACH_IN_SPACE (other, tracee->space)
        if (tracee_is_visible(other) && other != tracee)
            return false;
    if (space->has_stub && kind != STOP_BIRTH && kind != STOP_EXEC)
        removal_unhook(state, tracee, signal, true);
    return !space->has_stub;
}

static void withdraw(void *state)
{
    struct hooks *hooks = state;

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

static bool is_withdrawn(void *state, bool overdue)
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

static const struct feature feature = {
    .at_stop = at_stop,
    .before_entry = before_entry,
    .at_entry = at_entry,
    .at_exit = at_exit,
    .file_known = file_known,
    .before_resume = before_resume,
    .at_birth = at_birth,
    .forget_task = forget_task,
    .forget_space = forget_space,
    .let_go = let_go,
    .catch_up = catch_up,
    .deadline = deadline,
    .withdraw = withdraw,
    .is_withdrawn = is_withdrawn,
};

static const char *find_obstacle(const struct trace *trace)
{
    const struct live_options *options = trace->options;

    if (live_wants_functions(options))
        return "breakpoints change the same code";
    if (options->halting_calls || options->halting_signals)
        return "--stop-on leaves the program to a debugger";
    if (options->wants & WANT_SAMPLES)
        return "samples would find threads in its hooks";
    if (!call_rules_spare_stops(trace))
        return "what is asked for needs a stop at every call";
    return NULL;
}

bool hooks_create(struct trace *trace, struct error *error)
{
    const struct live_options *options = trace->options;
    bool is_named = options->engine == ENGINE_FAST;

    if ((!is_named && options->engine != ENGINE_AUTO) || trace->spares_calls || trace->untraced)
        return true;
    if (hook_obstacle())
        return advice_create(trace, hook_obstacle(), error);
    const char *obstacle = find_obstacle(trace);

    if (obstacle)
        return !is_named || error_set(error, "the fast engine cannot be used: %s", obstacle);
    struct hooks *hooks = memory_zeroed(1, sizeof *hooks);

    *hooks = (struct hooks){
        .trace = trace,
        .is_named = is_named,
        .tracks_files = files_are_wanted(options),
        .uses_tsc = tsc_is_trusted(),
        .plans = memory_zeroed(1, sizeof *hooks->plans),
        .catalog = catalog_create(),
    };
    if (hooks->uses_tsc)
        tsc_start(&hooks->tsc);
    trace->needs.records_calls = trace->needs.seizes_children = true;
    trace->needs.hides_descriptors = !hooks->tracks_files && !(options->wants & WANT_ALL_CALLS);
    trace_add_feature(trace, &feature, hooks);
    return true;
}
