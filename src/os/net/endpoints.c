#include "os/net/endpoints.h"

#include "abi/names.h"
#include "base/array.h"
#include "os/net/socket_peer.h"
#include "os/proc/procfs.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { PROTOCOL_SIZE = 32 };

static uint16_t port_of(const struct sockaddr_storage *address)
{
    return address->ss_family ? ntohs(((const struct sockaddr_in *)(const void *)address)->sin_port)
                              : 0;
}

static void add_internet_address(struct buffer *out, const struct sockaddr_storage *address)
{
    const struct sockaddr_in *four = (const void *)address;
    const struct sockaddr_in6 *six = (const void *)address;
    char text[INET6_ADDRSTRLEN];

    if (address->ss_family == AF_INET)
        buffer_add_format(out, "%s", inet_ntop(AF_INET, &four->sin_addr, text, sizeof text));
    else
        buffer_add_format(out, "[%s]", inet_ntop(AF_INET6, &six->sin6_addr, text, sizeof text));
    buffer_add_format(out, ":%u", port_of(address));
}

static void add_internet_ends(struct buffer *out, const struct socket_ends *ends)
{
    if (!port_of(&ends->local))
        return;
    add_internet_address(out, &ends->local);
    if (ends->peer.ss_family) {
        buffer_add_text(out, "->");
        add_internet_address(out, &ends->peer);
    }
}

static bool add_unix_name(struct buffer *out, const char *before,
                          const struct sockaddr_storage *address, size_t address_size)
{
    const char *name = ((const struct sockaddr_un *)(const void *)address)->sun_path;

    if (address_size <= offsetof(struct sockaddr_un, sun_path))
        return false;
    size_t size = MIN(address_size, sizeof *address) - offsetof(struct sockaddr_un, sun_path);

    buffer_add_format(out, "%s%s\"", before, name[0] ? "" : "@");
    buffer_add(out, name + !name[0], name[0] ? strnlen(name, size) : size - 1);
    buffer_add_char(out, '"');
    return true;
}

static void add_unix_ends(struct buffer *out, const struct socket_place *place, bool names_peer,
                          const struct socket_ends *ends)
{
    uint64_t peer = socket_unix_peer(place->inode);

    buffer_add_unsigned(out, place->inode);
    if (peer == UNIX_PEER_NOT_ASKED)
        buffer_add_text(out, ends->peer.ss_family ? "->?" : "");
    else if (peer)
        buffer_add_format(out, "->%" PRIu64, peer);
    if (!add_unix_name(out, ",", &ends->local, ends->local_size) && names_peer)
        add_unix_name(out, ",->", &ends->peer, ends->peer_size);
}

static void add_netlink_ends(struct buffer *out, const struct socket_ends *ends)
{
#define PROTOCOL(name) [NETLINK_##name] = #name
    static const char *const names[] = {
        PROTOCOL(ROUTE),    PROTOCOL(USERSOCK),       PROTOCOL(SOCK_DIAG), PROTOCOL(NFLOG),
        PROTOCOL(XFRM),     PROTOCOL(SELINUX),        PROTOCOL(ISCSI),     PROTOCOL(AUDIT),
        PROTOCOL(RDMA),     PROTOCOL(FIB_LOOKUP),     PROTOCOL(CONNECTOR), PROTOCOL(NETFILTER),
        PROTOCOL(GENERIC),  PROTOCOL(KOBJECT_UEVENT), PROTOCOL(CRYPTO),    PROTOCOL(SMC),
        PROTOCOL(ECRYPTFS), PROTOCOL(SCSITRANSPORT),
    };
    uint32_t port = ((const struct sockaddr_nl *)(const void *)&ends->local)->nl_pid;
    size_t protocol = (size_t)ends->protocol;

    if (!port)
        return;
    if (protocol < ARRAY_LENGTH(names) && names[protocol])
        buffer_add_format(out, "%s:%" PRIu32, names[protocol], port);
    else
        buffer_add_format(out, "%zu:%" PRIu32, protocol, port);
}

