#include "model/locking.h"

#include "base/array.h"
#include "model/blocking.h"
#include "model/hotspot.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/file.h>

enum { SET_LOCK_64 = 13 };

bool lock_kind_is_contention(enum lock_kind kind)
{
    return kind < LOCK_CONDITION;
}

const char *lock_kind_name(enum lock_kind kind)
{
    static const char *const names[LOCK_KINDS] = {
        [LOCK_MUTEX] = "mutex",     [LOCK_RWLOCK] = "rwlock",       [LOCK_SEMAPHORE] = "semaphore",
        [LOCK_FILE] = "file",       [LOCK_CONDITION] = "condition", [LOCK_JOIN] = "join",
        [LOCK_BARRIER] = "barrier", [LOCK_OTHER_FUTEX] = "futex",   [LOCK_GIL] = "GIL",
        [LOCK_MONITOR] = "monitor",
    };

    return names[kind];
}

/* A process of PostgreSQL's sleeps on its own semaphore, whichever lightweight lock it wants. */
static bool is_in_postgres(const struct stack *stack)
{
    for (size_t i = 0; stack && i < stack->depth; i++) {
        if (strcmp(stack->frames[i]->symbol, "PGSemaphoreLock") == 0)
            return true;
        if (!(stack->frames[i]->flags & FRAME_WRAPPER))
            break;
    }
    return false;
}

static bool is_python_function(const struct frame *frame, const char *file, const char *function)
{
    const char *dot = strrchr(frame->symbol, '.');
    size_t length = strlen(frame->object);

    return strcmp(frame->object + length - MIN(length, strlen(file)), file) == 0 &&
           strcmp(dot ? dot + 1 : frame->symbol, function) == 0;
}

/* Python builds its conditions, queues and joins from plain locks. The readers of a multiprocessing
 * queue take turns at its pipe, so all but one of them await work at a lock. */
static enum lock_kind kind_in_python(const struct stack *stack, enum lock_kind native)
{
    static const struct {
        const char *file;
        const char *function;
        enum lock_kind kind;
    } signs[] = {
        {"/threading.py", "wait", LOCK_CONDITION},
        {"/futures/thread.py", "_worker", LOCK_CONDITION},
        {"/multiprocessing/synchronize.py", "wait", LOCK_CONDITION},
        {"/multiprocessing/queues.py", "get", LOCK_CONDITION},
        {"/multiprocessing/pool.py", "_help_stuff_finish", LOCK_JOIN},
        {"/threading.py", "join", LOCK_JOIN},
        {"/threading.py", "_wait_for_tstate_lock", LOCK_JOIN},
        {"/threading.py", "_shutdown", LOCK_JOIN},
    };

    for (size_t i = 0; stack && i < stack->depth && stack->frames[i]->flags & FRAME_WRAPPER; i++) {
        const struct frame *frame = stack->frames[i];

        if (frame->flags & FRAME_QUEUE)
            return LOCK_CONDITION;
        if (!(frame->flags & FRAME_INTERPRETED) ||
            is_python_function(frame, "/multiprocessing/synchronize.py", "__enter__"))
            continue;
        for (size_t j = 0; j < ARRAY_LENGTH(signs); j++)
            if (is_python_function(frame, signs[j].file, signs[j].function))
                return signs[j].kind;
        break;
    }
    return native;
}

/* Whether Python code waits, rather than native code that it has called. */
static bool is_called_by_python(const struct stack *stack)
{
    for (size_t i = 0; stack && i < stack->depth; i++)
        if ((stack->frames[i]->flags & (FRAME_WRAPPER | FRAME_INTERPRETED)) != FRAME_WRAPPER)
            return stack->frames[i]->flags & FRAME_INTERPRETED;
    return false;
}

/* From 3.13 on, CPython parks a thread on a semaphore on its own stack. In that struct wait_entry,
 * the address of the lock comes just before. It is read even if there is no stack, as in capturing.
 */
static void find_parked_lock(struct locking *locking, const struct event_call *call,
                             struct evidence *evidence, const struct stack *stack)
{
    enum { ENTRY_DISTANCE = 1024 };
    uint64_t lock;

    if (locking->shared || call->abi == ABI_I386 || locking->word - call->stack >= ENTRY_DISTANCE ||
        !evidence_copy(evidence, PHASE_ENTRY, locking->word - sizeof lock, &lock, sizeof lock) ||
        !lock || !is_called_by_python(stack))
        return;
    locking->address = lock;
    locking->is_parked = true;
}

