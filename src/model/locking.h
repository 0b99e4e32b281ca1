/* What a call does with a lock. The kernel knows only futex words, so the kind of lock is told from
 * the operation, the names of the runtime's frames, and glibc's layouts. */
#ifndef MODEL_LOCKING_H
#define MODEL_LOCKING_H

#include "abi/call.h"
#include "event/evidence.h"
#include "model/stacks.h"

enum {
    LOCK_CONTENDED = 2, /* what glibc's and Rust's mutexes hold while they have waiters */
    LOCK_LARGEST_TID = 1 << 22,
    FUTEX_OPERATION_LOCK_PI2 = 13, /* older headers lack it */
};

enum lock_action {
    LOCK_NO_ACTION,
    LOCK_AWAITED,
    LOCK_TRIED, /* a file lock, without waiting */
    LOCK_RELEASED,
};

enum lock_kind {
    LOCK_MUTEX,
    LOCK_RWLOCK,
    LOCK_SEMAPHORE,
    LOCK_FILE,
    LOCK_GIL,
    LOCK_MONITOR,   /* Java's; the futex is the waiter's own */
    LOCK_CONDITION, /* from here on, waiting is no contention */
    LOCK_JOIN,
    LOCK_BARRIER,
    LOCK_OTHER_FUTEX,
    LOCK_KINDS
};

struct locking {
    enum lock_action action;
    enum lock_kind kind; /* of a futex that is released, nothing is known */
    uint64_t word;       /* the futex */
    uint64_t address;    /* where its lock begins; the word, if that is not known */
    bool shared;         /* between processes */
    /* Whoever gets this mutex after a wait makes a call to release it. */
    bool announces_release;
    bool is_parked;     /* the word is the waiter's own, and lies apart from the lock */
    bool is_of_process; /* the waiting process has this one word for all locks */
};

bool lock_kind_is_contention(enum lock_kind kind);
const char *lock_kind_name(enum lock_kind kind);

/* The code that wants or releases a lock: as stack_caller, but in a JVM the Java method. */
const struct frame *locking_caller(const struct stack *stack);

/* From its arguments alone. */
bool locking_may_be(const struct event_call *call, const struct call_row *row);

/* Asks only about the call's entry. The stack may be null. */
struct locking locking_of(const struct event_call *call, const struct call_row *row,
                          struct evidence *evidence, const struct stack *stack);

#endif
