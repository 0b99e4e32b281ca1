/* A new image has no handlers and no signal stack; its mask, ignored set and
 * pending set stay as it set them through many calls, fork and exec. */
#include "check.h"

#define BIT(sig) (1UL << ((sig)-1))

static const uint64_t BLOCKED = BIT(SIGTRAP) | BIT(SIGSEGV) | BIT(SIGSYS) | BIT(SIGUSR1);
static const uint64_t IGNORED = BIT(SIGTRAP) | BIT(SIGSYS) | BIT(SIGPIPE) | BIT(SIGINT);

struct kernel_action {
    void (*handler)(int);
    uint64_t flags, restorer, mask;
};

static uint64_t ignored_set(void)
{
    struct kernel_action action;
    uint64_t set = 0;
    stack_t stack;

    for (int sig = 1; sig <= 64; sig++) {
        CHECK(syscall(SYS_rt_sigaction, sig, NULL, &action, 8) == 0);
        if (action.handler == SIG_IGN)
            set |= BIT(sig);
        else if (action.handler != SIG_DFL)
            FAIL("signal %d has a handler", sig);
    }
    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
    return set;
}

static void work_and_check(uint64_t want_pending)
{
    uint64_t blocked, pending;

    for (int i = 0; i < WARM; i++)
        CHECK_EQ(syscall(SYS_getppid), getppid());
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked, 8) == 0);
    CHECK(syscall(SYS_rt_sigpending, &pending, 8) == 0);
    CHECK_EQ(blocked, BLOCKED);
    CHECK_EQ(pending, want_pending);
    CHECK_EQ(ignored_set(), IGNORED);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        work_and_check(BIT(SIGUSR1));
        return 0;
    }
    ignored_set();
    for (int sig = 1; sig <= 64; sig++) {
        struct kernel_action action = {.handler = IGNORED & BIT(sig) ? SIG_IGN : SIG_DFL};

        syscall(SYS_rt_sigaction, sig, &action, NULL, 8);
    }
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &BLOCKED, NULL, 8) == 0);
    raise(SIGUSR1);
    work_and_check(BIT(SIGUSR1));
    pid_t child = fork_child();
    if (child == 0) {
        work_and_check(0);
        _exit(0);
    }
    CHECK_EQ(reap(child), 0);
    execl("/proc/self/exe", argv[0], "again", NULL);
    FAIL("exec failed (errno %d)", errno);
}
