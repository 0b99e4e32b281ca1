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

static struct lock_share *find_share(struct buffer *shares, const struct frame *caller)
{
    struct lock_share *all = (void *)shares->data;
    size_t count = shares->size / sizeof *all;

    for (size_t i = 0; i < count; i++)
        if (is_same_function(all[i].caller, caller))
            return &all[i];
    if (count >= MOST_SHARES && caller)
        return NULL;
    buffer_add(shares, &(struct lock_share){.caller = caller}, sizeof *all);
    return (struct lock_share *)(void *)shares->data + count;
}

static void add_share(struct lock *lock, enum lock_role role, const struct stack *stack,
                      uint64_t time_ns, bool ends_wait)
{
    struct lock_share *share = find_share(&lock->shares[role], stack_caller(stack));

    if (!share)
        share = find_share(&lock->shares[role], NULL);
    share->waits += ends_wait;
    share->time_ns += time_ns;
    if (share->caller && time_ns >= share->longest_ns) {
        share->longest_ns = time_ns;
        share->stack = stack;
    }
}

static void interner_wait(const struct lock_wait *wait)
{
    struct lock *lock = wait->lock;
    const struct lock_release *oldest = (const void *)wait->queue->releases.data;
    bool has_two_words = lock->kind == LOCK_RWLOCK;
    const struct lock_release *later = NULL;
    uint64_t until = wait->ended;
    bool last = true;

    log2_histogram_add(&lock->waits, wait->ended - wait->began);
    add_share(lock, ROLE_WAITER, wait->stack, wait->ended - wait->began, true);
    for (size_t i = wait->queue->releases.size / sizeof *oldest; i > 0; i--) {
        const struct lock_release *release = &oldest[i - 1];

        if (release->time_ns < wait->began || release->time_ns > until ||
            (release->word != wait->word && !has_two_words))
            continue;
        if (later) {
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
    const struct lock_wait *waits = (const void *)queue->pending.data;

    for (size_t i = 0; i < queue->pending.size / sizeof *waits; i++)
        interner_wait(&waits[i]);
    queue->pending.size = 0;
}

void lock_queue_add_wait(const struct lock_wait *wait)
{
    if (wait->queue->pending.size >= MOST_PENDING * sizeof *wait)
        lock_queue_settle(wait->queue);
    buffer_add(&wait->queue->pending, wait, sizeof *wait);
}

/* A release's time is when its call began, so they may be reported out of order. */
void lock_queue_add_release(struct lock_queue *queue, struct lock_release release)
{
    enum { DROPPED = MOST_RELEASES / 4 };
    size_t at = queue->releases.size / sizeof release;

    if (at == MOST_RELEASES) {
        lock_queue_settle(queue);
        at -= DROPPED;
        queue->releases.size = at * sizeof release;
        memmove(queue->releases.data, queue->releases.data + DROPPED * sizeof release,
                queue->releases.size);
    }
    buffer_add(&queue->releases, &release, sizeof release);
    struct lock_release *all = (void *)queue->releases.data;

    for (; at > 0 && all[at - 1].time_ns > release.time_ns; at--)
        all[at] = all[at - 1];
    all[at] = release;
}

void lock_queue_free(struct lock_queue *queue)
{
    buffer_free(&queue->releases);
    buffer_free(&queue->pending);
}

static int compare_shares(const void *left, const void *right)
{
    uint64_t first = ((const struct lock_share *)left)->time_ns;
    uint64_t second = ((const struct lock_share *)right)->time_ns;

    return (first < second) - (first > second);
}

const struct lock_share *lock_rank_shares(struct lock *lock, enum lock_role role, size_t *count)
{
    struct buffer *shares = &lock->shares[role];

    *count = shares->size / sizeof(struct lock_share);
    if (*count)
        qsort(shares->data, *count, sizeof(struct lock_share), compare_shares);
    return (const void *)shares->data;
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
        buffer_free(&lock->shares[role]);
}
