/* survivor [daemon]: puts its id in the file `survivor`, and once released checks that calls,
 * threads and children all work. As a daemon it outlives the command, which exits with 7. */
#include "release.h"
#include <sys/socket.h>

static void *make_calls(void *unused)
{
    int fds[2];

    CHECK(pipe(fds) == 0);
    for (int i = 0, got; i < WARM; i++) {
        CHECK(getppid() > 0);
        CHECK_ERRNO(accept(fds[0], NULL, NULL), ENOTSOCK);
        CHECK_EQ(write(fds[1], &i, sizeof i), sizeof i);
        CHECK_EQ(read(fds[0], &got, sizeof got), sizeof got);
    }
    return unused;
}

int main(int argc, char **argv)
{
    int release = release_open();
    pthread_t thread;

    if (argc > 1) {
        if (fork() != 0)
            return 7;
        CHECK(setsid() > 0);
    }
    CHECK(dprintf(creat("survivor", 0600), "%d\n", getpid()) > 0);
    say("ready");
    release_await(release);

    make_calls(NULL);
    CHECK(pthread_create(&thread, NULL, make_calls, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    pid_t child = fork_child();
    if (child == 0) {
        execlp("true", argv[0], NULL);
        FAIL("exec failed (errno %d)", errno);
    }
    CHECK_EQ(reap(child), 0);
    say("unharmed");
    return 0;
}
