/* A handler makes a wait fail with EINTR, also if an ignored signal arrives just as the handler
 * returns. An ignored signal alone leaves the wait going on, with the arguments that it had. */
#include "check.h"
#include <sys/epoll.h>

static void raise_ignored(int sig)
{
    (void)sig;
    raise(SIGWINCH);
}

int main(void)
{
    struct sigaction action = {.sa_handler = raise_ignored, .sa_flags = SA_RESTART};
    struct epoll_event event = {.events = EPOLLIN};
    int epoll = epoll_create1(0), ends[2];
    pid_t self = getpid();

    guard();
    sigaddset(&action.sa_mask, SIGWINCH);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    CHECK(pipe(ends) == 0 && epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event) == 0);

    pid_t child = signal_when_blocked(SIGUSR1);

    CHECK_ERRNO(epoll_wait(epoll, &event, 1, -1), EINTR);
    CHECK_EQ(reap(child), 0);

    if ((child = fork_child()) == 0) {
        for (int i = 0; i < 3; i++) {
            await_state(self, 'S');
            CHECK(kill(self, SIGWINCH) == 0);
        }
        await_state(self, 'S');
        _exit(write(ends[1], "", 1) != 1);
    }
    CHECK_EQ(epoll_wait(epoll, &event, 1, -1), 1);
    CHECK_EQ(reap(child), 0);
    return 0;
}
