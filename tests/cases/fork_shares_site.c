/* A parent, its child and its grandchild, all busy at one site that was hot
 * before they forked, each get their own results and data. */
#include "check.h"

static void work(int rounds)
{
    long self = getpid(), parent = getppid(), sent[16], got[16];
    int fds[2];

    CHECK(pipe(fds) == 0);
    for (int i = 0; i < rounds; i++) {
        for (int n = 0; n < COUNT(sent); n++)
            sent[n] = self << 32 | i << 4 | n;
        long size = 1 + (self + i) % (long)sizeof sent;

        CHECK_EQ(syscall(SYS_getppid), parent);
        CHECK_EQ(syscall(SYS_write, fds[1], sent, size), size);
        CHECK_EQ(syscall(SYS_read, fds[0], got, sizeof got), size);
        CHECK(memcmp(got, sent, size) == 0);
    }
}

int main(void)
{
    pthread_barrierattr_t shared;
    pthread_barrier_t *start =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    guard();
    CHECK(start != MAP_FAILED);
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(start, &shared, 3);
    work(WARM);

    pid_t child = fork_child();
    if (child == 0) {
        child = (pid_t)RAW_FORK(); /* Forks at the hot site itself. */
        CHECK(child >= 0);
    }
    pthread_barrier_wait(start);
    work(1200);
    if (child > 0)
        CHECK_EQ(reap(child), 0);
    return 0;
}