static enum lock_kind kind_by_frames(const struct stack *stack)
{
    static const struct {
        const char *part;
        enum lock_kind kind;
    } signs[] = {
        {"pthread_cond_", LOCK_CONDITION},
        {"condvar", LOCK_CONDITION},
        {"condition_variable", LOCK_CONDITION},
        {"rwlock", LOCK_RWLOCK},
        {"pthread_barrier", LOCK_BARRIER},
        {"sem_", LOCK_SEMAPHORE},
        {"join", LOCK_JOIN},
        {"once", LOCK_OTHER_FUTEX},
        {"mutex", LOCK_MUTEX},
    };

    for (size_t i = 0;
         stack && i < stack->depth &&
         (stack->frames[i]->flags & (FRAME_WRAPPER | FRAME_INTERPRETED)) == FRAME_WRAPPER;
         i++)
        for (size_t j = 0; j < ARRAY_LENGTH(signs); j++)
            if (strcasestr(stack->frames[i]->symbol, signs[j].part))
                return signs[j].kind;
    return LOCK_OTHER_FUTEX;
}

/* Threads sleep on its third or fourth word, for a value of 2 or 3. */
static uint64_t rwlock_start(const struct event_call *call)
{
    uint32_t value = (uint32_t)call->args[2];

    if (call->abi == ABI_I386 || (value != LOCK_CONTENDED && value != LOCK_CONTENDED + 1))
        return call->args[0];
    return (call->args[0] & ~(uint64_t)7) - 8;
}

static bool looks_like_rwlock(const struct event_call *call, struct evidence *evidence)
{
    enum { WRITE_LOCKED = 2, PADDING = 4, WORDS = 6 };
    uint64_t start = rwlock_start(call);
    uint32_t words[WORDS];

    return start != call->args[0] &&
           evidence_copy(evidence, PHASE_ENTRY, start, words, sizeof words) && !words[PADDING] &&
           !words[PADDING + 1] &&
           (words[0] & WRITE_LOCKED || (uint32_t)call->args[2] != LOCK_CONTENDED);
}

/* Its value is followed by the number of its waiters, and by whether it is shared. */
static bool looks_like_semaphore(const struct event_call *call, struct evidence *evidence,
                                 bool shared)
{
    uint32_t words[3];

    return (uint32_t)call->args[2] == 0 && call->args[0] % 8 == 0 &&
           evidence_copy(evidence, PHASE_ENTRY, call->args[0], words, sizeof words) &&
           words[1] - 1 < UINT16_MAX && words[2] == (shared ? FUTEX_PRIVATE_FLAG : 0);
}

static enum lock_kind kind_by_layout(const struct event_call *call, struct evidence *evidence,
                                     bool by_bitset, bool shared)
{
    uint32_t value = (uint32_t)call->args[2];

    if (by_bitset && looks_like_rwlock(call, evidence))
        return LOCK_RWLOCK;
    if (by_bitset && looks_like_semaphore(call, evidence, shared))
        return LOCK_SEMAPHORE;
    /* A robust mutex holds its owner's id, as does the word that the kernel clears for a join. */
    if (value == LOCK_CONTENDED ||
        (value & FUTEX_WAITERS && (value & FUTEX_TID_MASK) - 1 < LOCK_LARGEST_TID))
        return LOCK_MUTEX;
    if (shared && value > LOCK_CONTENDED && value < LOCK_LARGEST_TID)
        return LOCK_JOIN;
    return by_bitset && value == 0 ? LOCK_CONDITION : LOCK_OTHER_FUTEX;
}

/* No mutex of musl waits for a 2, but its joins do, and its conditions, on the waiter's stack. */
static enum lock_kind correct_for_musl(const struct event_call *call, const struct stack *stack)
{
    enum { WAITER_DISTANCE = 512 };
    const struct frame *top = stack && stack->depth ? stack->frames[0] : NULL;

    if (call->abi != ABI_I386 && call->args[0] % 8 && call->args[0] - call->stack < WAITER_DISTANCE)
        return LOCK_CONDITION;
    if (top && (strstr(top->object, "-musl") || strcmp(top->symbol, "__syscall_cp_c") == 0))
        return LOCK_OTHER_FUTEX;
    return LOCK_MUTEX;
}

static void explain_wait(struct locking *locking, const struct event_call *call,
                         struct evidence *evidence, const struct stack *stack, bool by_bitset)
{
    enum lock_kind laid_out = kind_by_layout(call, evidence, by_bitset, locking->shared);
    enum lock_kind named = kind_by_frames(stack);

