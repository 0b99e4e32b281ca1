#include "report/diagnose/loop_watch.h"

#include "base/array.h"
#include "event/event.h"
#include "model/event_loop.h"
#include "model/waiting.h"

enum { SHORTEST_SPIN = 1000, MOST_SIGHTINGS = 16 };

/* The time since a loop's latest wait. */
struct turn {
    enum loop_wait wait; /* LOOP_NO_WAIT if there is no such loop */
    int32_t scope;       /* the wait's epoll descriptor, or its number of descriptors */
    int64_t closed;      /* how many more descriptors have been closed than opened */
    struct stall stall;
    uint64_t call_ns;
    uint64_t looked_ns;
    uint64_t stopped_ns; /* or 0 */
    struct sighting {
        const struct stack *stack;
        uint64_t time_ns;
    } sightings[MOST_SIGHTINGS]; /* one for each caller */
};

/* A handler may run a loop of its own, as node's execSync does, or the first may be over for good.
 * That shows only if the thread comes back to it. */
struct watched_thread {
    uint64_t serial;
    struct turn current;
    struct turn outer;
    bool is_waiting;
    struct symptom spin;
    UT_hash_handle hh;
};

void loop_watch_free(struct loop_watch *watch)
{
    HASH_RELEASE(watch->threads, free);
}

static bool measure(const struct loop_watch *watch, const struct turn *turn, uint64_t end,
                    struct stall *stall)
{
    end = turn->stopped_ns ? MIN(end, turn->stopped_ns) : end;
    *stall = turn->stall;
    stall->duration_ns = end - stall->start_ns;
    stall->call = turn->call_ns >= stall->duration_ns / 2 ? stall->call : NULL;
    return turn->wait && end > stall->start_ns + watch->limit_ns;
}

static void end_turn(const struct loop_watch *watch, const struct turn *turn,
                     const struct task *task, uint64_t end, bool is_open)
{
    struct stall stall;

    if (!watch->take_stall || !measure(watch, turn, end, &stall))
        return;
    stall.thread = actor_of(task, GROUP_THREAD);
    stall.is_open = is_open;
    watch->take_stall(watch->context, &stall, task);
}

void loop_watch_add_open(const struct loop_watch *watch, struct stalls_list *stalls)
{
    struct stall stall;

    for (const struct watched_thread *thread = watch->threads; thread; thread = thread->hh.next)
        if (!thread->outer.wait &&
            measure(watch, &thread->current, thread->current.looked_ns, &stall))
            vector_add(stalls, stall)->is_open = true;
}

static void end_spin(const struct loop_watch *watch, struct watched_thread *thread,
                     const struct task *task)
{
    if (thread->spin.count >= SHORTEST_SPIN)
        watch->take_spin(watch->context, &thread->spin, task);
    thread->spin = (struct symptom){0};
}

/* One that computes for long between its looks does not spin. A ptrace-stop is no computing. */
static void watch_for_spin(const struct loop_watch *watch, struct watched_thread *thread,
                           const struct observation *observation)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    uint64_t longest_turn = call->head.flags & CALL_FAST ? 100 * MICROSECOND : 5 * MILLISECOND;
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

/* A thread that closes what it waited for has left that loop, as after running a subprocess. */
static void note_work(struct turn *turn, const struct event_call *call, const struct call_row *row)
{
    int32_t fd = (int32_t)call->args[0];

    if (call->duration_ns > turn->call_ns) {
        turn->call_ns = call->duration_ns;
        turn->stall.call = row;
    }
    if (!turn->wait || !row || !event_call_succeeded(call))
        return;
    if (row->id == CALL_pipe || row->id == CALL_pipe2 || row->id == CALL_socketpair)
        turn->closed -= 2;
    else
        turn->closed -= (row->traits & RETURNS_FD) != 0;
    if (row->id == CALL_close &&
        (turn->wait == LOOP_EPOLL ? fd == turn->scope : ++turn->closed >= turn->scope))
        turn->wait = LOOP_NO_WAIT;
}

