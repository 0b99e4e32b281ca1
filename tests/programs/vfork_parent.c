/* vfork_parent [late]: is held in vfork, at once or, if late, from SIGUSR1, until the test releases
 * its child. In that state a process cannot be stopped. */
#include "release.h"

static int hold_parent(void *release)
{
    say("held");
    release_await(*(int *)release);
    return 0;
}

int main(int argc, char **argv)
{
    static _Alignas(16) char stack[16 * PAGE];
    int release = release_open(), sig;
    sigset_t go = {0};

    sigaddset(&go, SIGUSR1);
    CHECK(sigprocmask(SIG_BLOCK, &go, NULL) == 0);
    say("ready");
    if (argc > 1 && strcmp(argv[1], "late") == 0)
        CHECK(sigwait(&go, &sig) == 0);
    pid_t child =
        clone(hold_parent, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &release);
    CHECK(child > 0);
    CHECK_EQ(reap(child), 0);
    return 0;
}
