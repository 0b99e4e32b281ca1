// cflags: -O2 -g -pthread -fno-optimize-sibling-calls
/* contend SCENE: threads that wait for locks in known ways. Prints how many nanoseconds they
 * waited for the scene's lock, by their own clock. */
#include "release.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* With the flags above, each is still on the stack when it unlocks. */
#define NAMED __attribute__((noinline))

enum { WAITERS = 3, ROUNDS = 4, HOLD_MS = 100 };

pthread_mutex_t hot_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t quiet_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t pool_ready = PTHREAD_COND_INITIALIZER;
sem_t unused_slots;
sem_t shared_slot;
struct {
    long count[2];
    pthread_rwlock_t guard;
    pthread_mutex_t robust;
    pthread_mutex_t inheriting;
    sem_t slots;
} table;

static uint64_t waited_ns;

static uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

struct waiter {
    pthread_t thread;
    void (*act)(void *lock);
    void *lock;
    pid_t tid;
};

static void *run_waiter(void *data)
{
    struct waiter *waiter = data;

    __atomic_store_n(&waiter->tid, gettid(), __ATOMIC_SEQ_CST);
    waiter->act(waiter->lock);
    return NULL;
}

/* These threads sleep for nothing but their lock. */
static void await_sleep(const pid_t *tid)
{
    while (!__atomic_load_n(tid, __ATOMIC_SEQ_CST))
        usleep(500);
    await_state(*tid, 'S');
}

static void queue_up(struct waiter *waiters, int count, void (*act)(void *), void *lock)
{
    for (struct waiter *waiter = waiters; waiter < waiters + count; waiter++) {
        *waiter = (struct waiter){.act = act, .lock = lock};
        CHECK(pthread_create(&waiter->thread, NULL, run_waiter, waiter) == 0);
        await_sleep(&waiter->tid);
    }
}

static void join_all(struct waiter *waiters, int count)
{
    for (int i = 0; i < count; i++)
        CHECK(pthread_join(waiters[i].thread, NULL) == 0);
}

NAMED void look_up(void *lock)
{
    uint64_t began = now();

    pthread_mutex_lock(lock);
    waited_ns += lock == &hot_lock ? now() - began : 0;
    pthread_mutex_unlock(lock);
}

NAMED void rebuild_index(pthread_mutex_t *lock, int count, int hold_ms)
{
    struct waiter waiters[WAITERS];

    pthread_mutex_lock(lock);
    queue_up(waiters, count, look_up, lock);
    usleep(hold_ms * 1000);
    pthread_mutex_unlock(lock);
    join_all(waiters, count);
}

NAMED void await_work(void *done)
{
    pthread_mutex_lock(&pool_lock);
    while (!*(int *)done)
        pthread_cond_wait(&pool_ready, &pool_lock);
    pthread_mutex_unlock(&pool_lock);
}

NAMED void await_slot(void *semaphore)
{
    CHECK(sem_wait(semaphore) == 0);
}

/* The idle workers wait far longer than anybody does for the hot lock. */
static void hot_scene(void)
{
    static struct waiter idle[8];
    static int never;

    sem_init(&unused_slots, 0, 0);
    queue_up(idle, 6, await_work, &never);
    queue_up(idle + 6, 2, await_slot, &unused_slots);
    for (int round = 0; round < ROUNDS; round++)
        rebuild_index(&hot_lock, WAITERS, HOLD_MS);
    rebuild_index(&quiet_lock, 1, 0);
}

NAMED void read_table(void *lock)
{
    pthread_rwlock_rdlock(lock);
    pthread_rwlock_unlock(lock);
}

NAMED void write_table(void *lock)
{
    pthread_rwlock_wrlock(lock);
    pthread_rwlock_unlock(lock);
}

NAMED void give_up(void *lock)
{
    struct timespec soon;

    clock_gettime(CLOCK_REALTIME, &soon);
    CHECK(pthread_mutex_timedlock(lock, &soon) == ETIMEDOUT);
}

NAMED void kinds_scene(void)
{
    struct waiter waiters[2];
    pthread_mutexattr_t robust;
    pthread_mutexattr_t inheriting;
    pthread_mutex_t *on_heap = calloc(1, sizeof(pthread_mutex_t));

    pthread_rwlock_wrlock(&table.guard);
    queue_up(waiters, 1, read_table, &table.guard);
    pthread_rwlock_unlock(&table.guard);
    join_all(waiters, 1);
    pthread_rwlock_wrlock(&table.guard);
    queue_up(waiters, 1, write_table, &table.guard);
    pthread_rwlock_unlock(&table.guard);
    join_all(waiters, 1);

    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&table.robust, &robust);
    rebuild_index(&table.robust, 1, 0);
    pthread_mutexattr_init(&inheriting);
    pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&table.inheriting, &inheriting);
    rebuild_index(&table.inheriting, 1, 0);
    rebuild_index(on_heap, 1, 0);
    free(on_heap);

    sem_init(&table.slots, 0, 0);
    queue_up(waiters, 1, await_slot, &table.slots);
    sem_post(&table.slots);
    join_all(waiters, 1);

    pthread_mutex_lock(&quiet_lock);
    give_up(&quiet_lock);
}

NAMED void borrow_slot(void *semaphore)
{
    CHECK(sem_wait(semaphore) == 0 && sem_post(semaphore) == 0);
}

/* The workers, which are only told when to end, wait for longer than those that share a slot. */
static void signals_scene(void)
{
    struct waiter workers[2];
    struct waiter borrowers[2];

    sem_init(&unused_slots, 0, 0);
    sem_init(&shared_slot, 0, 0);
    queue_up(workers, 2, await_slot, &unused_slots);
    queue_up(borrowers, 2, borrow_slot, &shared_slot);
    sem_post(&shared_slot);
    join_all(borrowers, 2);
    sem_post(&unused_slots);
    sem_post(&unused_slots);
    join_all(workers, 2);
}

NAMED void take_file(int fd, int whole, short type, int waits)
{
    struct flock range = {.l_type = type};
    int operation = (type == F_UNLCK ? LOCK_UN : LOCK_EX) | (waits ? 0 : LOCK_NB);
    int result = whole ? flock(fd, operation) : fcntl(fd, waits ? F_SETLKW : F_SETLK, &range);

    CHECK((result == 0) == waits);
}

static void file_scene(const char *path, int whole)
{
    int fd = open(path, O_RDWR | O_CREAT, 0600);

    for (int i = 0; i < 20; i++)
        take_file(fd, whole, F_WRLCK, 1);
    pid_t child = fork();

    if (child == 0) {
        fd = open(path, O_RDWR);
        take_file(fd, whole, F_WRLCK, 0);
        take_file(fd, whole, F_WRLCK, 0);
        take_file(fd, whole, F_WRLCK, 1);
        _exit(0);
    }
    await_sleep(&child);
    take_file(fd, whole, F_UNLCK, 1);
    CHECK(wait(NULL) == child);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    int release = release_open();

    if (release >= 0)
        say("ready");
    release_await(release);
    if (strcmp(argv[1], "hot") == 0) {
        hot_scene();
    } else if (strcmp(argv[1], "kinds") == 0) {
        kinds_scene();
    } else if (strcmp(argv[1], "signals") == 0) {
        signals_scene();
    } else {
        file_scene("whole", 1);
        file_scene("range", 0);
    }
    printf("%llu\n", (unsigned long long)waited_ns);
    return 0;
}
