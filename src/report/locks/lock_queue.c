#include "report/locks/lock_queue.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RELEASES = 256, MOST_PENDING = 256, MOST_SHARES = 64 };

static bool is_same_function(const struct frame *first, const struct frame *second)
{
    return first == second ||
           (first && second && *first->symbol && strcmp(first->symbol, second->symbol) == 0 &&
            strcmp(first->object, second->object) == 0 && first->line == second->line);
}

static struct lock_share *find_share(struct lock_shares *shares, const struct frame *caller)
{
    struct lock_share *all = shares->items;
    size_t count = shares->count;

    for (size_t i = 0; i < count; i++)
        if (is_same_function(all[i].caller, caller))
            return &all[i];
    if (count >= MOST_SHARES && caller)
        return NULL;
    vector_add(shares, (struct lock_share){.caller = caller});
    return shares->items + count;
}

static void add_share(struct lock *lock, enum lock_role role, const struct stack *stack,
                      uint64_t time_ns, bool ends_wait)
{
    struct lock_share *share = find_share(&lock->shares[role], locking_caller(stack));

    if (!share)
        share = find_share(&lock->shares[role], NULL);
    share->waits += ends_wait;
    share->time_ns += time_ns;
    if (share->caller && time_ns >= share->longest_ns) {
        share->longest_ns = time_ns;
        share->stack = stack;
    }
}

static void attribute_wait(const struct lock_wait *wait)
{
    struct lock *lock = wait->lock;
    const struct lock_release *oldest = wait->queue->releases.items;
    bool has_two_words =
        lock->kind == LOCK_RWLOCK || lock->kind == LOCK_GIL || lock->kind == LOCK_MONITOR;
    const struct lock_release *later = NULL;
    uint64_t until = wait->ended;
    bool last = true;

    log2_histogram_add(&lock->waits, wait->ended - wait->began);
    add_share(lock, ROLE_WAITER, wait->stack, wait->ended - wait->began, true);
    for (size_t i = wait->queue->releases.count; i > 0; i--) {
        const struct lock_release *release = &oldest[i - 1];

        if (release->time_ns < wait->began - (later ? 0 : wait->lead_ns))
            break;
        if (release->time_ns > wait->ended + wait->lag_ns ||
            (release->word != wait->word && !has_two_words))
            continue;
        if (later && release->time_ns <= until) {
            add_share(lock, ROLE_RELEASER, later->stack, until - release->time_ns, last);
            until = release->time_ns;
            last = false;
        }
        later = release;
    }
    add_share(lock, ROLE_RELEASER, later ? later->stack : NULL, until - wait->began, last);
}

void lock_queue_settle(struct lock_queue *queue)
{
    FOR_EACH (wait, &queue->pending)
        attribute_wait(wait);
    queue->pending.count = 0;
}

void lock_queue_add_wait(const struct lock_wait *wait)
{
    if (wait->queue->pending.count >= MOST_PENDING)
        lock_queue_settle(wait->queue);
    vector_add(&wait->queue->pending, *wait);
}

/* A release's time is when its call began, so they may be reported out of order. */
void lock_queue_add_release(struct lock_queue *queue, struct lock_release release)
{
    enum { DROPPED = MOST_RELEASES / 4 };
    const struct lock_wait *parked = &queue->parked;

    if (parked->queue && release.time_ns >= parked->began && release.time_ns <= parked->ended) {
        release.word = parked->word;
        queue = parked->queue;
    }
    size_t at = queue->releases.count;

    queue->is_reused |= (queue->served & release.thread) != 0;
    if (at == MOST_RELEASES) {
        lock_queue_settle(queue);
        at -= DROPPED;
        queue->releases.count = at;
        memmove(queue->releases.items, queue->releases.items + DROPPED, at * sizeof release);
    }
    vector_add(&queue->releases, release);
    struct lock_release *all = queue->releases.items;

    for (; at > 0 && all[at - 1].time_ns > release.time_ns; at--)
        all[at] = all[at - 1];
    all[at] = release;
}

bool lock_queue_has_release(const struct lock_queue *queue, uint64_t from, uint64_t until)
{
    size_t count = queue->releases.count;

    while (count && queue->releases.items[count - 1].time_ns > until)
        count--;
    return count && queue->releases.items[count - 1].time_ns >= from;
}

void lock_queue_note_parking(struct lock_queue *own, const struct lock_wait *wait)
{
    own->parked = *wait;
    if (!own->releases.count)
        return;
    /* One wake ends the wait. */
    struct lock_release wake = own->releases.items[--own->releases.count];

    lock_queue_add_release(own, wake);
}

void lock_queue_free(struct lock_queue *queue)
{
    vector_free(&queue->releases);
    vector_free(&queue->pending);
}

static int compare_shares(const void *left, const void *right)
{
    uint64_t first = ((const struct lock_share *)left)->time_ns;
    uint64_t second = ((const struct lock_share *)right)->time_ns;

    return (first < second) - (first > second);
}

const struct lock_share *lock_rank_shares(struct lock *lock, enum lock_role role, size_t *count)
{
    struct lock_shares *shares = &lock->shares[role];

    *count = shares->count;
    if (*count)
        qsort(shares->items, *count, sizeof(struct lock_share), compare_shares);
    return shares->items;
}

void lock_add_refusal(struct lock *lock, const struct stack *stack)
{
    lock->refusals++;
    add_share(lock, ROLE_WAITER, stack, 0, false);
}

void lock_free(struct lock *lock)
{
    histogram_free(&lock->waits.times);
    for (enum lock_role role = 0; role < LOCK_ROLES; role++)
        vector_free(&lock->shares[role]);
}
