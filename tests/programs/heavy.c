// cflags: -pthread -fno-builtin
/* heavy WAY ROUNDS [held]: a tight loop for the benchmark, of calls of a tiny function ("tiny"), of
 * an uncontended mutex ("locks") or of malloc and free ("heap"). With `held`, it waits for release
 * first. It prints the nanoseconds that the loop took. */
#include "release.h"

#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile long total;

__attribute__((noinline, used)) static void tiny(long value)
{
    total += value;
}

static long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(int count, char **arguments)
{
    long rounds = strtol(arguments[2], NULL, 10);
    char way = arguments[1][0];

    if (count > 3) {
        int release = release_open();

        say("ready");
        release_await(release);
    }
    long began = now();

    for (long i = 0; i < rounds; i++) {
        if (way == 't') {
            tiny(i);
        } else if (way == 'l') {
            pthread_mutex_lock(&lock);
            pthread_mutex_unlock(&lock);
        } else {
            free(malloc(100));
        }
    }
    printf("%ld\n", now() - began);
    return 0;
}
