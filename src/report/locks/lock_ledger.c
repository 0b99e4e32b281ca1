#include "report/locks/lock_ledger.h"

#include "base/clock.h"
#include "event/event.h"
#include "model/hotspot.h"
#include "report/common/report.h"

#include <inttypes.h>
#include <stdlib.h>

#define BRIEF_WAIT (100 * MICROSECOND)
/* A waiter polls the GIL every 5 ms, so a poll this often takes five of them. */
#define CROWD_INTERVAL MILLISECOND

enum { MOST_LOCKS = 16384 };

/* A thread that is woken, and finds the mutex taken again, is still in the same wait. */
struct open_wait {
    uint64_t task;
    struct lock_wait wait;
    uint64_t polled_at; /* when its latest poll began, and its lock's `polls` after that one */
    uint64_t polls;
    bool goes_on; /* its last call cannot have brought the lock */
    UT_hash_handle hh;
};

static const struct chunk_lock no_chunk;

void lock_ledger_prepare(struct lock_ledger *ledger, const struct report_options *options)
{
    *ledger = (struct lock_ledger){
        .owners.grouping = options->grouping,
        .locks.figures_size = sizeof(struct lock),
        .queues.figures_size = sizeof(struct lock_queue),
        .sees_all_releases = !options->calls_sifted,
    };
}

static void close_wait(struct lock_ledger *ledger, struct open_wait *open)
{
    if (!open)
        return;
    lock_queue_add_wait(&open->wait);
    HASH_DEL(ledger->open_waits, open);
    free(open);
}

/* A shared futex is taken to have one address in all processes, as it has after a fork. */
static uint64_t space_of(const struct locking *locking, const struct task *task)
{
    return locking->shared ? 0 : task->process->serial;
}

static struct lock_queue *find_queue(struct lock_ledger *ledger, const struct locking *locking,
                                     uint64_t word, const struct task *task)
{
    bool is_file = locking->kind == LOCK_FILE;
    uint64_t place[] = {is_file ? word : word / 8, is_file};
    struct keyed_row *row = keyed_table_get(&ledger->queues, space_of(locking, task),
                                            (const char *)place, sizeof place);

    return row == ledger->queues.other ? NULL : keyed_row_figures(row);
}

static void add_name(struct buffer *name, const struct locking *locking, const struct frame *place)
{
    enum { CONDITION_SIZE = 48 };
    uint64_t into_lock = locking->word - locking->address;

    if (!place || !*place->symbol || place->symbol_offset < into_lock) {
        buffer_add_format(name, "%#" PRIx64, locking->address);
        return;
    }
    uint64_t offset = place->symbol_offset - into_lock;

    buffer_add_text(name, place->symbol);
    if (offset >= (lock_kind_is_contention(locking->kind) ? 1 : CONDITION_SIZE))
        buffer_add_format(name, "+%#" PRIx64, offset);
}

/* The row's path goes on after the name's NUL, with what else tells locks apart. */
static struct lock *find_lock(struct lock_ledger *ledger, const struct observation *observation,
                              const struct locking *locking, const struct chunk_lock *chunk,
                              const struct frame *caller)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    struct evidence evidence = evidence_of_call(call);
    bool is_condition = locking->kind == LOCK_CONDITION;
    uint64_t identity[] = {space_of(locking, observation->task),
                           is_condition ? locking->address / 8 : locking->address};
    uint64_t tag = owners_tag(owners_find(&ledger->owners, observation->task), locking->kind);
    SCOPED_BUFFER key = {0};
    struct file_facts file;

    if (locking->kind == LOCK_FILE) {
        report_find_file(&evidence, (int)call->args[0], &file);
        buffer_add(&key, file.path, file.path_size);
    } else if (locking->kind == LOCK_JOIN) {
        buffer_add_text(&key, "a thread");
        identity[0] = observation->task->process->serial;
        identity[1] = caller ? caller->offset - caller->symbol_offset : 0;
    } else if (locking->kind == LOCK_MONITOR) {
        buffer_add_format(&key, "one that %s waited for", observation->task->name);
        identity[1] = observation->task->serial;
    } else if (locking->is_of_process) {
        buffer_add_format(&key, "one that %s %d waited for", observation->task->process->name,
                          observation->task->process->pid);
    } else {
        add_name(&key, locking, stacks_find_frame(&observation->model->stacks, chunk->frame));
    }
    buffer_add_char(&key, '\0');
    buffer_add(&key, identity, sizeof identity);
    struct keyed_row *row = keyed_table_find(&ledger->locks, tag, key.data, key.size);

    if (row)
        return keyed_row_figures(row);
    if (ledger->locks.count < MOST_LOCKS)
        row = keyed_table_get(&ledger->locks, tag, key.data, key.size);
    if (!row || row == ledger->locks.other)
        return NULL;
    struct lock *lock = keyed_row_figures(row);

    lock->kind = locking->kind;
    lock->address =
        locking->kind == LOCK_JOIN || locking->kind == LOCK_MONITOR ? 0 : locking->address;
    lock->pid = observation->task->process->pid;
    return lock;
}

