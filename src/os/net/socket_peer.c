#include "os/net/socket_peer.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/vector.h"
#include "os/proc/inode.h"
#include "os/proc/procfs.h"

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

enum { FEW_PAIRS = 1000 };

union reply {
    struct nlmsghdr head;
    char bytes[REPLY_SIZE];
};

/* Returns the socket on which the reply will come, or -1. */
static int send_request(uint16_t flags, uint64_t inode, uint32_t show)
{
    struct {
        struct nlmsghdr head;
        struct unix_diag_req body;
    } request = {
        {sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | flags, 0, 0},
        {AF_UNIX, 0, 0, UINT32_MAX, (uint32_t)inode, show, {UINT32_MAX, UINT32_MAX}},
    };
    int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);

    if (fd < 0 || send(fd, &request, sizeof request, 0) >= 0)
        return fd;
    close(fd);
    return -1;
}

static void find_attribute(const struct nlmsghdr *head, uint16_t attribute, struct buffer *words)
{
    const char *bytes = (const char *)head;
    size_t at = NLMSG_SPACE(sizeof(struct unix_diag_msg));

    for (struct rtattr item; at + sizeof item <= head->nlmsg_len;
         at += align_up(item.rta_len, RTA_ALIGNTO)) {
        memcpy(&item, bytes + at, sizeof item);
        if (item.rta_len < sizeof item || item.rta_len > head->nlmsg_len - at)
            return;
        if (item.rta_type == attribute)
            buffer_add(words, bytes + at + sizeof item, item.rta_len - sizeof item);
    }
}

/* Gives the 32-bit words of one attribute. A socket of another network namespace has none. */
static void ask_unix(uint64_t inode, uint32_t show, uint16_t attribute, struct buffer *words)
{
    int fd = send_request(0, inode, show);
    union reply reply;

    if (fd < 0)
        return;
    ssize_t size = recv(fd, &reply, sizeof reply, MSG_DONTWAIT);

    close(fd);
    if (size > 0 && NLMSG_OK(&reply.head, size) && reply.head.nlmsg_type == SOCK_DIAG_BY_FAMILY)
        find_attribute(&reply.head, attribute, words);
}

static uint64_t ask_for_peer(uint64_t inode)
{
    SCOPED_BUFFER words = {0};

    ask_unix(inode, UDIAG_SHOW_PEER, UNIX_DIAG_PEER, &words);
    return words.size >= sizeof(uint32_t) ? *(const uint32_t *)(void *)words.data : 0;
}

struct pair {
    uint32_t inode;
    uint32_t peer;
};

struct pairs VECTOR_OF(struct pair);

static int compare_pairs(const void *first, const void *second)
{
    uint32_t one = ((const struct pair *)first)->inode;
    uint32_t other = ((const struct pair *)second)->inode;

    return (one > other) - (one < other);
}

static void list_pairs(struct pairs *pairs)
{
    int fd = send_request(NLM_F_DUMP, 0, UDIAG_SHOW_PEER);
    union reply reply;
    ssize_t size;

    pairs->count = 0;
    while (fd >= 0 && (size = recv(fd, &reply, sizeof reply, MSG_DONTWAIT)) > 0) {
        for (const struct nlmsghdr *head = &reply.head;
             NLMSG_OK(head, size) && head->nlmsg_type == SOCK_DIAG_BY_FAMILY;
             head = NLMSG_NEXT(head, size)) {
            const struct unix_diag_msg *found = NLMSG_DATA(head);
            SCOPED_BUFFER words = {0};

            find_attribute(head, UNIX_DIAG_PEER, &words);
            if (words.size >= sizeof(uint32_t))
                vector_add(pairs,
                           (struct pair){found->udiag_ino, *(const uint32_t *)(void *)words.data});
        }
    }
    if (fd >= 0)
        close(fd);
    if (pairs->count)
        qsort(pairs->items, pairs->count, sizeof(struct pair), compare_pairs);
}

/* The kernel finds one socket by walking them all. So once that is slow we ask for all at once, and
 * spend a bounded share of the time on it. */
uint64_t socket_unix_peer(uint64_t inode)
{
    enum { SLOW_ANSWER_NS = 100000, SLOW_ANSWERS = 16, TIME_SHARE = 20 };
    static struct pairs pairs;
    static uint64_t next_listing;
    static unsigned slow_answers;
    uint64_t start = clock_now();

    if (slow_answers < SLOW_ANSWERS) {
        uint64_t peer = ask_for_peer(inode);

        slow_answers = clock_now() - start > SLOW_ANSWER_NS ? slow_answers + 1
                                                            : slow_answers - (slow_answers > 0);
        return peer;
    }
    for (;;) {
        const struct pair *found =
            pairs.count ? bsearch(&(struct pair){.inode = (uint32_t)inode}, pairs.items,
                                  pairs.count, sizeof *found, compare_pairs)
                        : NULL;

        if (found || start < next_listing)
            return found ? found->peer : UNIX_PEER_NOT_ASKED;
        list_pairs(&pairs);
        next_listing = start + TIME_SHARE * (clock_now() - start) + 1;
        if (pairs.count < FEW_PAIRS)
            slow_answers = 0;
    }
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

static void read_tcp_rows(pid_t tid, const char *entry, struct net_rows *rows)
{
    SCOPED_BUFFER table = {0};
    struct net_row row;

    procfs_read(tid, entry, &table);
    for (char *rest = table.data; net_table_next(&rest, &row);) {
        unmap(&row.local);
        unmap(&row.remote);
        vector_add(rows, row);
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
                   (net_end_is_wildcard(row->local) || is_same_address(row->local, own->remote))) {
            listener = row->inode;
        }
    }
    *unaccepted = local && listener;
    return local ? listener : 0;
}

uint64_t socket_peer(struct tcp_table *table, pid_t tid, uint64_t inode, bool *unaccepted)
{
    uint64_t peer = ask_for_peer(inode);

    *unaccepted = false;
    if (peer)
        return peer;
    if (table->tid != tid) {
        table->tid = tid;
        table->rows.count = 0;
        read_tcp_rows(tid, "net/tcp", &table->rows);
        read_tcp_rows(tid, "net/tcp6", &table->rows);
    }
    const struct net_row *rows = table->rows.items;
    size_t count = table->rows.count;

    for (size_t i = 0; i < count; i++)
        if (rows[i].inode == inode)
            return find_tcp_peer(rows, count, &rows[i], unaccepted);
    peer = find_unix_listener(tid, &(struct listener_search){.queued_socket = inode});
    *unaccepted = peer;
    return peer;
}
