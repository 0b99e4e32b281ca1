/* burner MS: burns that much CPU time in each of two threads, a child and a grandchild. Then prints
 * the ticks that they have all used, as the kernel tells it. */
#include "cases/check.h"
#include <sys/times.h>
#include <time.h>

static long milliseconds;

static void *burn(void *unused)
{
    struct timespec used;

    do {
        for (volatile int i = 0; i < 1000000; i++) {
        }
        CHECK(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) == 0);
    } while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < milliseconds);
    return unused;
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 2);
    milliseconds = to_int(argv[1]);
    pid_t child = fork_child();
    pthread_t thread;
    struct tms used;

    if (child == 0) {
        child = fork_child();
        burn(NULL);
        return child ? reap(child) : 0;
    }
    CHECK_EQ(pthread_create(&thread, NULL, burn, NULL), 0);
    burn(NULL);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_EQ(reap(child), 0);
    times(&used);
    printf("%ld\n", used.tms_utime + used.tms_stime + used.tms_cutime + used.tms_cstime);
    return 0;
}
