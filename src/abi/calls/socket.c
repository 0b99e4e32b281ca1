/* Sockets. */
#include "abi/calls/socket.h"

#include "abi/calls/time.h"
#include "abi/row.h"

const struct constant socket_kinds[] = {
    FIELD(0xf, 0x1, SOCK_STREAM),    FIELD(0xf, 0x2, SOCK_DGRAM),
    FIELD(0xf, 0x3, SOCK_RAW),       FIELD(0xf, 0x4, SOCK_RDM),
    FIELD(0xf, 0x5, SOCK_SEQPACKET), FIELD(0xf, 0x6, SOCK_DCCP),
    FIELD(0xf, 0xa, SOCK_PACKET),    NAMED(0x80000, SOCK_CLOEXEC),
    NAMED(0x800, SOCK_NONBLOCK),     END("SOCK_???"),
};
static const struct constant accept_flags[] = {
    NAMED(0x80000, SOCK_CLOEXEC),
    NAMED(0x800, SOCK_NONBLOCK),
    END("SOCK_???"),
};
const struct constant inet_protocols[] = {
    NAMED(0, IPPROTO_IP),         NAMED(1, IPPROTO_ICMP),      NAMED(2, IPPROTO_IGMP),
    NAMED(4, IPPROTO_IPIP),       NAMED(6, IPPROTO_TCP),       NAMED(8, IPPROTO_EGP),
    NAMED(12, IPPROTO_PUP),       NAMED(17, IPPROTO_UDP),      NAMED(22, IPPROTO_IDP),
    NAMED(29, IPPROTO_TP),        NAMED(33, IPPROTO_DCCP),     NAMED(41, IPPROTO_IPV6),
    NAMED(46, IPPROTO_RSVP),      NAMED(47, IPPROTO_GRE),      NAMED(50, IPPROTO_ESP),
    NAMED(51, IPPROTO_AH),        NAMED(92, IPPROTO_MTP),      NAMED(94, IPPROTO_BEETPH),
    NAMED(98, IPPROTO_ENCAP),     NAMED(103, IPPROTO_PIM),     NAMED(108, IPPROTO_COMP),
    NAMED(132, IPPROTO_SCTP),     NAMED(136, IPPROTO_UDPLITE), NAMED(137, IPPROTO_MPLS),
    NAMED(143, IPPROTO_ETHERNET), NAMED(255, IPPROTO_RAW),     NAMED(262, IPPROTO_MPTCP),
    NAMED(43, IPPROTO_ROUTING),   NAMED(44, IPPROTO_FRAGMENT), NAMED(58, IPPROTO_ICMPV6),
    NAMED(59, IPPROTO_NONE),      NAMED(60, IPPROTO_DSTOPTS),  NAMED(135, IPPROTO_MH),
    NAMED(115, IPPROTO_L2TP),     NAMED(144, IPPROTO_AGGFRAG), NAMED(256, IPPROTO_SMC),
    END("IPPROTO_???"),
};
const struct constant netlink_protocols[] = {
    NAMED(0, NETLINK_ROUTE),
    NAMED(1, NETLINK_UNUSED),
    NAMED(2, NETLINK_USERSOCK),
    NAMED(3, NETLINK_FIREWALL),
    NAMED(4, NETLINK_SOCK_DIAG),
    NAMED(5, NETLINK_NFLOG),
    NAMED(6, NETLINK_XFRM),
    NAMED(7, NETLINK_SELINUX),
    NAMED(8, NETLINK_ISCSI),
    NAMED(9, NETLINK_AUDIT),
    NAMED(10, NETLINK_FIB_LOOKUP),
    NAMED(11, NETLINK_CONNECTOR),
    NAMED(12, NETLINK_NETFILTER),
    NAMED(13, NETLINK_IP6_FW),
    NAMED(14, NETLINK_DNRTMSG),
    NAMED(15, NETLINK_KOBJECT_UEVENT),
    NAMED(16, NETLINK_GENERIC),
    NAMED(18, NETLINK_SCSITRANSPORT),
    NAMED(19, NETLINK_ECRYPTFS),
    NAMED(20, NETLINK_RDMA),
    NAMED(21, NETLINK_CRYPTO),
    NAMED(22, NETLINK_SMC),
    END("NETLINK_???"),
};
static const struct constant can_protocols[] = {
    NAMED(1, CAN_RAW),   NAMED(2, CAN_BCM),   NAMED(3, CAN_TP16),  NAMED(4, CAN_TP20),
    NAMED(5, CAN_MCNET), NAMED(6, CAN_ISOTP), NAMED(7, CAN_J1939), END("CAN_???"),
};
static const struct constant bluetooth_protocols[] = {
    NAMED(0, BTPROTO_L2CAP),  NAMED(1, BTPROTO_HCI),   NAMED(2, BTPROTO_SCO),
    NAMED(3, BTPROTO_RFCOMM), NAMED(4, BTPROTO_BNEP),  NAMED(5, BTPROTO_CMTP),
    NAMED(6, BTPROTO_HIDP),   NAMED(7, BTPROTO_AVDTP), NAMED(8, BTPROTO_ISO),
    END("BTPROTO_???"),
};
static const struct constant shutdown_modes[] = {
    NAMED(0, SHUT_RD),
    NAMED(1, SHUT_WR),
    NAMED(2, SHUT_RDWR),
    END("SHUT_???"),
};
static const struct constant subcalls[] = {
    NAMED(1, SYS_SOCKET),      NAMED(2, SYS_BIND),        NAMED(3, SYS_CONNECT),
    NAMED(4, SYS_LISTEN),      NAMED(5, SYS_ACCEPT),      NAMED(6, SYS_GETSOCKNAME),
    NAMED(7, SYS_GETPEERNAME), NAMED(8, SYS_SOCKETPAIR),  NAMED(9, SYS_SEND),
    NAMED(10, SYS_RECV),       NAMED(11, SYS_SENDTO),     NAMED(12, SYS_RECVFROM),
    NAMED(13, SYS_SHUTDOWN),   NAMED(14, SYS_SETSOCKOPT), NAMED(15, SYS_GETSOCKOPT),
    NAMED(16, SYS_SENDMSG),    NAMED(17, SYS_RECVMSG),    NAMED(18, SYS_ACCEPT4),
    NAMED(19, SYS_RECVMMSG),   NAMED(20, SYS_SENDMMSG),   END("SYS_???"),
};

