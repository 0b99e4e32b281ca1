/* Messages and their control data. */
#include "abi/calls/socket.h"
#include "abi/calls/time.h"
#include "abi/calls/transfer.h"
#include "abi/row.h"

enum {
    LEVEL_IP = 0,
    LEVEL_SOCKET = 1,
    LEVEL_TCP = 6,
    LEVEL_UDP = 17,
    LEVEL_IPV6 = 41,
    LEVEL_PACKET = 263,
    LEVEL_NETLINK = 270,
    LEVEL_ALG = 279,
    LEVEL_TLS = 282,
};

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

#define EXTENDED_ERROR(offender_size)                                                \
    TYPE(STRUCT(UINT(ee_errno), U8(ee_origin), U8(ee_type), U8(ee_code), PADDING(1), \
                UINT(ee_info), UINT(ee_data),                                        \
                VALUE(offender, BLOB(offender_size, show_sockaddr))))
#define DATA(type) VALUE(cmsg_data, type)
#define INTS DATA(ARRAY_OF(&type_int, 0))
#define OCTETS DATA(ARRAY_OF(TYPE(.format = FORMAT_HEX, .size = 1), 0))

static const struct type packet_info6 = {
    STRUCT(VALUE(ipi6_addr, BLOB(16, show_inet6_address)), UINT(ipi6_ifindex))};
static const struct type timeval64 = {STRUCT(OFFSET(tv_sec), OFFSET(tv_usec))};
static const struct type packet_data = {STRUCT(HEX(tp_status), UINT(tp_len), UINT(tp_snaplen),
                                               U16(tp_mac), U16(tp_net), U16(tp_vlan_tci),
                                               U16(tp_vlan_tpid))};

static const struct constant socket_messages[] = {
    COMMAND(1, SCM_RIGHTS, VALUE(cmsg_data, ARRAY_OF(&type_fd, 0))),
    COMMAND(2, SCM_CREDENTIALS, VALUE(cmsg_data, &type_ucred)),
    COMMAND(3, SCM_SECURITY, VALUE(cmsg_data, &type_bytes)),
    COMMAND(4, SCM_PIDFD, FD(cmsg_data)),
    COMMAND(29, SO_TIMESTAMP_OLD, VALUE(cmsg_data, &type_timeval)),
    COMMAND(35, SO_TIMESTAMPNS_OLD, VALUE(cmsg_data, &type_timespec)),
    COMMAND(37, SO_TIMESTAMPING_OLD, VALUE(cmsg_data, ARRAY_OF(&type_timespec, 3))),
    COMMAND(36, SO_MARK, INTS),
    COMMAND(40, SO_RXQ_OVFL, DATA(ARRAY_OF(&type_uint, 0))),
    COMMAND(41, SCM_WIFI_STATUS, INTS),
    NAMED(54, SCM_TIMESTAMPING_OPT_STATS),
    NAMED(58, SCM_TIMESTAMPING_PKTINFO),
    COMMAND(61, SO_TXTIME, DATA(ARRAY_OF(&type_u64, 0))),
    COMMAND(63, SO_TIMESTAMP_NEW, DATA(&timeval64)),
    COMMAND(64, SO_TIMESTAMPNS_NEW, DATA(&type_timespec64)),
    COMMAND(65, SO_TIMESTAMPING_NEW, DATA(ARRAY_OF(&type_timespec64, 3))),
    COMMAND(81, SCM_TS_OPT_ID, DATA(ARRAY_OF(&type_uint, 0))),
    COMMAND(84, SCM_INQ, INTS),
    END("SCM_???"),
};
static const struct constant ip_messages[] = {
    COMMAND(1, IP_TOS, OCTETS),
    COMMAND(2, IP_TTL, DATA(ARRAY_OF(&type_uint, 0))),
    COMMAND(3, SCM_SECURITY, DATA(&type_bytes)),
    COMMAND(6, IP_RECVOPTS, OCTETS),
    COMMAND(7, IP_RETOPTS, OCTETS),
    COMMAND(8, IP_PKTINFO, DATA(&packet_info)),
    COMMAND(11, IP_RECVERR, DATA(EXTENDED_ERROR(16))),
    COMMAND(20, IP_ORIGDSTADDR, DATA(&type_sockaddr)),
    COMMAND(23, IP_CHECKSUM, DATA(ARRAY_OF(&type_uint, 0))),
    COMMAND(25, IP_RECVFRAGSIZE, INTS),
    COMMAND(52, IP_PROTOCOL, INTS),
    END("IP_???"),
};
static const struct constant ipv6_messages[] = {
    COMMAND(25, IPV6_RECVERR, DATA(EXTENDED_ERROR(28))),
    COMMAND(50, IPV6_PKTINFO, DATA(&packet_info6)),
    COMMAND(52, IPV6_HOPLIMIT, INTS),
    NAMED(54, IPV6_HOPOPTS),
    NAMED(57, IPV6_RTHDR),
    NAMED(59, IPV6_DSTOPTS),
    NAMED(61, IPV6_PATHMTU),
    COMMAND(62, IPV6_DONTFRAG, INTS),
    COMMAND(67, IPV6_TCLASS, INTS),
    COMMAND(74, IPV6_ORIGDSTADDR, DATA(&type_sockaddr)),
    COMMAND(77, IPV6_RECVFRAGSIZE, INTS),
    END("IPV6_???"),
};
static const struct constant tcp_messages[] = {
    COMMAND(36, TCP_CM_INQ, INTS),
    END("TCP_???"),
};
static const struct constant udp_messages[] = {
    COMMAND(103, UDP_SEGMENT, DATA(ARRAY_OF(&type_u16, 0))),
    COMMAND(104, UDP_GRO, INTS),
    END("UDP_???"),
};
static const struct constant packet_messages[] = {
    COMMAND(8, PACKET_AUXDATA, DATA(&packet_data)),
    END("PACKET_???"),
};
static const struct constant netlink_messages[] = {
    COMMAND(3, NETLINK_PKTINFO, DATA(TYPE(STRUCT(UINT(group))))),
    COMMAND(8, NETLINK_LISTEN_ALL_NSID, INTS),
    END("NETLINK_???"),
};
static const struct constant algorithm_messages[] = {
    NAMED(2, ALG_SET_IV),
    COMMAND(3, ALG_SET_OP, INTS),
    COMMAND(4, ALG_SET_AEAD_ASSOCLEN, INTS),
    END("ALG_???"),
};
static const struct constant tls_messages[] = {
    COMMAND(1, TLS_SET_RECORD_TYPE, OCTETS),
    COMMAND(2, TLS_GET_RECORD_TYPE, OCTETS),
    END("TLS_???"),
};
static const struct constant no_messages[] = {
    END(NULL),
};

const struct constant *socket_control_messages(uint32_t level)
{
    switch (level) {
    case LEVEL_IP:
        return ip_messages;
    case LEVEL_SOCKET:
        return socket_messages;
    case LEVEL_TCP:
        return tcp_messages;
    case LEVEL_UDP:
        return udp_messages;
    case LEVEL_IPV6:
        return ipv6_messages;
    case LEVEL_PACKET:
        return packet_messages;
    case LEVEL_NETLINK:
        return netlink_messages;
    case LEVEL_ALG:
        return algorithm_messages;
    case LEVEL_TLS:
        return tls_messages;
    default:
        return no_messages;
    }
}
