#include "os/socket_peer.h"

#include "base/array.h"
#include "os/inode.h"
#include "os/net_table.h"
#include "os/procfs.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REPLY_SIZE = 32 << 10, UNIX_LISTENING = 0x10000, TCP_LISTENING = 0x0a };

/* Gives the 32-bit words of one attribute. A socket of another network namespace has none. */
static void ask_unix(uint64_t inode, uint32_t show, uint16_t attribute, struct buffer *words)
{
    struct {
        struct nlmsghdr head;
        struct unix_diag_req body;
    } request = {
        {sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0},
        {AF_UNIX, 0, 0, UINT32_MAX, (uint32_t)inode, show, {UINT32_MAX, UINT32_MAX}},
    };
    union {
        struct nlmsghdr head;
        char bytes[REPLY_SIZE];
    } reply;
    int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);

    if (fd < 0)
        return;
    ssize_t size = send(fd, &request, sizeof request, 0) < 0
                       ? -1
                       : recv(fd, &reply, sizeof reply, MSG_DONTWAIT);
    size_t at = NLMSG_SPACE(sizeof(struct unix_diag_msg));

    close(fd);
    if (size < (ssize_t)at || reply.head.nlmsg_type != SOCK_DIAG_BY_FAMILY)
        return;
    for (struct rtattr item; at + sizeof item <= (size_t)size;
         at += align_up(item.rta_len, RTA_ALIGNTO)) {
        memcpy(&item, reply.bytes + at, sizeof item);
        if (item.rta_len < sizeof item || item.rta_len > (size_t)size - at)
            return;
        if (item.rta_type == attribute)
            buffer_add(words, reply.bytes + at + sizeof item, item.rta_len - sizeof item);
    }
}

uint64_t socket_unix_peer(uint64_t inode)
{
    SCOPED_BUFFER words = {0};

    ask_unix(inode, UDIAG_SHOW_PEER, UNIX_DIAG_PEER, &words);
    return words.size >= sizeof(uint32_t) ? *(const uint32_t *)(void *)words.data : 0;
}

static bool has_word(uint64_t inode, uint32_t show, uint16_t attribute, uint64_t wanted)
{
    SCOPED_BUFFER words = {0};

    ask_unix(inode, show, attribute, &words);
    /* A listener's file is an inode and then a device; its queue is all inodes. */
    size_t count = MIN(words.size / sizeof(uint32_t), attribute == UNIX_DIAG_VFS ? 1 : SIZE_MAX);

    for (size_t i = 0; i < count; i++)
        if (((const uint32_t *)(void *)words.data)[i] == (uint32_t)wanted)
            return true;
    return false;
}

/* One of the three is set. */
struct listener_search {
    const char *abstract_name;
    uint64_t file;
    uint64_t queued_socket;
};

static bool is_sought(const struct listener_search *search, uint64_t inode, const char *name)
{
    if (search->abstract_name)
        return name && strcmp(name, search->abstract_name) == 0;
    if (search->file)
        return has_word(inode, UDIAG_SHOW_VFS, UNIX_DIAG_VFS, search->file);
    return has_word(inode, UDIAG_SHOW_ICONS, UNIX_DIAG_ICONS, search->queued_socket);
}

static uint64_t find_unix_listener(pid_t tid, const struct listener_search *search)
{
    enum { FLAGS = 3, INODE = 6, COLUMNS };
    SCOPED_BUFFER table = {0};
    char *columns[COLUMNS];

    net_table_read_unix(tid, &table);
    for (char *rest = table.data, *line; (line = strsep(&rest, "\n"));) {
        if (!net_table_split(&line, columns, COLUMNS) ||
            !(strtoul(columns[FLAGS], NULL, 16) & UNIX_LISTENING))
            continue;
        uint64_t inode = strtoull(columns[INODE], NULL, 10);

        if (is_sought(search, inode, line))
            return inode;
    }
    return 0;
}

/* A path is no guide: it may be relative, or the socket that had it may have been unlinked. */
uint64_t socket_unix_listener(pid_t tid, const char *name, size_t size)
{
    SCOPED_BUFFER text = {0};
    char start[PROCFS_PATH_SIZE];
    struct statx file;

    if (name[0]) {
        buffer_add_format(&text, "%s/%.*s",
                          procfs_path(start, tid, name[0] == '/' ? "root" : "cwd"), (int)size,
                          name);
        if (!inode_describe(AT_FDCWD, buffer_text(&text), 0, STATX_INO, &file))
            return 0;
        return find_unix_listener(tid, &(struct listener_search){.file = file.stx_ino});
    }
    for (size_t i = 0; i < size; i++)
        buffer_add(&text, name[i] ? &name[i] : "@", 1);
    return find_unix_listener(tid, &(struct listener_search){.abstract_name = buffer_text(&text)});
}

/* An IPv4 address may be shown in its IPv6 form at one end only. */
static void unmap(struct net_end *end)
{
    if (!end->words[0] && !end->words[1] && end->words[2] == htonl(UINT16_MAX))
        end->words[2] = 0;
}

static void read_tcp_rows(pid_t tid, const char *entry, struct buffer *rows)
{
    SCOPED_BUFFER table = {0};
    struct net_row row;

    procfs_read(tid, entry, &table);
    for (char *rest = table.data; net_table_next(&rest, &row);) {
        unmap(&row.local);
        unmap(&row.remote);
        buffer_add(rows, &row, sizeof row);
    }
}

static bool is_same_address(struct net_end first, struct net_end second)
{
    return memcmp(first.words, second.words, sizeof first.words) == 0;
}

static bool is_same_end(struct net_end first, struct net_end second)
{
    return is_same_address(first, second) && first.port == second.port;
}

static uint64_t find_tcp_peer(const struct net_row *rows, size_t count, const struct net_row *own,
                              bool *unaccepted)
{
    /* With a full queue there is no row for the other end, and only the address shows it local. */
    bool local = is_same_address(own->local, own->remote);
    uint64_t listener = 0;

    for (const struct net_row *row = rows; row < rows + count; row++) {
        if (is_same_end(row->local, own->remote) && is_same_end(row->remote, own->local)) {
            if (row->inode)
                return row->inode;
            local = true;
        } else if (row->state == TCP_LISTENING && row->local.port == own->remote.port &&
                   (is_same_address(row->local, (struct net_end){0}) ||
                    is_same_address(row->local, own->remote))) {
            listener = row->inode;
        }
    }
    *unaccepted = local && listener;
    return local ? listener : 0;
}

uint64_t socket_peer(pid_t tid, uint64_t inode, bool *unaccepted)
{
    SCOPED_BUFFER table = {0};
    uint64_t peer = socket_unix_peer(inode);

    *unaccepted = false;
    if (peer)
        return peer;
    read_tcp_rows(tid, "net/tcp", &table);
    read_tcp_rows(tid, "net/tcp6", &table);

    const struct net_row *rows = (const void *)table.data;
    size_t count = table.size / sizeof *rows;

    for (size_t i = 0; i < count; i++)
        if (rows[i].inode == inode)
            return find_tcp_peer(rows, count, &rows[i], unaccepted);
    peer = find_unix_listener(tid, &(struct listener_search){.queued_socket = inode});
    *unaccepted = peer;
    return peer;
}