static bool has_waited(const struct event_call *call, const struct locking *locking,
                       const struct chunk_lock *chunk)
{
    int error = event_call_errno(call);

    if (locking->action != LOCK_AWAITED || call->head.flags & CALL_INJECTED)
        return false;
    if (locking->kind == LOCK_FILE)
        return chunk->head.flags & LOCK_SLEPT ||
               call->head.flags & (CALL_AT_ATTACH | CALL_UNFINISHED);
    /* EAGAIN: the lock was taken, and was let go before the thread could fall asleep. */
    return !error || error == EINTR || error == ETIMEDOUT ||
           (error == EAGAIN && lock_kind_is_contention(locking->kind));
}

static uint64_t bit_of(const struct task *task)
{
    return UINT64_C(1) << task->serial % 64;
}

static bool is_parked_by_runtime(const struct stack *stack)
{
    const struct frame *caller = stack_caller(stack);

    return caller && (strncmp(caller->symbol, "runtime.futex", strlen("runtime.futex")) == 0 ||
                      hotspot_is_caller(stack));
}

/* The JVM's own threads have no Java frames to name. */
static void note_java_names(struct lock_ledger *ledger, const struct task *task,
                            const struct lock_wait *wait)
{
    bool runs_java = false;

    if (!hotspot_is_caller(wait->stack))
        return;
    for (size_t i = 0; i < wait->stack->depth; i++)
        runs_java |= !*wait->stack->frames[i]->object;
    if (runs_java)
        generated_code_add(&ledger->generated, task, wait->stack, wait->ended - wait->began);
    ledger->has_interpreted_java |=
        wait->lock->kind == LOCK_MONITOR && hotspot_is_interpreter(locking_caller(wait->stack));
}

/* A waiter for one of these sleeps on a condition, and wakes now and then to look at the lock. */
static bool is_polled(enum lock_kind kind)
{
    return kind == LOCK_GIL || kind == LOCK_MONITOR;
}

static bool continues(const struct open_wait *open, const struct lock_wait *wait)
{
    return open && open->wait.lock == wait->lock && open->wait.ended <= wait->began &&
           (!open->goes_on || stack_caller(open->wait.stack) == stack_caller(wait->stack));
}

/* Of the time between a poller's calls, that in which it may have had the lock. The GIL's release
 * makes a call whenever a thread waits, so a turn passes unseen only after a release, and never in
 * a crowd. A monitor's release may make none. */
static uint64_t unsure_time(struct lock_ledger *ledger, const struct open_wait *open,
                            uint64_t until)
{
    const struct lock *lock = open->wait.lock;
    uint64_t awake_ns = until - open->wait.ended;

    if (lock->kind != LOCK_GIL || !ledger->sees_all_releases || !open->polls)
        return is_polled(lock->kind) ? awake_ns : 0;
    if (!lock_queue_has_release(open->wait.queue, open->polled_at, until))
        return 0;
    if ((lock->polls - open->polls) * CROWD_INTERVAL < awake_ns)
        return awake_ns;
    ledger->crowded_ns += awake_ns;
    return 0;
}

static void extend_wait(struct lock_ledger *ledger, struct open_wait *open,
                        const struct lock_wait *wait)
{
    uint64_t unsure_ns = unsure_time(ledger, open, wait->began);

    open->wait.began += unsure_ns;
    open->wait.lead_ns += unsure_ns;
    open->wait.ended = wait->ended;
    open->wait.lag_ns = 0;
}

/* A poller unlocks its condition's mutex each time that it looks, and the last time after the
 * release. A release of this lock by the waiter itself shows that it has had its turn. */
static void note_own_release(struct lock_ledger *ledger, struct open_wait *open,
                             const struct lock_queue *queue, uint64_t time_ns)
{
    if (is_polled(open->wait.lock->kind) && time_ns > open->wait.ended)
        open->wait.lag_ns = time_ns - open->wait.ended - 1;
    if (!open->goes_on || open->wait.queue == queue)
        close_wait(ledger, open);
}

