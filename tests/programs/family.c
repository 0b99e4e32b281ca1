/* A process whose relatives each make 100 calls once it is released. The call tells who made it:
 * getppid, itself and three threads; getuid, a child and a grandchild; and of those that are only
 * born after the release, getgid, a thread; getegid, a child. */
#include "release.h"

enum { THREADS = 3, CALLS = 100 };
static int release;

static void *call_on_release(void *number)
{
    release_await(release);
    for (int i = 0; i < CALLS; i++)
        CHECK(syscall((long)number) >= 0);
    return NULL;
}

static void be_child_and_grandchild(void)
{
    pid_t grandchild = fork_child();

    if (grandchild == 0)
        say("ready");
    call_on_release((void *)SYS_getuid);
    _exit(grandchild == 0 ? 0 : reap(grandchild));
}

int main(void)
{
    pthread_t threads[THREADS + 1];

    release = release_open();
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, call_on_release, (void *)SYS_getppid) == 0);
    pid_t child = fork_child();
    if (child == 0)
        be_child_and_grandchild();
    call_on_release((void *)SYS_getppid);

    CHECK(pthread_create(&threads[THREADS], NULL, call_on_release, (void *)SYS_getgid) == 0);
    pid_t late_child = fork_child();
    if (late_child == 0) {
        call_on_release((void *)SYS_getegid);
        _exit(0);
    }
    for (int i = 0; i < COUNT(threads); i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK_EQ(reap(child), 0);
    CHECK_EQ(reap(late_child), 0);
    return 0;
}
