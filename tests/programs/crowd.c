/* crowd THREADS DESCRIPTORS CALLS: with that many idle threads and open descriptors, makes that
 * many one-byte writes once released, and prints the nanoseconds that each took. */
#include "release.h"
#include <sys/resource.h>
#include <time.h>

static pthread_barrier_t started;

static void *idle(void *unused)
{
    pthread_barrier_wait(&started);
    for (;;)
        pause();
    return unused;
}

static void start_threads(int count)
{
    pthread_attr_t small;
    pthread_t thread;

    pthread_attr_init(&small);
    CHECK(pthread_attr_setstacksize(&small, 32 * PAGE) == 0);
    pthread_barrier_init(&started, NULL, count + 1);
    for (int i = 0; i < count; i++)
        CHECK_EQ(pthread_create(&thread, &small, idle, NULL), 0);
    pthread_barrier_wait(&started);
}

/* Returns the last. */
static int open_descriptors(int count)
{
    struct rlimit limit;
    int fd;

    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = limit.rlim_max;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    do {
        fd = open("/dev/null", O_WRONLY);
        CHECK(fd >= 0);
    } while (--count > 0);
    return fd;
}

int main(int argc, char **argv)
{
    struct timespec began, ended;
    int release = release_open();

    CHECK_EQ(argc, 4);
    int calls = to_int(argv[3]), fd = open_descriptors(to_int(argv[2]));
    CHECK(calls > 0);
    start_threads(to_int(argv[1]));
    say("ready");
    release_await(release);

    clock_gettime(CLOCK_MONOTONIC, &began);
    for (int i = 0; i < calls; i++)
        CHECK_EQ(pwrite(fd, "x", 1, 0), 1);
    clock_gettime(CLOCK_MONOTONIC, &ended);
    dprintf(1, "%ld\n",
            ((ended.tv_sec - began.tv_sec) * 1000000000 + ended.tv_nsec - began.tv_nsec) / calls);
    return 0;
}
