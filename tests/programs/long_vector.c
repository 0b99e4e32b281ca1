/* long_vector writev|sendmsg|recvmsg: blocks in the first of several buffers until it is released.
 * It fails unless the one call then moves them all, in order. */
#include "release.h"

#include <sys/socket.h>
#include <sys/uio.h>

enum { PART = 1 << 20, SIZE = 3 * PART };

static char pattern[SIZE], received[SIZE];

static void be_peer(int release, int fd, int receives)
{
    if (receives) {
        release_await(release);
        CHECK_EQ(recv(fd, received, SIZE, MSG_WAITALL), SIZE);
        CHECK(memcmp(received, pattern, SIZE) == 0);
    } else {
        CHECK_EQ(write(fd, pattern, PAGE), PAGE);
        release_await(release);
        CHECK_EQ(write(fd, pattern + PAGE, SIZE - PAGE), SIZE - PAGE);
    }
    exit(0);
}

int main(int count, char **arguments)
{
    int receives = count > 1 && strcmp(arguments[1], "recvmsg") == 0;
    char *data = receives ? received : pattern;
    struct iovec parts[] = {
        {data, PART}, {NULL, 0}, {data + PART, PART}, {data + SIZE - PART, PART}, {NULL, 0}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT(parts)};
    int release = release_open(), fds[2];

    for (int i = 0; i < SIZE; i++)
        pattern[i] = (char)(i % 251);
    CHECK_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), 0);
    pid_t peer = fork_child();

    if (peer == 0)
        be_peer(release, fds[1], !receives);
    close(fds[1]);
    say("ready");
    if (receives)
        CHECK_EQ(recvmsg(fds[0], &message, MSG_WAITALL), SIZE);
    else if (count > 1 && strcmp(arguments[1], "sendmsg") == 0)
        CHECK_EQ(sendmsg(fds[0], &message, MSG_NOSIGNAL), SIZE);
    else
        CHECK_EQ(writev(fds[0], parts, COUNT(parts)), SIZE);
    CHECK(memcmp(data, pattern, SIZE) == 0);
    return reap(peer);
}
