/* The rows of the tables of sockets in /proc/net. Each function cuts up the text that it is given.
 */
#ifndef OS_NET_NET_TABLE_H
#define OS_NET_NET_TABLE_H

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct net_end {
    uint32_t words[4]; /* in network order; IPv4 has only the last */
    uint16_t port;
};

static inline bool net_end_is_wildcard(struct net_end end)
{
    return !(end.words[0] | end.words[1] | end.words[2] | end.words[3]);
}

struct net_row {
    struct net_end local;
    struct net_end remote;
    uint64_t inode;
    unsigned state;
};

struct net_rows VECTOR_OF(struct net_row);

/* Takes the next row off a table of tcp, udp, icmp or raw sockets. Returns false at its end. */
bool net_table_next(char **table, struct net_row *row);

/* Each NUL of a name is shown as @. */
void net_table_read_unix(pid_t tid, struct buffer *table);

/* Splits off that many columns. What is left of the line stays in it. */
bool net_table_split(char **line, char **columns, size_t count);

#endif
