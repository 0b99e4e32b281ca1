/* waker HOW MILLISECONDS COUNT: a thread named "ticker" wakes COUNT times with that period, while
 * the main thread waits for it. If TOOK names a file, the thread writes there the nanoseconds that
 * all its waits took. */
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { BILLION = 1000000000, MILLION = 1000000 };

static void advance(struct timespec *time, long nanoseconds)
{
    time->tv_sec += (time->tv_nsec + nanoseconds) / BILLION;
    time->tv_nsec = (time->tv_nsec + nanoseconds) % BILLION;
}

static void tell_time_since(struct timespec start, const char *path)
{
    struct timespec end;

    clock_gettime(CLOCK_REALTIME, &end);
    FILE *file = fopen(path, "w");

    if (!file)
        abort();
    fprintf(file, "%lld\n",
            (long long)(end.tv_sec - start.tv_sec) * BILLION + end.tv_nsec - start.tv_nsec);
    fclose(file);
}

static void *tick(void *arguments)
{
    char **argv = arguments;
    const char *how = argv[1];
    long milliseconds = strtol(argv[2], NULL, 10);
    struct timespec period = {0, milliseconds * MILLION};
    struct timespec deadline;
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    uint64_t expiries;
    sem_t never;

    pthread_setname_np(pthread_self(), "ticker");
    sem_init(&never, 0, 0);
    timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    clock_gettime(CLOCK_REALTIME, &deadline);
    struct timespec start = deadline;
    const char *path = getenv("TOOK");

    for (long count = strtol(argv[3], NULL, 10); count > 0; count--) {
        advance(&deadline, period.tv_nsec);
        if (strcmp(how, "sleep") == 0)
            nanosleep(&period, NULL);
        else if (strcmp(how, "poll") == 0)
            poll(NULL, 0, (int)milliseconds);
        else if (strcmp(how, "select") == 0)
            select(0, NULL, NULL, NULL, &(struct timeval){0, milliseconds * 1000});
        else if (strcmp(how, "deadline") == 0)
            clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &deadline, NULL);
        else if (strcmp(how, "futex") == 0)
            sem_timedwait(&never, &deadline);
        else if (strcmp(how, "timerfd") != 0 || read(timer, &expiries, sizeof expiries) < 0)
            abort();
    }
    if (path)
        tell_time_since(start, path);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    return argc != 4 || pthread_create(&thread, NULL, tick, argv) || pthread_join(thread, NULL);
}