static void describe_socket(const struct socket_place *place, bool names_peer, struct buffer *out)
{
    char path[PROCFS_PATH_SIZE];
    char protocol[PROTOCOL_SIZE] = "";
    struct socket_ends ends;

    if (getxattr(procfs_path(path, place->tid, procfs_fd(place->fd).name), "system.sockprotoname",
                 protocol, sizeof protocol - 1) <= 0)
        return;
    buffer_add_format(out, "%s:[", protocol);
    size_t start = out->size;

    if (!socket_read_ends(place, &ends))
        ends = (struct socket_ends){0};
    if (strncmp(protocol, "UNIX", strlen("UNIX")) == 0)
        add_unix_ends(out, place, names_peer, &ends);
    else if (ends.family == AF_INET || ends.family == AF_INET6)
        add_internet_ends(out, &ends);
    else if (ends.family == AF_NETLINK)
        add_netlink_ends(out, &ends);
    if (out->size == start)
        buffer_add_unsigned(out, place->inode);
    buffer_add_char(out, ']');
}

static void describe_pidfd(const struct socket_place *place, struct buffer *out)
{
    SCOPED_BUFFER info = {0};

    long pid = procfs_read(place->tid, procfs_fdinfo(place->fd).name, &info)
                   ? strtol(procfs_field(info.data, "Pid"), NULL, 10)
                   : 0;

    if (pid > 0)
        buffer_add_format(out, "pid:%ld", pid);
}

static bool has_path(const struct file_facts *facts, const char *path)
{
    return facts->path_size == strlen(path) && memcmp(facts->path, path, strlen(path)) == 0;
}

static void describe_eventfd(const char *info, struct buffer *out)
{
    static const char *const later_keys[] = {"eventfd-id", "eventfd-semaphore"};

    buffer_add_format(out, "{eventfd-count=%#llx",
                      strtoull(procfs_field(info, "eventfd-count"), NULL, 16));
    for (size_t i = 0; i < ARRAY_LENGTH(later_keys); i++)
        if (*procfs_field(info, later_keys[i]))
            buffer_add_format(out, ", %s=%ld", later_keys[i],
                              strtol(procfs_field(info, later_keys[i]), NULL, 10));
    buffer_add_char(out, '}');
}

static void describe_signalfd(const char *info, struct buffer *out)
{
    uint64_t mask = strtoull(procfs_field(info, "sigmask"), NULL, 16);
    bool nearly_full = __builtin_popcountll(mask) >= 64 * 2 / 3;
    const char *gap = "";

    buffer_add_text(out, nearly_full ? "signalfd:~[" : "signalfd:[");
    if (nearly_full)
        mask = ~mask;
    for (int signal = 1; mask; signal++, mask >>= 1) {
        if (mask & 1 && signal_name(signal)) {
            buffer_add_format(out, "%s%s", gap, signal_name(signal) + strlen("SIG"));
            gap = " ";
        }
    }
    buffer_add_char(out, ']');
}

void endpoints_add_state(const struct socket_place *place, struct file_facts *facts,
                         struct buffer *room)
{
    bool is_eventfd = has_path(facts, "anon_inode:[eventfd]");
    SCOPED_BUFFER info = {0};

    if ((!is_eventfd && facts->kind != FILE_SIGNALS) ||
        !procfs_read(place->tid, procfs_fdinfo(place->fd).name, &info))
        return;
    room->size = 0;
    (is_eventfd ? describe_eventfd : describe_signalfd)(info.data, room);
    facts->endpoints = room->data;
    facts->endpoints_size = room->size;
}

void endpoints_add(const struct socket_place *place, bool names_peer, struct file_facts *facts,
                   struct buffer *room)
{
    room->size = 0;
    if (facts->kind == FILE_SOCKET)
        describe_socket(place, names_peer, room);
    else if (has_path(facts, "anon_inode:[pidfd]"))
        describe_pidfd(place, room);
    facts->endpoints = room->data;
    facts->endpoints_size = room->size;
}
