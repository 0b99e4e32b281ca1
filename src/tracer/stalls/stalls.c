#include "tracer/stalls/stalls.h"

#include "base/array.h"
#include "base/memory.h"
#include "model/event_loop.h"
#include "tracer/core/code.h"
#include "tracer/core/emit.h"
#include "tracer/core/restart.h"

enum { MOST_OTHER_WAITS = 16 };

struct loop {
    uint64_t serial;
    enum loop_wait wait;
    int32_t epoll;
    unsigned other_waits; /* in a row, on another epoll */
    uint64_t left;        /* when its latest wait ended */
    uint64_t next_look;   /* or NEVER, before its first wait has ended */
    bool awaits_stop;
    UT_hash_handle hh;
};

struct stalls {
    struct trace *trace;
    struct loop *loops;
    size_t awaited_stops;
    bool is_withdrawing;
};

static struct loop *find(const struct stalls *stalls, const struct tracee *tracee)
{
    struct loop *loop;

    HASH_FIND(hh, stalls->loops, &tracee->serial, sizeof tracee->serial, loop);
    return loop;
}

static enum loop_wait pending_wait(const struct tracee *tracee)
{
    return event_loop_wait_of(&tracee->call.event, tracee->call.row);
}

static bool is_on_other_epoll(const struct loop *loop, const struct tracee *tracee)
{
    return loop->wait == LOOP_EPOLL && (int32_t)tracee->call.event.args[0] != loop->epoll;
}

static bool is_away(const struct loop *loop, const struct tracee *tracee)
{
    return tracee->call.state == OUTSIDE_CALL || pending_wait(tracee) < loop->wait ||
           is_on_other_epoll(loop, tracee);
}

/* The first comes early, so that a stall which is just long enough has a stack too. */
static void plan_look(const struct stalls *stalls, struct loop *loop, uint64_t now)
{
    loop->next_look = now + MAX(stalls->trace->options->stall_ns / 2, (now - loop->left) / 8);
    trace_check_by(stalls->trace, loop->next_look);
}

static void set_awaited(struct stalls *stalls, struct loop *loop, bool is_awaited)
{
    stalls->awaited_stops = stalls->awaited_stops - loop->awaits_stop + is_awaited;
    loop->awaits_stop = is_awaited;
}

static struct loop *add_loop(struct stalls *stalls, const struct tracee *tracee)
{
    struct loop *loop = memory_zeroed(1, sizeof *loop);

    *loop = (struct loop){.serial = tracee->serial, .next_look = NEVER};
    HASH_ADD(hh, stalls->loops, serial, sizeof loop->serial, loop);
    return loop;
}

/* Reading a large program's symbols would be a stall of our own making, so it is done before we
 * attach, or while the thread is on its way into its first wait. */
static void read_objects(struct code_map *map)
{
    code_map_invalidate(map);
    for (const struct region *region = code_map_next(map, 0); region;
         region = code_map_next(map, region->mapping.end))
        continue;
}

static bool before_attach(void *state, struct error *error)
{
    struct trace *trace = ((struct stalls *)state)->trace;

    (void)error;
    for (size_t i = 0; i < trace->options->pid_count; i++)
        read_objects(code_map_of_process(trace, trace->options->pids[i]));
    return true;
}

static bool at_entry(void *state, struct tracee *tracee)
{
    struct stalls *stalls = state;

    if (pending_wait(tracee) && trace_reports_on(stalls->trace, tracee) && !find(stalls, tracee)) {
        add_loop(stalls, tracee);
        read_objects(code_map_of(stalls->trace, tracee));
    }
    return false;
}

static void after_wait(void *state, struct tracee *tracee, uint64_t end)
{
    struct stalls *stalls = state;
    enum loop_wait wait = pending_wait(tracee);

    if (!wait || !trace_reports_on(stalls->trace, tracee))
        return;
    struct loop *loop = find(stalls, tracee) ?: add_loop(stalls, tracee);

    /* Another epoll is a handler's own, until it seems to have taken over. */
    if (wait < loop->wait ||
        (is_on_other_epoll(loop, tracee) && ++loop->other_waits < MOST_OTHER_WAITS))
        return;
    loop->other_waits = 0;
    loop->epoll = (int32_t)tracee->call.event.args[0];
    loop->wait = wait;
    loop->left = end;
    plan_look(stalls, loop, end);
}

