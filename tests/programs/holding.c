// cflags: -pthread
/* Takes locks a known number of times, and prints for how many nanoseconds it held the slow one. */
#include "release.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <time.h>

static pthread_mutex_t slow_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t quick_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t nested_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t wanted_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queue_filled = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static sem_t tokens;

static long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Adds the least and the most that the hold can have lasted. */
__attribute__((noinline, used)) static void rebuild(long *least, long *most)
{
    *most -= now();
    pthread_mutex_lock(&slow_lock);
    *least -= now();
    usleep(20000);
    *least += now();
    pthread_mutex_unlock(&slow_lock);
    *most += now();
}

static void wait_in_vain(void)
{
    enum { WAIT = 5000000 };
    long end = now() + WAIT;

    pthread_mutex_lock(&queue_lock);
    CHECK_EQ(pthread_cond_clockwait(&queue_filled, &queue_lock, CLOCK_MONOTONIC,
                                    &(struct timespec){end / 1000000000, end % 1000000000}),
             ETIMEDOUT);
    pthread_mutex_unlock(&queue_lock);
}

static void *want(void *unused)
{
    CHECK_EQ(pthread_mutex_trylock(&wanted_lock), EBUSY);
    pthread_mutex_lock(&wanted_lock);
    pthread_mutex_unlock(&wanted_lock);
    return unused;
}

/* glibc sets the word to 2 just before it goes to the kernel. */
static void contend(void)
{
    pthread_t other;

    pthread_mutex_lock(&wanted_lock);
    CHECK_EQ(pthread_create(&other, NULL, want, NULL), 0);
    while (__atomic_load_n(&wanted_lock.__data.__lock, __ATOMIC_RELAXED) != 2)
        usleep(100);
    pthread_mutex_unlock(&wanted_lock);
    pthread_join(other, NULL);
}

int main(void)
{
    long least = 0;
    long most = 0;
    int release = release_open();

    say("ready");
    release_await(release);
    sem_init(&tokens, 0, 1);
    for (int i = 0; i < 3; i++)
        rebuild(&least, &most);
    for (int i = 0; i < 50; i++) {
        pthread_mutex_lock(&quick_lock);
        pthread_mutex_unlock(&quick_lock);
        pthread_mutex_lock(&nested_lock);
        pthread_mutex_lock(&nested_lock);
        pthread_mutex_unlock(&nested_lock);
        pthread_mutex_unlock(&nested_lock);
        CHECK_EQ(i % 2 ? pthread_rwlock_rdlock(&table_lock) : pthread_rwlock_wrlock(&table_lock),
                 0);
        pthread_rwlock_unlock(&table_lock);
        sem_wait(&tokens);
        sem_post(&tokens);
    }
    wait_in_vain();
    contend();
    printf("%ld %ld\n", least, most);
    return 0;
}
