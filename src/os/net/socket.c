#include "os/net/socket.h"

#include "base/array.h"
#include "base/clock.h"
#include "os/net/net_table.h"
#include "os/net/socket_table.h"
#include "os/proc/procfs.h"
#include "os/seccomp/seccomp_probe.h"
#include "sctrace/event.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <termios.h>
#include <unistd.h>

enum { PROTOCOL_SIZE = 32 };

/* The lines of the two old controllers that label sockets. */
static void read_network_groups(pid_t tid, struct buffer *out)
{
    SCOPED_BUFFER groups = {0};

    procfs_read(tid, "cgroup", &groups);
    for (char *rest = groups.data, *line; (line = strsep(&rest, "\n"));)
        if (strstr(line, "net_cls") || strstr(line, "net_prio"))
            buffer_add_text(out, line);
}

/* Whoever receives a socket gives it their own labels, which could reroute its traffic. */
static bool can_borrow_unseen(pid_t tid)
{
    SCOPED_BUFFER ours = {0};
    SCOPED_BUFFER theirs = {0};

    read_network_groups(gettid(), &ours);
    read_network_groups(tid, &theirs);
    return strcmp(buffer_text(&ours), buffer_text(&theirs)) == 0;
}

static int borrow(const struct socket_place *place)
{
    int process =
        can_borrow_unseen(place->tid) ? (int)OPTIONAL_CALL(SYS_pidfd_open, place->pid, 0) : -1;
    struct stat file;

    if (process < 0)
        return -1;
    int fd = (int)OPTIONAL_CALL(SYS_pidfd_getfd, process, place->fd, 0);

    close(process);
    if (fd >= 0 && (fstat(fd, &file) != 0 || file.st_ino != place->inode)) {
        close(fd);
        return -1;
    }
    return fd;
}

static int family_of(int fd)
{
    int family = AF_UNSPEC;

    getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family});
    return family;
}

bool socket_read_ends(const struct socket_place *place, struct socket_ends *ends)
{
    int fd = borrow(place);

    *ends = (struct socket_ends){0};
    if (fd < 0)
        return socket_table_read_ends(place, ends);
    ends->family = family_of(fd);
    getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &ends->protocol, &(socklen_t){sizeof ends->protocol});
    ends->local_size = sizeof ends->local;
    if (getsockname(fd, (struct sockaddr *)&ends->local, &ends->local_size) != 0)
        ends->local_size = 0;
    ends->peer_size = sizeof ends->peer;
    if (getpeername(fd, (struct sockaddr *)&ends->peer, &ends->peer_size) != 0)
        ends->peer_size = 0;
    close(fd);
    return true;
}

static bool is_loopback(const struct sockaddr_storage *address)
{
    const struct sockaddr_in *four = (const void *)address;
    const struct in6_addr *six = &((const struct sockaddr_in6 *)(const void *)address)->sin6_addr;

    if (address->ss_family == AF_INET)
        return ntohl(four->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return address->ss_family == AF_INET6 &&
           (IN6_IS_ADDR_LOOPBACK(six) ||
            (IN6_IS_ADDR_V4MAPPED(six) && six->s6_addr[12] == IN_LOOPBACKNET));
}

uint16_t socket_flags(const struct socket_ends *ends)
{
    bool internet =
        ends->family == AF_INET || ends->family == AF_INET6 || ends->family == AF_PACKET;

    return (internet ? FILE_INTERNET : 0) | (ends->peer.ss_family ? FILE_CONNECTED : 0) |
           (is_loopback(&ends->local) || is_loopback(&ends->peer) ? FILE_LOOPBACK : 0);
}

static const char *read_protocol(pid_t tid, int fd, char name[PROTOCOL_SIZE])
{
    char path[PROCFS_PATH_SIZE];

    memset(name, 0, PROTOCOL_SIZE);
    getxattr(procfs_path(path, tid, procfs_fd(fd).name), "system.sockprotoname", name,
             PROTOCOL_SIZE - 1);
    return name;
}

uint16_t socket_netlink_flags(const struct socket_place *place)
{
    char name[PROTOCOL_SIZE];
    struct socket_ends ends;

    /* One call settles it for the many sockets that are something else. */
    if (strcmp(read_protocol(place->tid, place->fd, name), "NETLINK") != 0)
        return FILE_FAMILY_ASKED;
    /* /proc lists it only once it has a port, so it is worth asking again. */
    if (!socket_read_ends(place, &ends))
        return 0;
    return (uint16_t)(FILE_FAMILY_ASKED | FILE_NETLINK |
                      ends.protocol << FILE_NETLINK_PROTOCOL_SHIFT);
}

bool socket_is_tcp(pid_t tid, int fd)
{
    char name[PROTOCOL_SIZE];

    return strstr(read_protocol(tid, fd, name), "TCP");
}

/* Before Linux 5.15, Unix sockets of every type have the one name. */
bool socket_is_stream(pid_t tid, int fd, uint64_t inode)
{
    char name[PROTOCOL_SIZE];

    return strstr(read_protocol(tid, fd, name), "TCP") || strcmp(name, "UNIX-STREAM") == 0 ||
           (strcmp(name, "UNIX") == 0 && socket_table_is_unix_stream(tid, inode));
}

uint64_t socket_timeout(const struct socket_place *place, int option, int *family)
{
    struct timeval timeout = {0};
    int fd = borrow(place);

    if (fd < 0)
        return 0;
    getsockopt(fd, SOL_SOCKET, option, &timeout, &(socklen_t){sizeof timeout});
    *family = family_of(fd);
    close(fd);
    return (uint64_t)MIN(timeout.tv_sec, INT32_MAX) * SECOND +
           (uint64_t)timeout.tv_usec * MICROSECOND;
}

unsigned terminal_least_read(pid_t pid, pid_t tid, int fd, uint64_t inode)
{
    int own = borrow(&(struct socket_place){.pid = pid, .tid = tid, .fd = fd, .inode = inode});
    struct termios modes;
    unsigned number;
    /* A pseudo-terminal's master answers with the modes of its other end. */
    bool counts_bytes = own >= 0 && tcgetattr(own, &modes) == 0 && !(modes.c_lflag & ICANON) &&
                        !modes.c_cc[VTIME] && ioctl(own, TIOCGPTN, &number) != 0;

    if (own >= 0)
        close(own);
    return counts_bytes ? modes.c_cc[VMIN] : 0;
}

static void add_ports(pid_t tid, const char *name, bool (*is_wanted)(const struct net_row *),
                      struct buffer *out)
{
    SCOPED_BUFFER table = {0};
    struct net_row row;

    for (char *rest = procfs_read(tid, name, &table) ? table.data : NULL;
         net_table_next(&rest, &row);)
        if (is_wanted(&row))
            buffer_add_format(out, "%u,", row.local.port);
}

static bool is_listening(const struct net_row *row)
{
    return row->state == TCP_LISTEN;
}

void socket_add_listening_ports(pid_t tid, struct buffer *out)
{
    add_ports(tid, "net/tcp", is_listening, out);
    add_ports(tid, "net/tcp6", is_listening, out);
}

/* A send gives an unbound socket a port but no address, and a connect gives it both. */
static bool is_bound(const struct net_row *row)
{
    return row->state == TCP_CLOSE && !net_end_is_wildcard(row->local);
}

void socket_add_bound_udp_ports(pid_t tid, struct buffer *out)
{
    add_ports(tid, "net/udp", is_bound, out);
    add_ports(tid, "net/udp6", is_bound, out);
}
