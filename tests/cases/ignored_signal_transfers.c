/* A signal that the program ignores ends no call that has done a part of its work. */
#include "check.h"

#include <linux/io_uring.h>
#include <sys/random.h>
#include <sys/uio.h>
#include <termios.h>

enum { LARGE = 1 << 20, RANDOM_SIZE = 16 << 20 };

static char bytes[RANDOM_SIZE];

/* In a child: once we sleep, signals us and waits until we sleep again. */
static void disturb_parent(void)
{
    await_state(getppid(), 'S');
    CHECK(kill(getppid(), SIGWINCH) == 0);
    usleep(20000);
}

static void write_to_full_pipe(void)
{
    struct iovec halves[] = {{bytes, LARGE / 2}, {bytes + LARGE / 2, LARGE / 2}};
    int fds[2];

    for (int i = 0; i < LARGE; i++)
        bytes[i] = (char)(i % 251);
    CHECK(pipe(fds) == 0);
    pid_t child = fork_child();

    if (child == 0) {
        char *got = bytes + LARGE;

        disturb_parent();
        for (ssize_t size; got < bytes + 2L * LARGE; got += size)
            CHECK((size = read(fds[0], got, LARGE)) > 0);
        _exit(memcmp(bytes, bytes + LARGE, LARGE) != 0);
    }
    CHECK_EQ(writev(fds[1], halves, 2), LARGE);
    CHECK_EQ(reap(child), 0);
}

static void read_least_bytes(void)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    struct termios modes;

    CHECK(master >= 0 && unlockpt(master) == 0);
    int terminal = open(ptsname(master), O_RDWR | O_NOCTTY);

    CHECK(tcgetattr(terminal, &modes) == 0);
    cfmakeraw(&modes);
    modes.c_cc[VMIN] = 6;
    CHECK(tcsetattr(terminal, TCSANOW, &modes) == 0);
    pid_t child = fork_child();

    if (child == 0) {
        CHECK_EQ(write(master, "ab", 2), 2);
        usleep(20000);
        disturb_parent();
        _exit(write(master, "cdef", 4) != 4);
    }
    CHECK_EQ(read(terminal, bytes, 100), 6);
    CHECK_EQ(reap(child), 0);
}

static void draw_random_bytes(void)
{
    pid_t child = fork_child();

    if (child == 0)
        _exit(usleep(3000));
    CHECK_EQ(getrandom(bytes, RANDOM_SIZE, 0), RANDOM_SIZE);
    CHECK_EQ(reap(child), 0);
}

static void submit_and_wait(void)
{
    struct io_uring_params ring = {0};
    struct __kernel_timespec time = {.tv_nsec = 60000000};
    int fd = (int)syscall(SYS_io_uring_setup, 1, &ring);

    /* Many policies deny it. */
    if (fd < 0)
        return;
    char *queues = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, IORING_OFF_SQ_RING);
    struct io_uring_sqe *entry =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, IORING_OFF_SQES);
    pid_t child = fork_child();

    if (child == 0)
        _exit(usleep(20000));
    *entry = (struct io_uring_sqe){.opcode = IORING_OP_TIMEOUT, .addr = (uintptr_t)&time, .len = 1};
    *(unsigned *)(queues + ring.sq_off.tail) = 1;
    CHECK_EQ(syscall(SYS_io_uring_enter, fd, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0L), 1);
    CHECK_EQ(*(volatile unsigned *)(queues + ring.cq_off.tail), 1);
    CHECK_EQ(reap(child), 0);
}

int main(void)
{
    guard();
    write_to_full_pipe();
    read_least_bytes();
    draw_random_bytes();
    submit_and_wait();
    return 0;
}
