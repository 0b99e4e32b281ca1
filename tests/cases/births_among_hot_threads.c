/* fork, vfork, exit and exec all work while other threads are in the middle of hot calls. */
#include "busy.h"

static void *make_children(void *unused)
{
    pid_t self = getpid();

    for (int i = 0; i < 20; i++)
        CHECK_EQ(syscall(SYS_getpid), self);
    for (int i = 0; i < 4; i++) {
        /* The first form comes through a site that is hot. */
        /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
        pid_t child = i % 2 ? (pid_t)RAW_FORK() : vfork();

        if (child == 0) {
            for (int call = 0; call < 40; call++)
                CHECK_EQ(getppid(), self);
            _exit(7);
        }
        CHECK_EQ(reap(child), 7);
    }
    return unused;
}

static int status_after_leaving(int by_exec)
{
    static struct bystanders others;
    pid_t child = fork_child();

    if (child == 0) {
        warm_up();
        start_bystanders(&others);
        if (by_exec)
            execl("/proc/self/exe", "again", "again", NULL);
        _exit(5);
    }
    return reap(child);
}

int main(int argc, char **argv)
{
    struct bystanders others;
    pthread_t maker;

    (void)argv;
    guard();
    warm_up();
    if (argc > 1)
        return 6;
    start_bystanders(&others);
    CHECK(pthread_create(&maker, NULL, make_children, NULL) == 0);
    make_children(NULL);
    CHECK(pthread_join(maker, NULL) == 0);
    stop_bystanders(&others);
    CHECK_EQ(status_after_leaving(0), 5);
    CHECK_EQ(status_after_leaving(1), 6);
    return 0;
}
