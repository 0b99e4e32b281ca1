/* The CPU affinity, whether inherited or chosen, is unchanged after many calls
 * and is passed on unchanged to threads, children and new images. */
#include "check.h"

static cpu_set_t want;

static void *check_affinity(void *where)
{
    cpu_set_t got;

    CHECK(sched_getaffinity(0, sizeof got, &got) == 0);
    if (!CPU_EQUAL(&got, &want))
        FAIL("affinity differs %s: %d CPUs, set %d", (char *)where, CPU_COUNT(&got),
             CPU_COUNT(&want));
    return NULL;
}

static void work_and_check(void)
{
    pthread_t thread;
    char count[16];

    for (int i = 0; i < 2000; i++) {
        getppid();
        if (i % 100 == 99)
            check_affinity("after many calls");
    }
    CHECK(pthread_create(&thread, NULL, check_affinity, "in a thread") == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    snprintf(count, sizeof count, "%d", CPU_COUNT(&want));
    pid_t child = fork_child();
    if (child == 0) {
        check_affinity("in a child");
        execl("/proc/self/exe", "affinity_unchanged", count, NULL);
        FAIL("exec failed (errno %d)", errno);
    }
    CHECK_EQ(reap(child), 0);
}

int main(int argc, char **argv)
{
    guard();
    CHECK(sched_getaffinity(0, sizeof want, &want) == 0);
    if (argc > 1) {
        CHECK_EQ(CPU_COUNT(&want), to_int(argv[1]));
        return 0;
    }
    cpu_set_t original = want;
    work_and_check();

    int last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(last, &original))
        last--;
    CPU_ZERO(&want);
    CPU_SET(last, &want);
    CHECK(sched_setaffinity(0, sizeof want, &want) == 0);
    work_and_check();

    want = original;
    CHECK(sched_setaffinity(0, sizeof want, &want) == 0);
    work_and_check();
    return 0;
}