static const struct constant protocols_by_family[] = {
    COMMAND(2, AF_INET, ENUM(protocol, inet_protocols)),
    COMMAND(10, AF_INET6, ENUM(protocol, inet_protocols)),
    COMMAND(16, AF_NETLINK, ENUM(protocol, netlink_protocols)),
    COMMAND(17, AF_PACKET, VALUE(protocol, SHOWN_BY(2, show_ethernet_protocol))),
    COMMAND(29, AF_CAN, ENUM(protocol, can_protocols)),
    COMMAND(31, AF_BLUETOOTH, ENUM(protocol, bluetooth_protocols)),
    END(NULL),
};

#define DOMAIN_AND_TYPE ENUM(domain, address_families), FLAGS(type, socket_kinds)
#define GIVEN_ADDRESS(length_position) \
    IN(addr, &type_sockaddr, LEN_INT(length_position)), INT(addrlen)
#define TAKEN_ADDRESS(length_position) \
    OUT(addr, &type_sockaddr, LEN_POINTED(length_position)), IN_OUT(addrlen, &type_int)
#define SEND FD(sockfd), IN_BYTES(buf, LEN(2)), SIZE(len), FLAGS(flags, message_flags)
#define RECEIVE FD(sockfd), OUT_BYTES(buf, LEN_RESULT(2)), SIZE(len), FLAGS(flags, message_flags)
#define TIMEOUT(type)                       \
    VALUE(timeout, POINTER(REVISED, type)), \
        NOTE(left, SHOWN_BY(WORD, show_time_left), IF_NONZERO(4))
