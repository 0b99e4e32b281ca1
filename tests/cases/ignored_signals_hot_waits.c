/* Waits at hot sites run their whole time, and then end, under a rain of ignored signals. */
#include "check.h"
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>

enum { WAIT_MS = 8, MILLION = 1000000 };

static int epoll, ends[2];

static void wait_in_epoll(int milliseconds)
{
    CHECK_EQ(epoll_wait(epoll, &(struct epoll_event){0}, 1, milliseconds), 0);
}

static void wait_in_recv(int milliseconds)
{
    CHECK_ERRNO(recv(ends[0], &(char){0}, 1, milliseconds ? 0 : MSG_DONTWAIT), EAGAIN);
}

static void wait_for_signal(int milliseconds)
{
    CHECK_ERRNO(sigtimedwait(&(sigset_t){0}, NULL, &(struct timespec){0, milliseconds * 1000000L}),
                EAGAIN);
}

static void wait_in_poll(int milliseconds)
{
    CHECK_EQ(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, milliseconds), 0);
}

static long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 * MILLION + time.tv_nsec;
}

int main(void)
{
    void (*const waits[])(int) = {wait_in_epoll, wait_in_recv, wait_for_signal, wait_in_poll};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    struct timeval timeout = {0, WAIT_MS * 1000L};
    timer_t timer;

    guard();
    epoll = epoll_create1(0);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    for (int i = 0; i < 40 * COUNT(waits); i++)
        waits[i % COUNT(waits)](0);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){{0, 3L * MILLION}, {0, MILLION}}, NULL) ==
          0);
    for (int i = 0; i < COUNT(waits); i++) {
        long start = now();

        waits[i](WAIT_MS);
        /* A socket's timeout is counted in ticks, and the first may be short. */
        CHECK(waits[i] == wait_in_recv || now() - start >= (long)WAIT_MS * MILLION);
    }
    return 0;
}
