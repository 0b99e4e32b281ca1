/* Tells a mutex, a read-write lock and a join from other futexes, by glibc's layout of each. */
#include "source/snapshot/thread_set.h"

#include "model/locking.h"
#include "os/proc/procfs.h"

#include <linux/futex.h>

enum { MUTEX_KIND_BITS = 0x3ff, MUTEX_TYPE_BITS = 3, MUTEX_RECURSIVE = 1 };

struct mutex {
    uint32_t lock;
    uint32_t count;
    int32_t owner;
    uint32_t words[2]; /* the users and the kind, in that order in a 64-bit program */
};

static const struct seen_thread *find_thread(const struct thread_set *set,
                                             const struct seen_thread *thread, uint32_t own_tid,
                                             bool shared)
{
    const struct seen_thread *elsewhere = NULL;

    FOR_EACH (other, &set->threads) {
        if ((uint32_t)other->own_tid == own_tid && other->pid == thread->pid)
            return other;
        if ((uint32_t)other->own_tid == own_tid && shared)
            elsewhere = other;
    }
    return elsewhere;
}

static bool wait_for(struct seen_thread *thread, enum wait_kind kind,
                     const struct seen_thread *owner)
{
    if (!owner)
        return false;
    thread->wait.kind = (uint16_t)kind;
    thread_set_add_thread(thread, owner->tid, owner->pid);
    return true;
}

/* Other locks wait for a 2 as well, and what follows their word is the program's own data. Rust's
 * wait by a bitset, which glibc's does only if it has a deadline. */
static bool read_mutex(const struct seen_thread *thread, struct mutex *mutex)
{
    const uint64_t *args = thread->call.args;
    bool by_bitset = ((uint32_t)args[1] & (uint32_t)FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
    bool narrow = thread->call.abi == ABI_I386;

    if ((by_bitset && !args[3]) || !thread_set_copy(thread, args[0], mutex, sizeof *mutex))
        return false;
    uint32_t users = mutex->words[narrow];
    uint32_t kind = mutex->words[!narrow];

    return mutex->lock == LOCK_CONTENDED && mutex->owner > 0 && mutex->owner < LOCK_LARGEST_TID &&
           users && !(kind & ~(uint32_t)MUTEX_KIND_BITS) &&
           (!mutex->count || (kind & MUTEX_TYPE_BITS) == MUTEX_RECURSIVE);
}

static bool explain_mutex(const struct thread_set *set, struct seen_thread *thread, bool shared)
{
    struct mutex mutex;
    struct procfs_status status;

    if (!read_mutex(thread, &mutex))
        return false;
    if (wait_for(thread, WAIT_MUTEX, find_thread(set, thread, (uint32_t)mutex.owner, shared)))
        return true;
    thread->wait.kind = WAIT_MUTEX;
    if (!shared)
        thread->wait.head.flags |= WAIT_OWNER_GONE;
    else if (thread->own_tid == thread->tid && procfs_status(mutex.owner, &status))
        thread_set_add_thread(thread, mutex.owner, status.pid);
    return true;
}

/* Readers sleep on its third word and writers on its fourth. The seventh names the writer. */
static bool explain_rwlock(const struct thread_set *set, struct seen_thread *thread, bool shared)
{
    enum { WRITE_PHASE = 1, WRITE_LOCKED = 2, PADDING = 4, WRITER = 6, WORDS };

    for (size_t index = 2; index <= 3 && thread->call.abi != ABI_I386; index++) {
        uint64_t address = thread->call.args[0] - index * sizeof(uint32_t);
        uint32_t words[WORDS];

        if (address % sizeof(uint64_t) == 0 &&
            thread_set_copy(thread, address, words, sizeof words) && words[0] & WRITE_PHASE &&
            words[0] & WRITE_LOCKED && !words[PADDING] && !words[PADDING + 1] &&
            wait_for(thread, WAIT_RWLOCK, find_thread(set, thread, words[WRITER], shared))) {
            thread->wait.object = address;
            return true;
        }
    }
    return false;
}

void thread_set_explain_futex(const struct thread_set *set, struct seen_thread *thread)
{
    const uint64_t *args = thread->call.args;
    uint32_t operation = (uint32_t)args[1] & (uint32_t)FUTEX_CMD_MASK;
    uint32_t value = (uint32_t)args[2];
    bool shared = !(args[1] & FUTEX_PRIVATE_FLAG);
    bool inherits = operation == FUTEX_LOCK_PI || operation == FUTEX_OPERATION_LOCK_PI2;
    uint32_t word = 0;

    thread->wait.kind = WAIT_FUTEX;
    thread->wait.object = args[0];
    thread->wait.head.flags |= args[3] ? WAIT_TIMED : 0;
    thread_set_copy(thread, args[0], &word, sizeof word);
    /* A robust or priority-inheriting mutex keeps its owner in the word itself. */
    if ((inherits || (value & FUTEX_WAITERS && value == word && shared)) &&
        wait_for(thread, WAIT_MUTEX, find_thread(set, thread, word & FUTEX_TID_MASK, shared)))
        return;
    if (value == LOCK_CONTENDED && explain_mutex(set, thread, shared))
        return;
    if ((value == LOCK_CONTENDED || value == LOCK_CONTENDED + 1) &&
        explain_rwlock(set, thread, shared))
        return;
    /* The kernel clears a thread's id there when the thread ends, and wakes with a shared futex. */
    if (shared && value == word && value != (uint32_t)thread->own_tid)
        wait_for(thread, WAIT_JOIN, find_thread(set, thread, value, false));
}