#define MESSAGES \
    FD(sockfd), VALUE(msgvec, IRREGULAR(show_mmsghdrs)), UINT(vlen), FLAGS(flags, message_flags)

CALL(socket, CLASS_NET, RETURNS_FD, DOMAIN_AND_TYPE, SWITCH(0, protocols_by_family),
     UINT(protocol));
CALL(socketpair, CLASS_NET, 0, DOMAIN_AND_TYPE, UINT(protocol), OUT(sv, ARRAY_OF(&type_fd, 2)));
CALL(bind, CLASS_NET, 0, FD(sockfd), GIVEN_ADDRESS(2));
CALL_WITH(connect, CLASS_NET, MAY_WAIT, (INTERRUPTED(FAILS), TIMED(SO_SNDTIMEO, 0, -EINPROGRESS)),
          FD(sockfd), GIVEN_ADDRESS(2));
CALL(listen, CLASS_NET, 0, FD(sockfd), INT(backlog));
CALL_WITH(accept, CLASS_NET, RETURNS_FD | MAY_WAIT, (RECEIVE_TIMEOUT), FD(sockfd),
          TAKEN_ADDRESS(2));
CALL(getsockname, CLASS_NET, 0, FD(sockfd), TAKEN_ADDRESS(2));
CALL(getpeername, CLASS_NET, 0, FD(sockfd), TAKEN_ADDRESS(2));
CALL_WITH(accept4, CLASS_NET, RETURNS_FD | MAY_WAIT, (RECEIVE_TIMEOUT), FD(sockfd),
          TAKEN_ADDRESS(2), FLAGS(flags, accept_flags));
CALL(shutdown, CLASS_NET, 0, FD(sockfd), ENUM(how, shutdown_modes));

CALL_WITH(send, CLASS_NET | CLASS_IO, WRITES_BYTES, (SENDS(BUFFER, 3)), SEND);
CALL_WITH(sendto, CLASS_NET | CLASS_IO, WRITES_BYTES,
          (SENDS(BUFFER, 3), WITH_ADDRESS, FINISHED_BY(sendto)), SEND, GIVEN_ADDRESS(5));
CALL_WITH(recv, CLASS_NET | CLASS_IO, READS_BYTES, (RECEIVES(BUFFER, 3)), RECEIVE);
CALL_WITH(recvfrom, CLASS_NET | CLASS_IO, READS_BYTES,
          (RECEIVES(BUFFER, 3), WITH_ADDRESS, FINISHED_BY(recvfrom)), RECEIVE, TAKEN_ADDRESS(5));
CALL_WITH(sendmsg, CLASS_NET | CLASS_IO, WRITES_BYTES, (SENDS(MESSAGE, 2), FINISHED_BY(sendto)),
          FD(sockfd), VALUE(msg, &type_message), FLAGS(flags, message_flags));
CALL_WITH(recvmsg, CLASS_NET | CLASS_IO, READS_BYTES, (RECEIVES(MESSAGE, 2), FINISHED_BY(recvfrom)),
          FD(sockfd), VALUE(msg, &type_message), FLAGS(flags, message_flags));
CALL_WITH(sendmmsg, CLASS_NET | CLASS_IO, WRITES_BYTES, (SENDS(BATCH, 3), FINISHED_BY(sendmmsg)),
          MESSAGES);
CALL_WITH(recvmmsg, CLASS_NET | CLASS_IO, READS_BYTES, (RECEIVES(BATCH, 3), FINISHED_BY(recvmmsg)),
          MESSAGES, TIMEOUT(&type_timespec));
CALL_WITH(recvmmsg_time64, CLASS_NET | CLASS_IO, READS_BYTES,
          (RECEIVES(BATCH, 3), FINISHED_BY(recvmmsg_time64)), MESSAGES, TIMEOUT(&type_timespec64));

/* Shown only if its subcall is not known, or its arguments cannot be read. */
CALL(socketcall, CLASS_DESC, 0, ENUM(call, subcalls), ADDRESS(args));
