#include "report/diagnose/loop_watch.h"

#include "base/array.h"
#include "event/event.h"
#include "model/event_loop.h"
#include "model/waiting.h"

enum { SHORTEST_SPIN = 1000 };

struct watched_thread {
    uint64_t serial;
    enum loop_wait wait;
    struct stall stall; /* it starts when the latest wait ended */
    uint64_t call_ns;
    uint64_t lead; /* of the stall's stack, in a vote */
    bool is_waiting;
    struct symptom spin;
    UT_hash_handle hh;
};

void loop_watch_free(struct loop_watch *watch)
{
    HASH_RELEASE(watch->threads, free);
}

static void end_stall(const struct loop_watch *watch, struct watched_thread *thread,
                      const struct task *task, uint64_t end, bool is_open)
{
    struct stall *stall = &thread->stall;

    if (!thread->wait || end <= stall->start_ns + watch->limit_ns || !watch->take_stall)
        return;
    stall->thread = actor_of(task, GROUP_THREAD);
    stall->duration_ns = end - stall->start_ns;
    stall->call = thread->call_ns >= stall->duration_ns / 2 ? stall->call : NULL;
    stall->is_open = is_open;
    watch->take_stall(watch->context, stall, task);
}

static void end_spin(const struct loop_watch *watch, struct watched_thread *thread,
                     const struct task *task)
{
    if (thread->spin.count >= SHORTEST_SPIN)
        watch->take_spin(watch->context, &thread->spin, task);
    thread->spin = (struct symptom){0};
}

/* One that computes for long between its looks does not spin. */
static void watch_for_spin(const struct loop_watch *watch, struct watched_thread *thread,
                           const struct observation *observation)
{
    const uint64_t longest_turn = 100 * MICROSECOND;
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    struct evidence evidence = evidence_of_call(call);
    bool is_idle =
        observation->row->id == CALL_sched_yield ||
        (observation->row->polls && waiting_of(call, observation->row, &evidence).instant);

    if (!is_idle) {
        end_spin(watch, thread, observation->task);
        return;
    }
    if (thread->spin.count)
        thread->spin.amount +=
            MAX(event_call_start(call), thread->spin.last_ns) - thread->spin.last_ns;
    if (thread->spin.count == SHORTEST_SPIN - 1 &&
        thread->spin.amount > SHORTEST_SPIN * longest_turn)
        thread->spin = (struct symptom){0};
    symptom_add(&thread->spin, call->head.time_ns, 0, stack_caller(observation->stack));
}

static void observe_call(struct loop_watch *watch, struct watched_thread *thread,
                         const struct observation *observation)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    enum loop_wait wait = event_loop_wait_of(call, observation->row);

    if (watch->take_spin && observation->row)
        watch_for_spin(watch, thread, observation);
    if (wait && wait >= thread->wait) {
        /* What came before its first epoll was no turn of that loop. */
        if (wait == thread->wait)
            end_stall(watch, thread, observation->task, event_call_start(call), false);
        *thread = (struct watched_thread){.serial = thread->serial,
                                          .wait = wait,
                                          .stall.start_ns = call->head.time_ns,
                                          .is_waiting = call->head.flags & CALL_UNFINISHED,
                                          .spin = thread->spin,
                                          .hh = thread->hh};
        watch->has_seen_loop = true;
    } else if (call->duration_ns > thread->call_ns) {
        thread->call_ns = call->duration_ns;
        thread->stall.call = observation->row;
    }
}

static void vote(struct watched_thread *thread, const struct stack *stack)
{
    const struct frame *leader = stack_script_caller(thread->stall.stack);
    const struct frame *caller = stack_script_caller(stack);

    if (!caller)
        return;
    if (!thread->lead)
        thread->stall.stack = stack;
    if (!thread->lead || (strcmp(caller->symbol, leader->symbol) == 0 &&
                          strcmp(caller->object, leader->object) == 0))
        thread->lead++;
    else
        thread->lead--;
}

void loop_watch_observe(struct loop_watch *watch, const struct observation *observation)
{
    const struct event *event = observation->event;
    struct watched_thread *thread;

    if (!observation->task || !observation->selected)
        return;
    HASH_FIND(hh, watch->threads, &event->task, sizeof event->task, thread);
    if (!thread && event->kind == EVENT_CALL) {
        thread = memory_zeroed(1, sizeof *thread);
        thread->serial = event->task;
        HASH_ADD(hh, watch->threads, serial, sizeof thread->serial, thread);
    }
    if (event->kind == EVENT_CALL) {
        observe_call(watch, thread, observation);
    } else if (thread && event->kind == EVENT_STALL) {
        vote(thread, stacks_find(&observation->model->stacks, EVENT_AS(event_stall, event)->stack));
    } else if (thread && (event->kind == EVENT_EXIT || event->kind == EVENT_EXEC)) {
        /* A thread that has left its loop to end is not stalled, but one that is killed may be. */
        if (event->kind == EVENT_EXIT && !thread->is_waiting &&
            (event->flags & EXIT_RELEASED || WIFSIGNALED(EVENT_AS(event_exit, event)->status)))
            end_stall(watch, thread, observation->task, event->time_ns, true);
        end_spin(watch, thread, observation->task);
        HASH_DEL(watch->threads, thread);
        free(thread);
    }
}
