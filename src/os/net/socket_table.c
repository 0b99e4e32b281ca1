#include "os/net/socket_table.h"

#include "base/array.h"
#include "os/net/net_table.h"
#include "os/proc/procfs.h"

#include <linux/netlink.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/un.h>

enum { UNIX_TYPE = 4, UNIX_INODE = 6 };

static void set_address(const struct net_end *end, int family, struct sockaddr_storage *out)
{
    struct sockaddr_in *four = (void *)out;
    struct sockaddr_in6 *six = (void *)out;

    if (family == AF_INET)
        four->sin_addr.s_addr = end->words[3];
    else
        memcpy(&six->sin6_addr, end->words, sizeof end->words);
    four->sin_port = htons(end->port);
    out->ss_family = end->port ? (sa_family_t)family : AF_UNSPEC;
}

static bool find_in_table(char *table, uint64_t inode, struct socket_ends *ends)
{
    for (struct net_row row; net_table_next(&table, &row);) {
        if (row.inode == inode) {
            set_address(&row.local, ends->family, &ends->local);
            set_address(&row.remote, ends->family, &ends->peer);
            return true;
        }
    }
    return false;
}

static char *skip_columns(char *line, int count)
{
    while (count--) {
        line += strcspn(line, " ");
        line += strspn(line, " ");
    }
    return line;
}

static bool find_netlink_socket(const struct socket_place *place, struct socket_ends *ends)
{
    enum { PROTOCOL = 1, PORT = 2, INODE = 9 };
    struct sockaddr_nl *address = (void *)&ends->local;
    SCOPED_BUFFER table = {0};

    procfs_read(place->tid, "net/netlink", &table);
    for (char *rest = table.data, *line; (line = strsep(&rest, "\n"));) {
        if (strtoull(skip_columns(line, INODE), NULL, 10) != place->inode)
            continue;
        ends->family = AF_NETLINK;
        ends->protocol = (int)strtol(skip_columns(line, PROTOCOL), NULL, 10);
        address->nl_pid = (uint32_t)strtoul(skip_columns(line, PORT), NULL, 10);
        return true;
    }
    return false;
}

bool socket_table_is_unix_stream(pid_t tid, uint64_t inode)
{
    SCOPED_BUFFER table = {0};

    net_table_read_unix(tid, &table);
    for (char *rest = table.data, *line; (line = strsep(&rest, "\n"));)
        if (strtoull(skip_columns(line, UNIX_INODE), NULL, 10) == inode)
            return strtol(skip_columns(line, UNIX_TYPE), NULL, 16) == SOCK_STREAM;
    return false;
}

/* A line ends with the inode and, if there is one, the name, whose leading NUL is shown as @. */
static bool find_unix_socket(const struct socket_place *place, struct socket_ends *ends)
{
    struct sockaddr_un *address = (void *)&ends->local;
    SCOPED_BUFFER table = {0};

    net_table_read_unix(place->tid, &table);
    for (char *rest = table.data, *line; (line = strsep(&rest, "\n"));) {
        if (strtoull(skip_columns(line, UNIX_INODE), &line, 10) != place->inode)
            continue;
        line += *line == ' ';
        size_t size = strnlen(line, sizeof address->sun_path);

        memcpy(address->sun_path, line, size);
        if (*line == '@')
            address->sun_path[0] = '\0';
        ends->family = AF_UNIX;
        ends->local_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size);
        return true;
    }
    return false;
}

bool socket_table_read_ends(const struct socket_place *place, struct socket_ends *ends)
{
    static const char *const tables[] = {"net/tcp",  "net/tcp6",  "net/udp", "net/udp6",
                                         "net/icmp", "net/icmp6", "net/raw", "net/raw6"};
    SCOPED_BUFFER table = {0};

    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
        ends->family = i % 2 ? AF_INET6 : AF_INET;
        if (procfs_read(place->tid, tables[i], &table) &&
            find_in_table(table.data, place->inode, ends))
            return true;
    }
    return find_netlink_socket(place, ends) || find_unix_socket(place, ends);
}
