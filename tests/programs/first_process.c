/* first_process fault|abort|stop: makes a pid namespace, and ends with 0 if the first process there
 * dies of a fault, or of the trap that abort falls back on, or is not stopped by its own SIGSTOP.
 */
#include "cases/check.h"
#include <sys/resource.h>

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static _Noreturn void be_first(const char *mode)
{
    volatile char *closed = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t thread;

    CHECK_EQ(getpid(), 1);
    CHECK(pthread_create(&thread, NULL, idle, NULL) == 0);
    if (strcmp(mode, "fault") == 0)
        *closed = 1;
    if (strcmp(mode, "abort") == 0)
        abort();
    CHECK(kill(1, SIGSTOP) == 0);
    _exit(0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){0}) == 0);
    CHECK(unshare(CLONE_NEWUSER | CLONE_NEWPID) == 0);
    pid_t first = fork_child();

    if (first == 0)
        be_first(argv[1]);
    guard();
    int status = reap(first);

    if (strcmp(argv[1], "abort") == 0)
        CHECK(status == -SIGSEGV || status == -SIGTRAP);
    else
        CHECK_EQ(status, strcmp(argv[1], "fault") == 0 ? -SIGSEGV : 0);
    return 0;
}
