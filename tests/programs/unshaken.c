/* unshaken ROUNDS [signals]: computes between long calls, and exits with 0 only if none of them
 * failed, returned short or moved the wrong bytes. A child may send it signals that it ignores. */
#include "cases/check.h"
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum { SIZE = 1 << 20, FIRST_PART = 300001 };

static unsigned char pattern[SIZE];
static unsigned char received[SIZE];

static void compute(void)
{
    for (volatile int i = 0; i < 300000; i++) {
    }
}

static void read_pipe(int fd)
{
    for (ssize_t done = 0, got; done < SIZE; done += got)
        CHECK((got = read(fd, received + done, SIZE - done)) > 0);
    CHECK(memcmp(received, pattern, SIZE) == 0);
    memset(received, 0, SIZE);
}

static void read_socket(int fd, bool as_message)
{
    struct iovec parts[] = {{received, FIRST_PART}, {received + FIRST_PART, SIZE - FIRST_PART}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT(parts)};

    CHECK((as_message ? recvmsg(fd, &message, MSG_WAITALL)
                      : recv(fd, received, SIZE, MSG_WAITALL)) == SIZE);
    CHECK(memcmp(received, pattern, SIZE) == 0);
    memset(received, 0, SIZE);
}

static void receive(long rounds, int pipe_end, int socket_end, bool signals)
{
    for (long i = 0; i < 2 * rounds; i++) {
        read_pipe(pipe_end);
        if (signals)
            kill(getppid(), SIGWINCH);
        read_socket(socket_end, i % 2);
    }
    exit(0);
}

static void send_round(int pipe_end, int socket_end, int zero, int poller)
{
    struct iovec parts[] = {
        {pattern, FIRST_PART}, {NULL, 0}, {pattern + FIRST_PART, SIZE - FIRST_PART}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT(parts)};

    compute();
    CHECK(write(pipe_end, pattern, SIZE) == SIZE);
    CHECK(send(socket_end, pattern, SIZE, MSG_NOSIGNAL) == SIZE);
    compute();
    CHECK(writev(pipe_end, parts, COUNT(parts)) == SIZE);
    CHECK(sendmsg(socket_end, &message, 0) == SIZE);
    compute();
    CHECK(getrandom(received, SIZE / 4, 0) == SIZE / 4);
    CHECK(read(zero, received, SIZE) == SIZE);
    CHECK(received[0] == 0 && memcmp(received, received + 1, SIZE - 1) == 0);
    CHECK(epoll_wait(poller, &(struct epoll_event){0}, 1, 1) == 0);
    CHECK(usleep(100) == 0);
}

int main(int argc, char **argv)
{
    int ends[2];
    int sockets[2];
    int status;
    sigset_t child;

    CHECK(argc >= 2);
    long rounds = strtol(argv[1], NULL, 10);
    int zero = open("/dev/zero", O_RDONLY);
    int poller = epoll_create1(0);

    for (size_t i = 0; i < SIZE; i++)
        pattern[i] = (unsigned char)(i * i / 251);
    CHECK(pipe(ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    CHECK(sigprocmask(SIG_BLOCK, &child, NULL) == 0);
    if (fork() == 0) {
        close(ends[1]);
        close(sockets[1]);
        receive(rounds, ends[0], sockets[0], argc > 2);
    }
    close(ends[0]);
    close(sockets[0]);
    for (long i = 0; i < rounds; i++)
        send_round(ends[1], sockets[1], zero, poller);
    CHECK(wait(&status) > 0 && status == 0);
    return 0;
}
