/* batches CALL: makes one long splice, sendmmsg, sendmmsg-stream or recvmmsg, and exits with 0 only
 * if it moved all the right bytes. Whenever the call sleeps, a child sends a signal that is
 * ignored, which wakes a traced thread as a sampler's interruption does, and then lets the call
 * move on. */
#include "cases/check.h"
#include <stdbool.h>
#include <sys/socket.h>

enum { PARTS = 8, PART = 32768, SIZE = PARTS * PART };

static unsigned char pattern[SIZE];
static unsigned char received[SIZE];
static struct iovec halves[PARTS][2];
static struct mmsghdr messages[PARTS];

static bool is_asleep(pid_t pid)
{
    char text[256] = "";

    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    int fd = open(text, O_RDONLY);

    CHECK(read(fd, text, sizeof text - 1) > 0);
    close(fd);
    return strstr(text, ") S ") != NULL;
}

static void await_sleep(pid_t pid)
{
    while (!is_asleep(pid))
        usleep(500);
}

static void serve(int fd, pid_t parent, bool sends)
{
    for (ssize_t done = 0, moved; done < SIZE; done += moved) {
        await_sleep(parent);
        CHECK(kill(parent, SIGWINCH) == 0);
        await_sleep(parent);
        moved = sends ? write(fd, pattern + done, PART) : read(fd, received + done, SIZE - done);
        CHECK(moved > 0);
    }
    CHECK(sends || memcmp(received, pattern, SIZE) == 0);
    exit(0);
}

static void describe_messages(bool receives)
{
    unsigned char *bytes = receives ? received : pattern;

    for (size_t i = 0; i < PARTS; i++) {
        halves[i][0] = (struct iovec){bytes + i * PART, PART - 100};
        halves[i][1] = (struct iovec){bytes + (i + 1) * PART - 100, 100};
        messages[i].msg_hdr = (struct msghdr){.msg_iov = halves[i], .msg_iovlen = 2};
    }
}

static void splice_all(int fd)
{
    int ends[2];

    CHECK(pipe(ends) == 0 && fcntl(ends[1], F_SETPIPE_SZ, SIZE) >= SIZE);
    CHECK_EQ(write(ends[1], pattern, SIZE), SIZE);
    /* It asks for more than there is, and must not wait for that. */
    CHECK_EQ(splice(ends[0], NULL, fd, NULL, 2 * (size_t)SIZE, 0), SIZE);
}

static void move_batch(int fd, bool receives)
{
    describe_messages(receives);
    CHECK_EQ(receives ? recvmmsg(fd, messages, PARTS, 0, NULL) : sendmmsg(fd, messages, PARTS, 0),
             PARTS);
    for (size_t i = 0; i < PARTS; i++)
        CHECK_EQ(messages[i].msg_len, PART);
    CHECK(!receives || memcmp(received, pattern, SIZE) == 0);
    CHECK(recv(fd, received, 1, MSG_DONTWAIT) == -1 && errno == EAGAIN);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    bool splices = strcmp(argv[1], "splice") == 0;
    bool receives = strcmp(argv[1], "recvmmsg") == 0;
    int type = splices || strstr(argv[1], "stream") ? SOCK_STREAM : SOCK_DGRAM;
    int room = type == SOCK_STREAM ? PART / 4 : PART;
    int sockets[2];

    for (size_t i = 0; i < SIZE; i++)
        pattern[i] = (unsigned char)(i * i / 251);
    CHECK(socketpair(AF_UNIX, type, 0, sockets) == 0);
    CHECK(setsockopt(sockets[0], SOL_SOCKET, SO_SNDBUF, &room, sizeof room) == 0);
    pid_t child = fork_child();

    if (!child)
        serve(sockets[1], getppid(), receives);
    if (splices)
        splice_all(sockets[0]);
    else
        move_batch(sockets[0], receives);
    CHECK_EQ(reap(child), 0);
    return 0;
}
