/* A vfork child shares memory and holds its parent until it exits or execs;
 * posix_spawn applies file actions and reports a failed exec. */
#include "check.h"
#include <spawn.h>

static volatile long seen_parent;

static __attribute__((noinline)) void vfork_once(int calls, int then_exec)
{
    seen_parent = 0;
    /* NOLINTBEGIN(clang-analyzer-*fork): what a vfork child may do is the subject here. */
    pid_t child = vfork();
    if (child == 0) {
        for (int i = 0; i < calls; i++)
            seen_parent = getppid();
        if (then_exec)
            execl("/proc/self/exe", "vfork_and_spawn", "quiet", NULL);
        _exit(3);
    }
    /* NOLINTEND(clang-analyzer-*fork) */
    CHECK(child > 0);
    CHECK_EQ(seen_parent, getpid());
    CHECK_EQ(reap(child), then_exec ? 4 : 3);
}

static void spawn_once(void)
{
    char *args[] = {"vfork_and_spawn", "speak", NULL}, text[8] = "";
    posix_spawn_file_actions_t actions;
    pid_t child;
    int fds[2];

    CHECK(pipe2(fds, O_CLOEXEC) == 0);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fds[1], 1);
    CHECK_EQ(posix_spawn(&child, "/proc/self/exe", &actions, NULL, args, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(fds[1]);
    CHECK_EQ(read(fds[0], text, sizeof text), 5);
    CHECK(strcmp(text, "hello") == 0);
    CHECK_EQ(read(fds[0], text, sizeof text), 0);
    close(fds[0]);
    CHECK_EQ(reap(child), 4);
    CHECK_EQ(posix_spawn(&child, "/proc/self/absent", NULL, NULL, args, environ), ENOENT);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return strcmp(argv[1], "speak") == 0 && write(1, "hello", 5) != 5 ? 1 : 4;
    guard();
    pid_t parent = getppid();

    vfork_once(WARM, 0);
    for (int i = 0; i < WARM; i++) {
        vfork_once(1, i % 30 == 0);
        CHECK_EQ(getppid(), parent);
    }
    for (int i = 0; i < 8; i++)
        spawn_once();
    CHECK_ERRNO(wait(NULL), ECHILD);
    return 0;
}
