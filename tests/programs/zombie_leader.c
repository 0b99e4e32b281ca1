/* zombie_leader [late]: the first thread exits, at once or, if late, on SIGUSR1. The second lives
 * on, and when released makes 100 getppid calls and ends the process with status 5. */
#include "release.h"

static int release;

static void *outlive(void *unused)
{
    say("ready");
    release_await(release);
    await_state(getpid(), 'Z');
    for (int i = 0; i < 100; i++)
        getppid();
    exit(5);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    sigset_t leave = {0};
    int sig;

    release = release_open();
    sigaddset(&leave, SIGUSR1);
    CHECK(sigprocmask(SIG_BLOCK, &leave, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, outlive, NULL) == 0);
    if (argc > 1 && strcmp(argv[1], "late") == 0)
        CHECK(sigwait(&leave, &sig) == 0);
    syscall(SYS_exit, 0);
}
