/* Makes short waits one after another until it is released. None of them may be interrupted. */
#include "release.h"
#include <sys/epoll.h>

int main(void)
{
    enum { EPOLL_PWAIT2 = 441 };
    struct pollfd release = {.fd = release_open(), .events = POLLIN};
    int epoll_fd = epoll_create1(0);
    struct epoll_event event;

    say("ready");
    while (poll(&release, 1, 0) == 0) {
        long got = syscall(EPOLL_PWAIT2, epoll_fd, &event, 1, &(struct timespec){0, 20000}, 0, 8);

        CHECK_EQ(got < 0 && errno == ENOSYS ? epoll_wait(epoll_fd, &event, 1, 1) : got, 0);
    }
    return 0;
}