static void send(const struct stalls *stalls, const struct tracee *tracee, uint32_t stack)
{
    if (stack)
        emit_plain(stalls->trace, tracee, EVENT_STALL, &(struct event_stall){.stack = stack},
                   sizeof(struct event_stall));
}

/* Nothing tells us of new code. */
static struct code_map *fresh_map(const struct stalls *stalls, const struct tracee *tracee)
{
    struct code_map *map = code_map_of(stalls->trace, tracee);

    code_map_invalidate(map);
    return map;
}

static void check_task(void *state, struct tracee *tracee)
{
    struct stalls *stalls = state;
    struct trace *trace = stalls->trace;
    struct loop *loop = find(stalls, tracee);
    struct event_call call;

    if (!loop || stalls->is_withdrawing || !trace_reports_on(trace, tracee) ||
        !is_away(loop, tracee))
        return;
    if (trace->now < loop->next_look) {
        trace_check_by(trace, loop->next_look);
        return;
    }
    plan_look(stalls, loop, trace->now);
    if (tracee->job_stopped || tracee->delayed_until || tracee->remainder)
        return;
    if (sleeper_read_call(tracee->tid, &call) && !procfs_is_awake(tracee->tid)) {
        send(stalls, tracee,
             unwind_sleeper(code_interner(trace), fresh_map(stalls, tracee), tracee->tid, &call,
                            NULL));
        return;
    }
    set_awaited(stalls, loop, true);
    if (tracee->call.state == OUTSIDE_CALL && !tracee->is_interrupted && !tracee->is_stopped)
        tracee_interrupt(tracee);
}

static enum verdict at_stop(void *state, struct tracee *tracee, struct stop *stop)
{
    struct stalls *stalls = state;
    struct loop *loop = stalls->awaited_stops ? find(stalls, tracee) : NULL;
    struct registers registers;

    if (!loop || !loop->awaits_stop)
        return VERDICT_PASS;
    set_awaited(stalls, loop, false);
    if ((stop->kind == STOP_TRAP || stop->kind == STOP_CALL) && !stalls->is_withdrawing &&
        stalls->trace->now - loop->left >= stalls->trace->options->stall_ns / 2 &&
        is_away(loop, tracee) && registers_get(tracee->tid, &registers))
        send(stalls, tracee,
             unwind_thread(code_interner(stalls->trace), fresh_map(stalls, tracee), tracee->tid,
                           &registers,
                           stop->kind == STOP_CALL ? ADDRESS_RETURN : ADDRESS_INSTRUCTION));
    return VERDICT_PASS;
}

static void forget_task(void *state, struct tracee *tracee)
{
    struct stalls *stalls = state;
    struct loop *loop = find(stalls, tracee);

    if (!loop)
        return;
    set_awaited(stalls, loop, false);
    HASH_DEL(stalls->loops, loop);
    free(loop);
}

static void withdraw(void *state)
{
    ((struct stalls *)state)->is_withdrawing = true;
}

/* An interrupt that is on its way may cut a call short, and we must be there to restart that. */
static bool is_withdrawn(void *state, bool overdue)
{
    const struct stalls *stalls = state;

    FOR_EACH_TRACEE (tracee, &stalls->trace->tracees) {
        const struct loop *loop = stalls->awaited_stops ? find(stalls, tracee) : NULL;

        if (loop && loop->awaits_stop && tracee->is_interrupted && !overdue)
            return false;
    }
    return true;
}

static void at_end(void *state)
{
    struct stalls *stalls = state;

    trace_remove_feature(stalls->trace, stalls);
    HASH_RELEASE(stalls->loops, free);
    free(stalls);
}

void stalls_create(struct trace *trace)
{
    static const struct feature feature = {
        .before_attach = before_attach,
        .at_stop = at_stop,
        .at_entry = at_entry,
        .after_wait = after_wait,
        .forget_task = forget_task,
        .check_task = check_task,
        .withdraw = withdraw,
        .is_withdrawn = is_withdrawn,
        .at_end = at_end,
    };

    if (!(trace->options->wants & WANT_STALLS))
        return;
    struct stalls *stalls = memory_zeroed(1, sizeof *stalls);

    stalls->trace = trace;
    trace_add_feature(trace, &feature, stalls);
}
