/* A socket's addresses from the tables of /proc/net. That takes time in proportion to the machine's
 * sockets, so it is only for where pidfd_getfd cannot be used. */
#ifndef OS_NET_SOCKET_TABLE_H
#define OS_NET_SOCKET_TABLE_H

#include "os/net/socket.h"

bool socket_table_read_ends(const struct socket_place *place, struct socket_ends *ends);
bool socket_table_is_unix_stream(pid_t tid, uint64_t inode);

#endif
