/* Makes descriptors of many kinds and gives each to fsync, then moves a few bytes in each way. */
#include "cases/check.h"
#include <netinet/in.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>

static void connect_pair(int family, void *address, socklen_t size)
{
    int server = socket(family, SOCK_STREAM, 0), client = socket(family, SOCK_STREAM, 0);

    CHECK(bind(server, address, size) == 0 && listen(server, 1) == 0);
    CHECK(getsockname(server, address, &size) == 0 && connect(client, address, size) == 0);
    CHECK(accept(server, NULL, NULL) >= 0);
}

static int make_descriptors(void)
{
    static const char odd[] = "\0a\"b\033";
    struct sockaddr_un abstract = {.sun_family = AF_UNIX};

    unlink("named");
    connect_pair(AF_UNIX, &(struct sockaddr_un){AF_UNIX, "named"}, sizeof abstract);
    connect_pair(AF_INET,
                 &(struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}},
                 sizeof(struct sockaddr_in));
    memcpy(abstract.sun_path, odd, sizeof odd);
    int digits = sprintf(abstract.sun_path + sizeof odd - 1, "-%09d", getpid());

    CHECK(bind(socket(AF_UNIX, SOCK_DGRAM, 0), (void *)&abstract,
               (socklen_t)(sizeof(sa_family_t) + sizeof odd - 1 + (size_t)digits)) == 0);
    CHECK(socket(AF_INET, SOCK_DGRAM, 0) >= 0 && eventfd(0, 0) >= 0);
    CHECK(open("/dev/null", O_RDONLY) >= 0);
    int last = creat("gone>", 0600);

    CHECK(unlink("gone>") == 0);
    return last;
}

static void move_data(int from, int to)
{
    char first[4], second[40];
    struct iovec out[] = {{"ab\n", 3}, {"\1\377 twenty bytes and up", 22}};
    struct iovec in[] = {{first, sizeof first}, {second, sizeof second}};
    struct mmsghdr batch[] = {{.msg_hdr = {.msg_iov = out, .msg_iovlen = 2}},
                              {.msg_hdr = {.msg_iov = out, .msg_iovlen = 1}}};

    CHECK_EQ(writev(from, out, 2), 25);
    CHECK_EQ(poll(&(struct pollfd){.fd = to, .events = POLLIN}, 1, 0), 1);
    CHECK_EQ(readv(to, in, 2), 25);
    CHECK_EQ(sendmmsg(from, batch, 2, 0), 2);
    CHECK_EQ(recvmsg(to, &(struct msghdr){.msg_iov = in, .msg_iovlen = 2}, 0), 25);
    CHECK_EQ(recv(to, second, sizeof second, 0), 3);
}

int main(void)
{
    int pair[2];

    CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0);
    CHECK(dup2(pair[0], 50) == 50 && dup2(pair[1], 51) == 51);
    for (int fd = pair[0], last = make_descriptors(); fd <= last; fd++)
        fsync(fd);
    move_data(50, 51);
    return 0;
}
