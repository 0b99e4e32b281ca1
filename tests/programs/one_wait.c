/* one_wait CALL [MILLISECONDS]: blocks in that call, once. It must end as it does untraced: when
 * the test releases it or, given a time, no sooner than that. */
#include "release.h"
#include <linux/futex.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>

static int sockets[2], milliseconds = 600000;
static struct timespec limit;
static sigset_t awaited;
static volatile sig_atomic_t signalled;

/* Each returns 1 if it was woken, 0 if its time ran out, and -1 otherwise. */

static int in_epoll_wait(void)
{
    struct epoll_event event = {.events = EPOLLIN};
    int epoll_fd = epoll_create1(0);

    CHECK(epoll_ctl(epoll_fd, EPOLL_CTL_ADD, sockets[0], &event) == 0);
    return epoll_wait(epoll_fd, &event, 1, milliseconds);
}

static int in_poll(void)
{
    return poll(&(struct pollfd){.fd = sockets[0], .events = POLLIN}, 1, milliseconds);
}

static int in_pselect(void)
{
    fd_set readable = {0};

    FD_SET(sockets[0], &readable);
    return pselect(sockets[0] + 1, &readable, NULL, NULL, &limit, NULL);
}

static int in_read(void)
{
    struct timeval time = {limit.tv_sec, limit.tv_nsec / 1000};
    char byte;

    CHECK(setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time) == 0);
    int result = (int)read(sockets[0], &byte, 1);
    return result < 0 && errno == EAGAIN ? 0 : result;
}

static int in_sigtimedwait(void)
{
    CHECK(sigprocmask(SIG_BLOCK, &awaited, NULL) == 0);
    if (sigtimedwait(&awaited, NULL, &limit) == SIGUSR1)
        return 1;
    return errno == EAGAIN ? 0 : -1;
}

static int in_nanosleep(void)
{
    if (clock_nanosleep(CLOCK_MONOTONIC, 0, &limit, NULL) == 0)
        return 0;
    return signalled ? 1 : -1;
}

static int in_futex(void)
{
    int word = 0;

    CHECK_EQ(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &limit), -1);
    if (errno == ETIMEDOUT)
        return 0;
    return signalled ? 1 : -1;
}

static const struct kind {
    const char *call;
    int (*wait)(void);
    int woken_by_signal;
} KINDS[] = {
    {"epoll_wait", in_epoll_wait, 0},
    {"epoll_pwait", in_epoll_wait, 0},
    {"poll", in_poll, 0},
    {"ppoll", in_poll, 0},
    {"pselect6", in_pselect, 0},
    {"read", in_read, 0},
    {"rt_sigtimedwait", in_sigtimedwait, 1},
    {"clock_nanosleep", in_nanosleep, 1},
    {"futex", in_futex, 1},
};

static void note(int sig)
{
    signalled = sig;
}

/* The waker stays alive, since its SIGCHLD would be one more interruption. */
static void wake_on_release(const struct kind *kind)
{
    int release = release_open();

    if (fork_child() != 0)
        return;
    release_await(release);
    if (kind->woken_by_signal)
        CHECK(kill(getppid(), SIGUSR1) == 0);
    else
        CHECK_EQ(write(sockets[1], "x", 1), 1);
    for (;;)
        pause();
}

static long now_in_milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(int argc, char **argv)
{
    /* A socket's timeout is counted in the kernel's ticks, so it may be short by one. */
    enum { TICK_MILLISECONDS = 10 };
    const struct kind *kind = KINDS;

    CHECK(argc > 1);
    while (strcmp(kind->call, argv[1]) != 0)
        CHECK(++kind < KINDS + COUNT(KINDS));
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note}, NULL) == 0);
    sigaddset(&awaited, SIGUSR1);
    if (argc > 2)
        milliseconds = to_int(argv[2]);
    else
        wake_on_release(kind);
    limit = (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L};

    long began = now_in_milliseconds();
    say("ready");
    CHECK_EQ(kind->wait(), argc == 2);
    CHECK(argc == 2 || now_in_milliseconds() - began >= milliseconds - TICK_MILLISECONDS);
    return 0;
}