static void note_wait(struct lock_ledger *ledger, const struct observation *observation,
                      const struct locking *locking, struct lock_wait wait, struct open_wait *open)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    bool timed_out = event_call_errno(call) == ETIMEDOUT;
    /* A thread that is made to drop the GIL awaits its successor, with no timeout, and then queues.
     */
    bool hands_over = locking->kind == LOCK_GIL && !locking->announces_release && !call->args[3];
    bool looks_again = hands_over || (timed_out && is_polled(locking->kind));

    if (lock_kind_is_contention(locking->kind)) {
        ledger->waits++;
        ledger->asleep_ns += call->duration_ns;
        ledger->brief_waits += call->duration_ns < BRIEF_WAIT;
    } else {
        ledger->has_own_parking |= is_parked_by_runtime(wait.stack);
    }
    note_java_names(ledger, observation->task, &wait);
    struct lock_queue *own =
        locking->is_parked ? find_queue(ledger, locking, locking->word, observation->task) : NULL;

    if (own)
        lock_queue_note_parking(own, &wait);
    wait.lock->timeouts += timed_out && !looks_again;
    wait.lock->queue = wait.queue;
    if (event_call_succeeded(call) || event_call_errno(call) == EAGAIN) {
        wait.lock->completions++;
        wait.queue->is_reused |= (wait.queue->served & bit_of(observation->task)) != 0;
        wait.queue->served |= bit_of(observation->task);
    }
    if (!continues(open, &wait)) {
        close_wait(ledger, open);
        open = memory_zeroed(1, sizeof *open);
        *open = (struct open_wait){.task = observation->task->serial, .wait = wait};
        open->wait.ended = wait.began;
        HASH_ADD(hh, ledger->open_waits, task, sizeof open->task, open);
    }
    extend_wait(ledger, open, &wait);
    /* The mutex inside the GIL is taken again after each sleep, and tells nothing of the GIL. */
    bool is_inner_mutex = locking->kind == LOCK_GIL && locking->announces_release;

    if (!is_inner_mutex)
        open->goes_on = looks_again;
    /* Only the word that is polled gets the wakes of the GIL's holders. */
    if (!is_inner_mutex && !hands_over) {
        open->wait.queue = wait.queue;
        open->wait.word = wait.word;
        open->polled_at = wait.began;
        open->polls = ++wait.lock->polls;
    }
    if (!open->goes_on && (timed_out || !ledger->sees_all_releases ||
                           !(locking->announces_release || locking->kind == LOCK_GIL)))
        close_wait(ledger, open);
}

static void observe_call(struct lock_ledger *ledger, const struct observation *observation,
                         struct open_wait *open)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);
    struct evidence evidence = evidence_of_call(call);
    const struct chunk_lock *chunk = (const void *)evidence_chunk(&evidence, CHUNK_LOCK);

    if (!chunk || chunk->head.size < sizeof *chunk)
        chunk = &no_chunk;
    const struct stack *stack = stacks_of_call(&observation->model->stacks, call);
    struct locking locking = locking_of(call, observation->row, &evidence, stack);
    bool refused = locking.action == LOCK_TRIED &&
                   (event_call_errno(call) == EAGAIN || event_call_errno(call) == EACCES);
    const struct frame *place = stacks_find_frame(&observation->model->stacks, chunk->frame);

    if (place && place->flags & FRAME_GIL) {
        locking.kind = LOCK_GIL;
        locking.address = locking.word - place->symbol_offset;
    }
    if (locking.action == LOCK_RELEASED) {
        struct lock_queue *queue = find_queue(ledger, &locking, locking.word, observation->task);

        if (open)
            note_own_release(ledger, open, queue, event_call_start(call));
        if (!queue || event_call_errno(call))
            return;
        lock_queue_add_release(queue, (struct lock_release){locking.word, event_call_start(call),
                                                            stack, bit_of(observation->task)});
    } else if (refused || has_waited(call, &locking, chunk)) {
        uint64_t word = locking.is_parked ? locking.address : locking.word;
        struct lock_wait wait = {
            .lock = find_lock(ledger, observation, &locking, chunk, stack_caller(stack)),
            .queue = find_queue(ledger, &locking, word, observation->task),
            .word = word,
            .began = event_call_start(call),
            .ended = call->head.time_ns,
            .stack = stack,
        };

        if (!wait.lock || !wait.queue)
            ledger->unlisted++;
        else if (refused)
            lock_add_refusal(wait.lock, stack);
        else
            note_wait(ledger, observation, &locking, wait, open);
    }
}

void lock_ledger_observe(struct lock_ledger *ledger, const struct observation *observation)
{
    bool is_call = observation->event->kind == EVENT_CALL && observation->selected;
    struct open_wait *open;

    if (!is_call && observation->event->kind != EVENT_EXIT)
        return;
    HASH_FIND(hh, ledger->open_waits, &observation->task->serial, sizeof open->task, open);
    if (is_call)
        observe_call(ledger, observation, open);
    else
        close_wait(ledger, open);
}

void lock_ledger_settle(struct lock_ledger *ledger)
{
    while (ledger->open_waits)
        close_wait(ledger, ledger->open_waits);
    for (size_t i = 0; i < ledger->queues.count; i++)
        lock_queue_settle(keyed_row_figures(ledger->queues.rows[i]));
}

void lock_ledger_free(struct lock_ledger *ledger)
{
    lock_ledger_settle(ledger);
    for (size_t i = 0; i < ledger->queues.count; i++)
        lock_queue_free(keyed_row_figures(ledger->queues.rows[i]));
    for (size_t i = 0; i < ledger->locks.count; i++)
        lock_free(keyed_row_figures(ledger->locks.rows[i]));
    keyed_table_free(&ledger->queues);
    keyed_table_free(&ledger->locks);
    owners_free(&ledger->owners);
}
