// cflags: -static
/* Makes the calls whose numbers, flags, layouts or order of arguments differ between x86-64 and
 * aarch64, so that the listing is the same on both. tests/recordings/aarch64.sct is a run of it. */
#include "cases/check.h"
#include <sys/epoll.h>
#include <sys/sem.h>
#include <sys/stat.h>

static void use_files(void)
{
    struct stat file;
    int fd = openat(AT_FDCWD, "made", O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW, 0640);

    CHECK_EQ(write(fd, "seven b", 7), 7);
    CHECK(fchmod(fd, 0640) == 0 && linkat(AT_FDCWD, "made", AT_FDCWD, "linked", 0) == 0);
    CHECK(syscall(SYS_fstat, fd, &file) == 0);
    CHECK(unlinkat(AT_FDCWD, "made", 0) == 0 && unlinkat(AT_FDCWD, "linked", 0) == 0);
    CHECK_ERRNO(openat(AT_FDCWD, "missing", O_RDONLY | O_DIRECTORY | O_DIRECT), ENOENT);
    CHECK_ERRNO(openat(AT_FDCWD, "missing", O_WRONLY | O_TMPFILE, 0600), ENOENT);
}

static void wait_for_two(void)
{
    struct epoll_event events[2];
    int epoll = epoll_create1(0), ends[2];

    CHECK(pipe2(ends, O_DIRECT) == 0 && write(ends[1], "x", 1) == 1);
    for (int i = 0; i < 2; i++)
        CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[i],
                        &(struct epoll_event){i ? EPOLLOUT : EPOLLIN, {.u64 = 11 + i}}) == 0);
    CHECK_EQ(epoll_pwait(epoll, events, 2, 0, NULL), 2);
}

static void count_semaphores(void)
{
    struct semid_ds state;
    int set = semget(IPC_PRIVATE, 3, 0600);

    CHECK(semctl(set, 0, IPC_STAT, &state) == 0 && semctl(set, 0, IPC_RMID) == 0);
}

static void do_nothing(int sig)
{
    (void)sig;
}

static void return_from_handler(void)
{
    sigset_t blocked;

    sigemptyset(&blocked);
    sigaddset(&blocked, SIGWINCH);
    CHECK(sigprocmask(SIG_SETMASK, &blocked, NULL) == 0);
    CHECK(signal(SIGUSR1, do_nothing) != SIG_ERR && raise(SIGUSR1) == 0);
}

int main(void)
{
    use_files();
    wait_for_two();
    count_semaphores();
    return_from_handler();
    /* A thread without shared handlers is refused, so the addresses are never used. */
    CHECK_ERRNO(clone((int (*)(void *))(void *)abort, (char[PAGE]){0} + PAGE,
                      CLONE_THREAD | CLONE_SETTLS | CLONE_CHILD_SETTID, NULL, NULL, 0x1110, 0x2220),
                EINVAL);
    return 0;
}