static bool is_of(const struct turn *turn, enum loop_wait wait, const struct event_call *call)
{
    return turn->wait == wait && (wait != LOOP_EPOLL || turn->scope == (int32_t)call->args[0]);
}

static void observe_call(struct loop_watch *watch, struct watched_thread *thread,
                         const struct observation *observation)
{
    /* Of a select, the arguments do not tell. */
    enum { SELECTED = 2 };
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    const struct call_row *row = observation->row;
    enum loop_wait wait = event_loop_wait_of(call, row);

    if (watch->take_spin && row)
        watch_for_spin(watch, thread, observation);
    if (!wait || wait < thread->current.wait) {
        note_work(&thread->current, call, row);
        note_work(&thread->outer, call, row);
        return;
    }
    if (is_of(&thread->outer, wait, call)) {
        thread->current = thread->outer;
        thread->outer = (struct turn){0};
    }
    if (is_of(&thread->current, wait, call))
        end_turn(watch, &thread->current, observation->task, event_call_start(call), false);
    else if (thread->current.wait == LOOP_EPOLL && !thread->outer.wait)
        thread->outer = thread->current;
    note_work(&thread->outer, call, row);
    thread->is_waiting = call->head.flags & CALL_UNFINISHED;
    thread->current = (struct turn){
        .wait = wait,
        .scope = row->polling == POLLING_SELECT ? SELECTED : (int32_t)call->args[wait == LOOP_POLL],
        .stall.start_ns = call->head.time_ns,
        .looked_ns = call->head.time_ns,
    };
    watch->has_seen_loop = true;
}

/* A new caller takes the place of the one that was seen least. */
static struct sighting *find_sighting(struct turn *turn, const struct stack *stack)
{
    const struct frame *caller = stack_script_caller(stack);
    struct sighting *least = turn->sightings;

    for (struct sighting *each = least; each < turn->sightings + MOST_SIGHTINGS; each++) {
        const struct frame *known = stack_script_caller(each->stack);

        if (known && strcmp(caller->symbol, known->symbol) == 0 &&
            strcmp(caller->object, known->object) == 0)
            return each;
        least = each->time_ns < least->time_ns ? each : least;
    }
    *least = (struct sighting){stack, 0};
    return least;
}

/* Each look stands for the time since the one before. */
static void note_look(struct turn *turn, const struct observation *observation)
{
    const struct event_stall *look = EVENT_AS(event_stall, observation->event);
    const struct stack *stack = stacks_find(&observation->model->stacks, look->stack);
    uint64_t weight = MAX(look->head.time_ns, turn->looked_ns) - turn->looked_ns;

    if (!stack_script_caller(stack))
        return;
    struct sighting *most = find_sighting(turn, stack);

    most->time_ns += weight;
    turn->looked_ns += weight;
    turn->stall.thread = actor_of(observation->task, GROUP_THREAD);
    for (size_t i = 0; i < MOST_SIGHTINGS; i++)
        most = turn->sightings[i].time_ns > most->time_ns ? &turn->sightings[i] : most;
    turn->stall.stack = most->stack;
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
        note_look(&thread->current, observation);
        note_look(&thread->outer, observation);
    } else if (thread && event->kind == EVENT_STOP) {
        /* A stop signal keeps it away, and that is no fault of its code. */
        thread->current.stopped_ns = thread->current.stopped_ns ?: event->time_ns;
        thread->outer.stopped_ns = thread->outer.stopped_ns ?: event->time_ns;
    } else if (thread && (event->kind == EVENT_EXIT || event->kind == EVENT_EXEC)) {
        /* A thread that has left its loop to end is not stalled, but one that is killed may be. */
        if (event->kind == EVENT_EXIT && !thread->is_waiting &&
            (event->flags & EXIT_RELEASED || WIFSIGNALED(EVENT_AS(event_exit, event)->status)))
            end_turn(watch, &thread->current, observation->task, event->time_ns, true);
        end_spin(watch, thread, observation->task);
        HASH_DEL(watch->threads, thread);
        free(thread);
    }
}
