#include "tracer/functions/holds.h"

#include "tracer/core/code.h"
#include "tracer/core/emit.h"

#include <errno.h>

enum lock_effect {
    ACQUIRES,
    RELEASES,
    AWAITS_CONDITION, /* it releases its second argument, and has it again when it returns */
};

struct lock_function {
    const char *name;
    enum hold_kind kind;
    enum lock_effect effect;
};

static const struct lock_function lock_functions[] = {
    {"pthread_mutex_lock", HOLD_MUTEX, ACQUIRES},
    {"pthread_mutex_trylock", HOLD_MUTEX, ACQUIRES},
    {"pthread_mutex_timedlock", HOLD_MUTEX, ACQUIRES},
    {"pthread_mutex_clocklock", HOLD_MUTEX, ACQUIRES},
    {"pthread_mutex_unlock", HOLD_MUTEX, RELEASES},
    {"pthread_cond_wait", HOLD_MUTEX, AWAITS_CONDITION},
    {"pthread_cond_timedwait", HOLD_MUTEX, AWAITS_CONDITION},
    {"pthread_cond_clockwait", HOLD_MUTEX, AWAITS_CONDITION},
    {"pthread_rwlock_rdlock", HOLD_RWLOCK, ACQUIRES},
    {"pthread_rwlock_tryrdlock", HOLD_RWLOCK, ACQUIRES},
    {"pthread_rwlock_timedrdlock", HOLD_RWLOCK, ACQUIRES},
    {"pthread_rwlock_clockrdlock", HOLD_RWLOCK, ACQUIRES},
    {"pthread_rwlock_wrlock", HOLD_RWLOCK, ACQUIRES},
    {"pthread_rwlock_trywrlock", HOLD_RWLOCK, ACQUIRES},
    {"pthread_rwlock_timedwrlock", HOLD_RWLOCK, ACQUIRES},
    {"pthread_rwlock_clockwrlock", HOLD_RWLOCK, ACQUIRES},
    {"pthread_rwlock_unlock", HOLD_RWLOCK, RELEASES},
    {"sem_wait", HOLD_SEMAPHORE, ACQUIRES},
    {"sem_trywait", HOLD_SEMAPHORE, ACQUIRES},
    {"sem_timedwait", HOLD_SEMAPHORE, ACQUIRES},
    {"sem_clockwait", HOLD_SEMAPHORE, ACQUIRES},
    {"sem_post", HOLD_SEMAPHORE, RELEASES},
};

const struct lock_function *holds_find_function(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(lock_functions); i++)
        if (strcmp(lock_functions[i].name, name) == 0)
            return &lock_functions[i];
    return NULL;
}

bool holds_may_acquire(const struct lock_function *function)
{
    return function->effect != RELEASES;
}

static struct event_hold event_of(const struct arrival *entry, uint16_t flags)
{
    const struct lock_function *function = entry->probe->lock;

    return (struct event_hold){.head.flags = flags | (entry->has_stopped ? 0 : HOLD_FAST),
                               .address = entry->values[function->effect == AWAITS_CONDITION],
                               .kind = (uint16_t)function->kind};
}

bool holds_at_entry(struct trace *trace, const struct activations *thread,
                    const struct arrival *entry)
{
    struct event_hold event = event_of(entry, HOLD_RELEASED);

    if (entry->probe->lock->effect != ACQUIRES)
        emit_plain(trace, thread->tracee, EVENT_HOLD, &event, sizeof event);
    return holds_may_acquire(entry->probe->lock);
}

static uint16_t outcome_of(const struct activations *thread, const struct activation *left,
                           int result)
{
    const struct lock_function *function = left->entry.probe->lock;

    if (result && (function->kind != HOLD_MUTEX || result != EOWNERDEAD) &&
        (function->effect != AWAITS_CONDITION || result != ETIMEDOUT))
        return HOLD_FAILED;
    if (function->effect == AWAITS_CONDITION)
        return HOLD_RESUMED;
    return thread->futex_calls != left->futex_calls ? HOLD_CONTENDED : 0;
}

void holds_at_return(struct trace *trace, const struct activations *thread,
                     const struct activation *left, const struct arrival *end)
{
    const struct lock_function *function = left->entry.probe->lock;

    /* The other functions are cancellation points, and so need not return. */
    if (!end && function->effect == ACQUIRES && function->kind != HOLD_SEMAPHORE)
        emit_gap(trace, GAP_MISSED_FUNCTIONS);
    if (!end)
        return;
    struct event_hold event = event_of(&left->entry, outcome_of(thread, left, (int)end->values[0]));

    event.frame = code_frame_of_data(trace, thread->tracee, event.address);
    event.stack = left->entry.callers;
    emit_plain(trace, thread->tracee, EVENT_HOLD, &event, sizeof event);
}
