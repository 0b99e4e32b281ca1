// cflags: -static
/* Moves a known number of bytes in the way that its argument names. It is static, so that no loader
 * reads anything. Each comment gives the bytes read, written, transmitted and received. */
#include "cases/check.h"
#include <netinet/in.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum { INHERITED_SOCKET = 9 };

static char data[4 * PAGE];

static int new_file(void)
{
    int fd = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);

    CHECK(fd >= 0);
    return fd;
}

static void new_pair(int type, int pair[2])
{
    CHECK(socketpair(AF_UNIX, type, 0, pair) == 0);
}

/* Leaves its loopback address in `address`. */
static int new_bound_socket(int type, struct sockaddr_in *address)
{
    int fd = socket(AF_INET, type, 0);
    socklen_t size = sizeof *address;

    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    CHECK(bind(fd, (struct sockaddr *)address, size) == 0);
    CHECK(getsockname(fd, (struct sockaddr *)address, &size) == 0);
    return fd;
}

/* 4096 4096 0 0 */
static void short_and_failed(void)
{
    int ends[2];

    CHECK(pipe2(ends, O_NONBLOCK) == 0);
    CHECK_EQ(fcntl(ends[1], F_SETPIPE_SZ, PAGE), PAGE);
    CHECK_EQ(write(ends[1], data, sizeof data), PAGE);
    CHECK_ERRNO(write(ends[1], data, sizeof data), EAGAIN);
    CHECK_ERRNO(write(ends[0], data, sizeof data), EBADF);
    CHECK_EQ(read(ends[0], data, sizeof data), PAGE);
    CHECK_ERRNO(read(ends[0], data, sizeof data), EAGAIN);
}

/* 3000 5000 0 0 */
static void spliced_memory(void)
{
    int ends[2];

    CHECK(pipe(ends) == 0 && fcntl(ends[1], F_SETPIPE_SZ, 128 * PAGE) > 0);
    for (int i = 0; i < 100; i++) {
        CHECK_EQ(vmsplice(ends[1], &(struct iovec){data, 50}, 1, 0), 50);
        CHECK_EQ(vmsplice(ends[0], &(struct iovec){data + PAGE, 30}, 1, 0), 30);
    }
}

/* 10030 10030 0 0 */
static void vectors(void)
{
    struct iovec parts[] = {{data, 10}, {data, 20}};
    int file = new_file();

    CHECK_EQ(writev(file, parts, 2), 30);
    CHECK_EQ(pwrite(file, data, 10000, 30), 10000);
    CHECK_EQ(preadv(file, parts, 2, 0), 30);
    CHECK_EQ(pread(file, data, sizeof data, 30), 10000);
}

/* 0 0 700 700 */
static void tcp(void)
{
    struct sockaddr_in address;
    int listener = new_bound_socket(SOCK_STREAM, &address);
    int client = socket(AF_INET, SOCK_STREAM, 0);

    CHECK(listen(listener, 1) == 0);
    CHECK(connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    int server = accept(listener, NULL, NULL);

    CHECK_EQ(write(client, data, 700), 700);
    CHECK_EQ(read(server, data, sizeof data), 700);
}

/* 0 0 50 50 */
static void udp(void)
{
    struct sockaddr_in address;
    int server = new_bound_socket(SOCK_DGRAM, &address);
    int client = socket(AF_INET, SOCK_DGRAM, 0);

    CHECK_EQ(sendto(client, data, 50, 0, (struct sockaddr *)&address, sizeof address), 50);
    CHECK_EQ(recv(server, data, sizeof data, 0), 50);
}

/* 0 0 11 0 */
static void inherited(void)
{
    CHECK_EQ(write(INHERITED_SOCKET, data, 11), 11);
}

/* 1470 1370 900 200 */
static void copies(void)
{
    int file = new_file();
    int pair[2];
    int first[2];
    int second[2];

    new_pair(SOCK_STREAM, pair);
    CHECK(pipe(first) == 0 && pipe(second) == 0);
    CHECK_EQ(write(file, data, 900), 900);
    CHECK_EQ(sendfile(pair[0], file, &(off_t){0}, sizeof data), 900);
    CHECK_EQ(splice(pair[1], NULL, first[1], NULL, 200, 0), 200);
    CHECK_EQ(tee(first[0], second[1], sizeof data, 0), 200);
    CHECK_EQ(copy_file_range(file, &(off64_t){0}, file, &(off64_t){900}, 70, 0), 70);
    CHECK_EQ(pread(file, data, 500, 0), 500);
}

/* 0 101 10010 0 */
static void reused(void)
{
    int number = new_file();
    int pair[2];

    CHECK_EQ(write(number, data, 1), 1);
    close(number);
    new_pair(SOCK_STREAM, pair);
    CHECK_EQ(pair[0], number);
    CHECK_EQ(write(number, data, 10), 10);
    int kept = dup(number);

    CHECK_EQ(dup2(new_file(), number), number);
    CHECK_EQ(write(number, data, 100), 100);
    CHECK_EQ(write(kept, data, 10000), 10000);
}

/* 0 0 600 35 */
static void peeked_and_truncated(void)
{
    struct iovec parts[] = {{data, 10}, {data, 20}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    int pair[2];

    new_pair(SOCK_DGRAM, pair);
    CHECK_EQ(send(pair[0], data, 300, 0), 300);
    CHECK_EQ(send(pair[0], data, 300, 0), 300);
    CHECK_EQ(recv(pair[1], data, sizeof data, MSG_PEEK), 300);
    CHECK_EQ(recvmsg(pair[1], &message, MSG_PEEK), 30);
    CHECK_EQ(recv(pair[1], data, 5, MSG_TRUNC), 300);
    CHECK_EQ(recvmsg(pair[1], &message, MSG_TRUNC), 300);
}

/* 0 0 321 21 */
static void batches(void)
{
    struct iovec parts[] = {{data, 1}, {data, 20}, {data, 300}};
    struct mmsghdr batch[COUNT(parts)];
    int pair[2];

    new_pair(SOCK_DGRAM, pair);
    for (int i = 0; i < COUNT(parts); i++)
        batch[i] = (struct mmsghdr){.msg_hdr = {.msg_iov = &parts[i], .msg_iovlen = 1}};
    CHECK_EQ(sendmmsg(pair[0], batch, 3, 0), 3);
    CHECK_EQ(recvmmsg(pair[1], batch, 2, 0, NULL), 2);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {
        {"short", short_and_failed},
        {"vectors", vectors},
        {"vmsplice", spliced_memory},
        {"tcp", tcp},
        {"udp", udp},
        {"inherited", inherited},
        {"copies", copies},
        {"reused", reused},
        {"peeked", peeked_and_truncated},
        {"batches", batches},
    };
    int pair[2];

    /* `traffic bequeath COMMAND...` runs the command with the socket that `inherited` needs. */
    if (argc > 2 && strcmp(argv[1], "bequeath") == 0) {
        new_pair(SOCK_STREAM, pair);
        CHECK_EQ(dup2(pair[0], INHERITED_SOCKET), INHERITED_SOCKET);
        CHECK(execvp(argv[2], argv + 2) == 0);
    }
    for (int i = 0; argc == 2 && i < COUNT(ways); i++) {
        if (strcmp(argv[1], ways[i].name) == 0) {
            ways[i].run();
            return 0;
        }
    }
    FAIL("usage: traffic WAY");
}