    if (laid_out == LOCK_MUTEX && !by_bitset && (uint32_t)call->args[2] == LOCK_CONTENDED)
        laid_out = correct_for_musl(call, stack);
    /* A condition's waiter takes its mutex again. */
    bool relocks = named == LOCK_CONDITION && laid_out == LOCK_MUTEX && !by_bitset;

    locking->action = LOCK_AWAITED;
    locking->kind = named == LOCK_OTHER_FUTEX || relocks ? laid_out : named;
    if (laid_out == LOCK_SEMAPHORE)
        find_parked_lock(locking, call, evidence, stack);
    /* HotSpot's semaphores only hand work to its pools. */
    if (locking->kind == LOCK_SEMAPHORE && hotspot_is_caller(stack))
        locking->kind = LOCK_CONDITION;
    else if (locking->kind == LOCK_SEMAPHORE)
        locking->kind = kind_in_python(stack, locking->kind);
    else if (locking->kind == LOCK_CONDITION && hotspot_enters_monitor(stack))
        locking->kind = LOCK_MONITOR;
    locking->is_of_process = locking->kind == LOCK_SEMAPHORE && is_in_postgres(stack);
    locking->announces_release =
        locking->kind == LOCK_MUTEX && (uint32_t)call->args[2] == LOCK_CONTENDED;
    if (laid_out == LOCK_RWLOCK && locking->kind == LOCK_RWLOCK)
        locking->address = rwlock_start(call);
    /* musl's mutex has its word second. */
    if (locking->kind == LOCK_MUTEX && call->args[2] & FUTEX_WAITERS && call->abi != ABI_I386)
        locking->address &= ~(uint64_t)7;
}

static struct locking futex_locking(const struct event_call *call, struct evidence *evidence,
                                    const struct stack *stack)
{
    uint32_t operation = (uint32_t)call->args[1] & (uint32_t)FUTEX_CMD_MASK;
    struct locking locking = {.kind = LOCK_OTHER_FUTEX,
                              .word = call->args[0],
                              .address = call->args[0],
                              .shared = !(call->args[1] & FUTEX_PRIVATE_FLAG)};

    switch (operation) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
        explain_wait(&locking, call, evidence, stack, operation == FUTEX_WAIT_BITSET);
        break;
    case FUTEX_LOCK_PI:
    case FUTEX_OPERATION_LOCK_PI2:
    case FUTEX_WAIT_REQUEUE_PI:
        locking.action = LOCK_AWAITED;
        locking.kind = operation == FUTEX_WAIT_REQUEUE_PI ? LOCK_CONDITION : LOCK_MUTEX;
        break;
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
    case FUTEX_WAKE_OP:
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
    case FUTEX_CMP_REQUEUE_PI:
    case FUTEX_UNLOCK_PI:
        locking.action = LOCK_RELEASED;
        break;
    default:
        break;
    }
    return locking;
}

static bool sets_record_lock(uint32_t command)
{
    return command == F_SETLK || command == SET_LOCK_64 || command == F_OFD_SETLK ||
           blocking_command_waits(command);
}

const struct frame *locking_caller(const struct stack *stack)
{
    return (hotspot_is_caller(stack) ? hotspot_find_method(stack) : NULL) ?: stack_caller(stack);
}

bool locking_may_be(const struct event_call *call, const struct call_row *row)
{
    if (row && (row->id == CALL_fcntl || row->id == CALL_fcntl64))
        return sets_record_lock((uint32_t)call->args[1]);
    return row && (row->id == CALL_futex || row->id == CALL_futex_time64 || row->id == CALL_flock);
}

struct locking locking_of(const struct event_call *call, const struct call_row *row,
                          struct evidence *evidence, const struct stack *stack)
{
    uint32_t command = (uint32_t)call->args[1];
    bool waits = blocking_command_waits(command);
    struct file_facts file;
    int16_t type;

    if (!locking_may_be(call, row))
        return (struct locking){0};
    if (row->id == CALL_futex || row->id == CALL_futex_time64)
        return futex_locking(call, evidence, stack);
    if (row->id == CALL_flock) {
        type = command & LOCK_UN ? F_UNLCK : F_WRLCK;
        waits = !(command & LOCK_NB);
    } else if (!evidence_copy(evidence, PHASE_ENTRY, call->args[2], &type, sizeof type)) {
        return (struct locking){0};
    }
    if (!evidence_file(evidence, PHASE_ENTRY, (int)call->args[0], &file))
        return (struct locking){0};
    return (struct locking){
        .action = type == F_UNLCK ? LOCK_RELEASED
                  : waits         ? LOCK_AWAITED
                                  : LOCK_TRIED,
        .kind = LOCK_FILE,
        .word = file.inode,
        .shared = true,
    };
}
