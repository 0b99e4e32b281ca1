/* An ignored signal that wakes a writer, and that another thread then takes, leaves the write
 * whole. */
#include "busy.h"

enum { SIZE = 200000, ROUNDS = 12 };

int main(void)
{
    static char bytes[SIZE];
    struct bystanders others;
    int fds[2];

    guard();
    CHECK(pipe(fds) == 0);
    pid_t child = fork_child();

    for (int round = 0; child == 0 && round < ROUNDS; round++) {
        usleep(2000);
        kill(getppid(), SIGWINCH);
        usleep(2000);
        for (ssize_t done = 0; done < SIZE;)
            done += read(fds[0], bytes, (size_t)(SIZE - done));
    }
    if (child == 0)
        _exit(0);
    start_bystanders(&others);
    for (int round = 0; round < ROUNDS; round++)
        CHECK_EQ(write(fds[1], bytes, SIZE), SIZE);
    stop_bystanders(&others);
    return reap(child);
}
