/* A tracee's sockets: their addresses and timeouts. */
#ifndef OS_NET_SOCKET_H
#define OS_NET_SOCKET_H

#include "base/buffer.h"

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/types.h>

struct socket_ends {
    int family;
    int protocol;
    socklen_t local_size; /* 0 if it is not known */
    socklen_t peer_size;  /* likewise */
    struct sockaddr_storage local;
    struct sockaddr_storage peer; /* AF_UNSPEC if it has none */
};

/* Where a descriptor is. A process's id stands for its leader's descriptors. */
struct socket_place {
    pid_t pid;
    pid_t tid;
    int fd;
    uint64_t inode;
};

bool socket_read_ends(const struct socket_place *place, struct socket_ends *ends);

/* enum file_flag */
uint16_t socket_flags(const struct socket_ends *ends);

/* FILE_FAMILY_ASKED, and for a netlink socket FILE_NETLINK and its protocol. */
uint16_t socket_netlink_flags(const struct socket_place *place);

/* Appends each port of the thread's network on which TCP listens, and a comma. */
void socket_add_listening_ports(pid_t tid, struct buffer *out);
/* Likewise for each UDP socket that is bound to one address, and not connected. */
void socket_add_bound_udp_ports(pid_t tid, struct buffer *out);

bool socket_is_tcp(pid_t tid, int fd);
/* True only where that is certain: for TCP and Unix streams. */
bool socket_is_stream(pid_t tid, int fd, uint64_t inode);

/* SO_RCVTIMEO or SO_SNDTIMEO in nanoseconds, with the socket's family; 0 if unset or unknown. */
uint64_t socket_timeout(const struct socket_place *place, int option, int *family);

/* How many bytes a read of this terminal waits for, if only their number ends it; or 0. */
unsigned terminal_least_read(pid_t pid, pid_t tid, int fd, uint64_t inode);

#endif
