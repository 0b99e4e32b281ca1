/* Attributes the waits for a lock to the code that waited, and to the code that kept it waiting.
 *
 * A wait is cut at each release of its lock, and each piece goes to the code that made that
 * release. So a queue behind one slow holder is that holder's doing, though others pass the lock
 * along. */
#ifndef REPORT_LOCKS_LOCK_QUEUE_H
#define REPORT_LOCKS_LOCK_QUEUE_H

#include "base/vector.h"
#include "model/locking.h"
#include "report/common/log2_histogram.h"

enum lock_role { ROLE_WAITER, ROLE_RELEASER, LOCK_ROLES };

/* One function's part in a lock's waits. */
struct lock_share {
    const struct frame *caller; /* null if it is not known */
    const struct stack *stack;  /* of its longest piece */
    uint64_t longest_ns;
    uint64_t waits;
    uint64_t time_ns;
};

struct lock_shares VECTOR_OF(struct lock_share);

struct lock {
    enum lock_kind kind;
    uint64_t address; /* 0 for a file or a join */
    int32_t pid;      /* of its first waiter */
    uint64_t timeouts;
    uint64_t refusals;
    uint64_t polls;
    uint64_t completions;           /* waits that ended neither by a timeout nor with the trace */
    const struct lock_queue *queue; /* null until a wait is booked */
    struct log2_histogram waits;
    struct lock_shares shares[LOCK_ROLES];
};

struct lock_release {
    uint64_t word;
    uint64_t time_ns;
    const struct stack *stack;
    uint64_t thread; /* its bit, as in `served` */
};

struct lock_wait {
    struct lock *lock;
    struct lock_queue *queue;
    uint64_t word;
    uint64_t began;
    uint64_t ended;
    /* A poller is awake for part of its wait, so its release may lie this far before or after. */
    uint64_t lead_ns;
    uint64_t lag_ns;
    const struct stack *stack;
};

/* What happened lately at a file, or at two neighbouring futex words, since some locks have two.
 * Zeroed, it is empty and ready. */
struct lock_queue {
    VECTOR(struct lock_release) releases; /* the oldest first */
    VECTOR(struct lock_wait) pending; /* waits: the call that ended one may be reported after it */
    uint64_t served; /* a bit for each thread whose wait has ended; threads may share one */
    bool is_reused;  /* such a thread came back, to wait or to release */
    /* Of a word that a thread parks on: its latest wait, which tells what lock a wake was for. */
    struct lock_wait parked;
};

void lock_queue_add_wait(const struct lock_wait *wait);
void lock_queue_add_release(struct lock_queue *queue, struct lock_release release);
bool lock_queue_has_release(const struct lock_queue *queue, uint64_t from, uint64_t until);
/* The wait was spent on a word of the waiter's own, whose queue is `own`. Wakes of that word during
 * the wait, reported already or later, become releases of the lock. */
void lock_queue_note_parking(struct lock_queue *own, const struct lock_wait *wait);
/* Attributes the waits that are pending. */
void lock_queue_settle(struct lock_queue *queue);
void lock_queue_free(struct lock_queue *queue);

/* The largest first. */
const struct lock_share *lock_rank_shares(struct lock *lock, enum lock_role role, size_t *count);
void lock_add_refusal(struct lock *lock, const struct stack *stack);
void lock_free(struct lock *lock);

#endif
