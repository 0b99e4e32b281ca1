/* Blocks in one write of 200,000 bytes to a pipe that is drained on release; prints the result. */
#include "release.h"

int main(void)
{
    static char data[200000];
    int release = release_open(), fds[2];

    CHECK(pipe(fds) == 0);
    pid_t reader = fork_child();
    if (reader == 0) {
        close(fds[1]);
        release_await(release);
        while (read(fds[0], data, sizeof data) > 0)
            continue;
        _exit(0);
    }
    say("ready");
    dprintf(1, "wrote %zd\n", write(fds[1], data, sizeof data));
    close(fds[1]);
    return reap(reader);
}
