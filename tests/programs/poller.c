// cflags: -static
/* Waits in each polling family a known number of times. Each comment gives the calls and timeouts.
 */
#include "cases/check.h"
#include <linux/futex.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/timerfd.h>

static const struct timespec moment = {0, 1000};

static sigset_t only(int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

/* poll 3 2, select 4 3, epoll 5 4 */
static void wait_for_descriptors(void)
{
    struct epoll_event event = {.events = EPOLLOUT};
    int epoll = epoll_create1(0);
    int ends[2];
    fd_set writable;

    CHECK(pipe(ends) == 0);
    CHECK_EQ(poll(NULL, 0, 0), 0);
    CHECK_EQ(ppoll(NULL, 0, &moment, NULL), 0);
    CHECK_EQ(poll(&(struct pollfd){ends[1], POLLOUT, 0}, 1, 0), 1);
    for (int i = 0; i < 3; i++)
        CHECK_EQ(select(0, NULL, NULL, NULL, &(struct timeval){0, i}), 0);
    FD_ZERO(&writable);
    FD_SET(ends[1], &writable);
    CHECK_EQ(pselect(ends[1] + 1, NULL, &writable, NULL, &moment, NULL), 1);
    for (int i = 0; i < 4; i++)
        CHECK_EQ(epoll_wait(epoll, &event, 1, i % 2), 0);
    CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[1], &event) == 0);
    CHECK_EQ(epoll_wait(epoll, &event, 1, 0), 1);
}

/* futex 7 6, nanosleep 8 7, and 8 8 of signal */
static void wait_for_time(void)
{
    sigset_t never = only(SIGUSR2);
    int word = 0;

    for (int i = 0; i < 6; i++)
        CHECK_ERRNO(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &moment), ETIMEDOUT);
    CHECK_ERRNO(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, &moment), EAGAIN);
    CHECK_EQ(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1), 0);
    for (int i = 0; i < 7; i++)
        CHECK(nanosleep(&moment, NULL) == 0);
    CHECK_ERRNO(nanosleep(&(struct timespec){0, -1}, NULL), EINVAL);
    for (int i = 0; i < 8; i++)
        CHECK_ERRNO(sigtimedwait(&never, NULL, &moment), EAGAIN);
}

static void do_nothing(int number)
{
    (void)number;
}

static void start_itimer(void)
{
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 1}}, NULL) == 0);
}

/* itimer 5 5, and 1 0 of signal */
static void wait_for_timers(void)
{
    struct itimerspec once = {.it_value = moment};
    sigset_t alarms = only(SIGALRM);
    sigset_t none;
    struct signalfd_siginfo record;
    siginfo_t info;
    timer_t timer;
    uint64_t expiries;

    CHECK(signal(SIGALRM, do_nothing) != SIG_ERR);
    CHECK(raise(SIGALRM) == 0); /* from no timer */
    CHECK(sigprocmask(SIG_BLOCK, &alarms, &none) == 0);
    start_itimer();
    CHECK_ERRNO(sigsuspend(&none), EINTR);
    CHECK(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
    CHECK(timer_settime(timer, 0, &once, NULL) == 0);
    CHECK_ERRNO(sigsuspend(&none), EINTR);
    start_itimer();
    CHECK_EQ(sigwaitinfo(&alarms, &info), SIGALRM);
    start_itimer();
    CHECK_EQ(read(signalfd(-1, &alarms, 0), &record, sizeof record), sizeof record);
    int fd = timerfd_create(CLOCK_MONOTONIC, 0);

    CHECK(timerfd_settime(fd, 0, &once, NULL) == 0);
    CHECK_EQ(read(fd, &expiries, sizeof expiries), sizeof expiries);
}

int main(void)
{
    wait_for_descriptors();
    wait_for_time();
    wait_for_timers();
    return 0;
}
