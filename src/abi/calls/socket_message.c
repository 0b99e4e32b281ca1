/* Messages and their control data. */
#include "abi/calls/socket.h"
#include "abi/calls/time.h"
#include "abi/calls/transfer.h"
#include "abi/row.h"

enum { LEVEL_IP = 0, LEVEL_SOCKET = 1 };

const struct constant message_flags[] = {
    NAMED(0x1, MSG_OOB),
    NAMED(0x2, MSG_PEEK),
    NAMED(0x4, MSG_DONTROUTE),
    NAMED(0x8, MSG_CTRUNC),
    NAMED(0x10, MSG_PROBE),
    NAMED(0x20, MSG_TRUNC),
    NAMED(0x40, MSG_DONTWAIT),
    NAMED(0x80, MSG_EOR),
    NAMED(0x100, MSG_WAITALL),
    NAMED(0x200, MSG_FIN),
    NAMED(0x400, MSG_SYN),
    NAMED(0x800, MSG_CONFIRM),
    NAMED(0x1000, MSG_RST),
    NAMED(0x2000, MSG_ERRQUEUE),
    NAMED(0x4000, MSG_NOSIGNAL),
    NAMED(0x8000, MSG_MORE),
    NAMED(0x10000, MSG_WAITFORONE),
    NAMED(0x40000, MSG_BATCH),
    NAMED(0x2000000, MSG_SOCK_DEVMEM),
    NAMED(0x4000000, MSG_ZEROCOPY),
    NAMED(0x20000000, MSG_FASTOPEN),
    NAMED(0x40000000, MSG_CMSG_CLOEXEC),
    NAMED(0x80000000, MSG_CMSG_COMPAT),
    END("MSG_???"),
};

const struct type type_message = {.kind = TYPE_IRREGULAR, .show = show_msghdr};
const struct type type_msghdr = {STRUCT(
    ADDRESS(msg_name), INT(msg_namelen), VALUE(msg_iov, POINTER(INHERITED, &type_iovecs, LEN(3))),
    SIZE(msg_iovlen), ADDRESS(msg_control), SIZE(msg_controllen), FLAGS(msg_flags, message_flags))};
const struct type type_mmsghdr = {STRUCT(VALUE(msg_hdr, &type_msghdr), UINT(msg_len))};
const struct type type_cmsghdr = {
    STRUCT(SIZE(cmsg_len), ENUM(cmsg_level, socket_levels), UINT(cmsg_type, HIDDEN))};
const struct type type_ucred = {STRUCT(PID(pid), ID(uid), ID(gid))};

static const struct type packet_info = {STRUCT(UINT(ipi_ifindex),
                                               VALUE(ipi_spec_dst, BLOB(4, show_inet_address)),
                                               VALUE(ipi_addr, BLOB(4, show_inet_address)))};

static const struct constant socket_messages[] = {
    COMMAND(1, SCM_RIGHTS, VALUE(cmsg_data, ARRAY_OF(&type_fd, 0))),
    COMMAND(2, SCM_CREDENTIALS, VALUE(cmsg_data, &type_ucred)),
    COMMAND(3, SCM_SECURITY, VALUE(cmsg_data, &type_bytes)),
    COMMAND(4, SCM_PIDFD, FD(cmsg_data)),
    COMMAND(29, SO_TIMESTAMP_OLD, VALUE(cmsg_data, &type_timeval)),
    COMMAND(35, SO_TIMESTAMPNS_OLD, VALUE(cmsg_data, &type_timespec)),
    COMMAND(37, SO_TIMESTAMPING_OLD, VALUE(cmsg_data, ARRAY_OF(&type_timespec, 3))),
    END("SCM_???"),
};
static const struct constant ip_messages[] = {
    COMMAND(1, IP_TOS, VALUE(cmsg_data, ARRAY_OF(TYPE(.format = FORMAT_HEX, .size = 1), 0))),
    COMMAND(2, IP_TTL, VALUE(cmsg_data, ARRAY_OF(&type_uint, 0))),
    COMMAND(8, IP_PKTINFO, VALUE(cmsg_data, &packet_info)),
    NAMED(11, IP_RECVERR),
    COMMAND(20, IP_ORIGDSTADDR, VALUE(cmsg_data, &type_sockaddr)),
    END("IP_???"),
};
static const struct constant no_messages[] = {
    END(NULL),
};

const struct constant *socket_control_messages(uint32_t level)
{
    if (level == LEVEL_SOCKET)
        return socket_messages;
    return level == LEVEL_IP ? ip_messages : no_messages;
}
