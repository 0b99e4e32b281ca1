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

static void emit_hold(struct trace *trace, const struct stepper *stepper, struct event_hold event)
{
    emit_plain(trace, stepper->tracee, EVENT_HOLD, &event, sizeof event);
}

uint64_t holds_at_entry(struct trace *trace, struct stepper *stepper, struct activation *entry,
                        const struct registers *registers)
{
    const struct lock_function *function = entry->probe->lock;
    uint64_t lock = step_function_argument(registers, function->effect == AWAITS_CONDITION);

    entry->futex_calls = stepper->futex_calls;
    /* An entry that was taken back comes again, and its release has been sent. */
    if (function->effect != ACQUIRES && stepper->repeated_entry != entry->stack)
        emit_hold(trace, stepper,
                  (struct event_hold){.head.flags = HOLD_RELEASED,
                                      .address = lock,
                                      .kind = (uint16_t)function->kind});
    if (stepper->repeated_entry == entry->stack)
        stepper->repeated_entry = 0;
    stepper->lock_entry = function->effect == ACQUIRES ? 0 : entry->stack;
    return function->effect == RELEASES ? 0 : lock;
}

void holds_undo(struct stepper *stepper)
{
    stepper->repeated_entry = stepper->lock_entry ?: stepper->repeated_entry;
}

static uint16_t outcome_of(const struct stepper *stepper, const struct activation *left, int result)
{
    const struct lock_function *function = left->probe->lock;

    if (result && (function->kind != HOLD_MUTEX || result != EOWNERDEAD) &&
        (function->effect != AWAITS_CONDITION || result != ETIMEDOUT))
        return HOLD_FAILED;
    if (function->effect == AWAITS_CONDITION)
        return HOLD_RESUMED;
    return stepper->futex_calls != left->futex_calls ? HOLD_CONTENDED : 0;
}

void holds_at_return(struct trace *trace, struct stepper *stepper, const struct activation *left,
                     const struct registers *registers)
{
    const struct tracee *tracee = stepper->tracee;

    if (!trace_reports_on(trace, tracee))
        return;
    struct event_hold event = {
        .head.flags = outcome_of(stepper, left, (int)step_function_result(registers)),
        .address = left->lock,
        .kind = (uint16_t)left->probe->lock->kind,
        .frame = code_frame_of_data(trace, tracee, left->lock),
        .stack = unwind_thread(code_interner(trace), code_map_of(trace, tracee), tracee->tid,
                               registers, ADDRESS_RETURN),
    };

    /* The time that we took to name it is no part of the hold. */
    AT_TIME (trace, clock_now())
        emit_hold(trace, stepper, event);
}
