/* The socket at the other end of a local one, by inode. Each gives 0 if there is none on this
 * machine, or if it cannot be seen from here. */
#ifndef OS_NET_SOCKET_PEER_H
#define OS_NET_SOCKET_PEER_H

#include "os/net/net_table.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

uint64_t socket_unix_peer(uint64_t inode);
/* Its answer among many thousands of sockets, for one that is newer than our list. */
#define UNIX_PEER_NOT_ASKED UINT64_MAX

/* The TCP sockets that one thread can see, kept while it is that thread's that are asked about.
 * Zeroed, it is ready. Its owner frees the rows. */
struct tcp_table {
    pid_t tid;
    struct net_rows rows;
};

/* For Unix and TCP sockets. If nobody has accepted the connection, gives the listener and says so.
 */
uint64_t socket_peer(struct tcp_table *table, pid_t tid, uint64_t inode, bool *unaccepted);

/* The name is that of a sockaddr_un, and so starts with a NUL if it is abstract. */
uint64_t socket_unix_listener(pid_t tid, const char *name, size_t size);

#endif
