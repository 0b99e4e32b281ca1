/* Burns CPU time in two threads, in a child and in a grandchild. Then prints the ticks that they
 * have all used, as the kernel tells it. */
#include "cases/check.h"
#include <sys/times.h>
#include <time.h>

static void *burn(void *unused)
{
    struct timespec used;

    do {
        for (volatile int i = 0; i < 1000000; i++) {
        }
        CHECK(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) == 0);
    } while (used.tv_sec == 0 && used.tv_nsec < 150000000);
    return unused;
}

int main(void)
{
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
