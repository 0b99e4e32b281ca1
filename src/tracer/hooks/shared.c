#include "tracer/hooks/shared.h"

#include "os/process/signals.h"
#include "os/ptrace/waiter.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Few threads of a process are very busy at once, and those get the first slots. */
enum { LARGE_SLOTS = 16, LARGE_RING = 512 << 10, SMALL_RING = 64 << 10 };
enum { SLOT_OVERHEAD = sizeof(struct stub_thread) + RING_MAX_RECORD };
enum { DOORBELL_THREAD_STACK = 64 << 10 };

/* The robust futex list. However the tracing thread ends, the kernel walks this list and sets
 * FUTEX_OWNER_DIED in each owner word. Each link is in a private page just before its owner word,
 * where no tracee can reach it. */
static struct robust_list_head owned = {.list = {&owned.list}, .futex_offset = STUB_PAGE};
static size_t owned_count;
static bool any_rang;

static struct robust_list *link_of(const struct shared *shared)
{
    return (void *)((char *)shared->memory - STUB_PAGE);
}

static size_t slot_offset(size_t index)
{
    size_t large = MIN(index, LARGE_SLOTS);

    return sizeof(struct stub_shared) + index * SLOT_OVERHEAD + large * LARGE_RING +
           (index - large) * SMALL_RING;
}

size_t shared_size(size_t slots)
{
    return slot_offset(slots);
}

void shared_wake(uint32_t *futex)
{
    syscall(SYS_futex, futex, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
}

static void *watch_doorbell(void *argument)
{
    struct shared *shared = argument;
    uint32_t *doorbell = &shared->memory->doorbell;

    while (!__atomic_load_n(&shared->is_ending, __ATOMIC_SEQ_CST)) {
        if (__atomic_exchange_n(doorbell, 0, __ATOMIC_SEQ_CST)) {
            __atomic_store_n(&shared->has_rung, true, __ATOMIC_SEQ_CST);
            __atomic_store_n(&any_rang, true, __ATOMIC_SEQ_CST);
            waiter_nudge();
        } else {
            syscall(SYS_futex, doorbell, FUTEX_WAIT, 0, NULL, NULL, 0);
        }
    }
    return NULL;
}

static struct stub_shared *map(pid_t tid, int tracee_fd, size_t size)
{
    char path[PROCFS_PATH_SIZE];
    int fd = open(procfs_path(path, tid, procfs_fd(tracee_fd).name), O_RDWR | O_CLOEXEC);
    char *start =
        mmap(NULL, STUB_PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    /* Sealed, since a file that shrank would kill us with SIGBUS. */
    bool is_mapped = fd >= 0 && start != MAP_FAILED && fcntl(fd, F_GET_SEALS) >= 0 &&
                     lseek(fd, 0, SEEK_END) == 0 && ftruncate(fd, (off_t)size) == 0 &&
                     fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
                     lseek(fd, 0, SEEK_END) == (off_t)size &&
                     mmap(start + STUB_PAGE, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                          fd, 0) != MAP_FAILED;

    if (fd >= 0)
        close(fd);
    if (!is_mapped && start != MAP_FAILED)
        munmap(start, STUB_PAGE + size);
    return is_mapped ? (void *)(start + STUB_PAGE) : NULL;
}

static void unmap(struct shared *shared)
{
    munmap(link_of(shared), STUB_PAGE + shared->size);
    buffer_free(&shared->taken);
    free(shared);
}

struct shared *shared_open(pid_t tid, int fd, size_t slots)
{
    if (owned_count == ROBUST_LIST_LIMIT || syscall(SYS_set_robust_list, &owned, sizeof owned) != 0)
        return NULL;
    struct stub_shared *memory = map(tid, fd, shared_size(slots));

    if (!memory)
        return NULL;
    struct shared *shared = memory_zeroed(1, sizeof *shared);

    *shared = (struct shared){.memory = memory, .size = shared_size(slots)};
    if (!signals_start_thread(&shared->doorbell_thread, DOORBELL_THREAD_STACK, watch_doorbell,
                              shared)) {
        unmap(shared);
        return NULL;
    }
    buffer_add_repeated(&shared->taken, 0, slots);
    memory->can_populate = madvise(memory, STUB_PAGE, MADV_POPULATE_READ) == 0;
    memory->owner = (uint32_t)gettid();
    /* We may be killed at any instruction, so the link is complete before the list leads to it. */
    link_of(shared)->next = owned.list.next;
    __atomic_store_n(&owned.list.next, link_of(shared), __ATOMIC_RELEASE);
    owned_count++;
    return shared;
}

void shared_close(struct shared *shared)
{
    struct robust_list *link = &owned.list;

    /* Mark the word before unlinking it, or a SIGKILL in between would leave it unmarked for
     * good. */
    __atomic_store_n(&shared->memory->owner, FUTEX_OWNER_DIED, __ATOMIC_SEQ_CST);
    while (link->next != link_of(shared))
        link = link->next;
    __atomic_store_n(&link->next, link_of(shared)->next, __ATOMIC_RELEASE);
    owned_count--;
    __atomic_store_n(&shared->is_ending, true, __ATOMIC_SEQ_CST);
    /* Repeat until the thread has ended, since a tracee may clear the doorbell too. */
    do {
        __atomic_store_n(&shared->memory->doorbell, 1, __ATOMIC_SEQ_CST);
        shared_wake(&shared->memory->doorbell);
    } while (pthread_clockjoin_np(shared->doorbell_thread, NULL, CLOCK_MONOTONIC,
                                  (struct timespec[]){clock_timespec(clock_now() + MILLISECOND)}));
    unmap(shared);
}

uint64_t shared_take_slot(struct shared *shared, struct hooks_thread *thread)
{
    char *vacant = memchr(shared->taken.data, 0, shared->taken.size);

    if (!vacant)
        return 0;
    *vacant = 1;
    thread->slot_index = (size_t)(vacant - shared->taken.data);
    thread->slot = (void *)((char *)shared->memory + slot_offset(thread->slot_index));
    thread->ring_size = thread->slot_index < LARGE_SLOTS ? LARGE_RING : SMALL_RING;
    return WINDOW_START + WINDOW_SHARED + slot_offset(thread->slot_index);
}

void shared_return_slot(struct shared *shared, struct hooks_thread *thread)
{
    shared->taken.data[thread->slot_index] = 0;
    thread->slot = NULL;
    thread->is_free = false;
}

void shared_note_stop(const struct shared *shared)
{
    __atomic_add_fetch(&shared->memory->unmappings, 1, __ATOMIC_SEQ_CST);
}

static bool take_flag(bool *flag) /* NOLINT(readability-non-const-parameter) */
{
    return __atomic_load_n(flag, __ATOMIC_RELAXED) &&
           __atomic_exchange_n(flag, false, __ATOMIC_SEQ_CST);
}

bool shared_any_rang(void)
{
    return take_flag(&any_rang);
}

bool shared_answer(struct shared *shared)
{
    return take_flag(&shared->has_rung) ||
           __atomic_load_n(&shared->memory->doorbell, __ATOMIC_ACQUIRE);
}
