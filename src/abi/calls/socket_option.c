/* The values of socket options. */
#include "abi/calls/socket.h"
#include "abi/calls/time.h"
#include "abi/row.h"

static const struct constant tcp_states[] = {
    NAMED(1, TCP_ESTABLISHED), NAMED(2, TCP_SYN_SENT),   NAMED(3, TCP_SYN_RECV),
    NAMED(4, TCP_FIN_WAIT1),   NAMED(5, TCP_FIN_WAIT2),  NAMED(6, TCP_TIME_WAIT),
    NAMED(7, TCP_CLOSE),       NAMED(8, TCP_CLOSE_WAIT), NAMED(9, TCP_LAST_ACK),
    NAMED(10, TCP_LISTEN),     NAMED(11, TCP_CLOSING),   END("TCP_???"),
};
static const struct constant packet_memberships[] = {
    NAMED(0, PACKET_MR_MULTICAST), NAMED(1, PACKET_MR_PROMISC), NAMED(2, PACKET_MR_ALLMULTI),
    NAMED(3, PACKET_MR_UNICAST),   END("PACKET_MR_???"),
};

#define INET(id) VALUE(id, BLOB(4, show_inet_address))

static const struct type linger = {STRUCT(INT(l_onoff), INT(l_linger))};
static const struct type timeval64 = {STRUCT(OFFSET(tv_sec), OFFSET(tv_usec))};
static const struct type instruction = {
    STRUCT(VALUE(code, TYPE(.format = FORMAT_HEX, .size = 2)), U8(jt), U8(jf), HEX(k))};
static const struct type filter = {
    STRUCT(U16(len), VALUE(filter, POINTER(IN, ARRAY_OF(&instruction, 0), LEN(0)), FOLDED))};
static const struct type name = {.kind = TYPE_BYTES, .style = TEXT_NO_FINAL_NUL};
static const struct type numbers = {.kind = TYPE_BLOB, .count = 1024, .show = show_option_numbers};
static const struct type ip_mreq = {
    STRUCT(INET(imr_multiaddr), INET(imr_interface), INT(imr_ifindex))};
static const struct type ip_mreq_source = {
    STRUCT(INET(imr_multiaddr), INET(imr_interface), INET(imr_sourceaddr))};
static const struct type ipv6_mreq = {
    STRUCT(VALUE(ipv6mr_multiaddr, BLOB(16, show_inet6_address)), INT(ipv6mr_interface))};
static const struct type group_req = {
    STRUCT(UINT(gr_interface), PADDING(4, ONLY(WIDE)), VALUE(gr_group, &type_sockaddr))};
static const struct type packet_mreq = {
    STRUCT(INT(mr_ifindex), VALUE(mr_type, ENUM_OF(2, packet_memberships)), U16(mr_alen),
           VALUE(mr_address, BLOB(6, show_hardware_address), IF_EQUAL(2, UINT16_MAX, 6)))};
static const struct type packet_ring = {
    STRUCT(UINT(tp_block_size), UINT(tp_block_nr), UINT(tp_frame_size), UINT(tp_frame_nr))};
static const struct type packet_statistics = {
    STRUCT(UINT(tp_packets), UINT(tp_drops), UINT(tp_freeze_q_cnt))};
static const struct type tcp_info = {STRUCT(
    VALUE(tcpi_state, ENUM_OF(1, tcp_states)), U8(tcpi_ca_state, VERBOSE),
    U8(tcpi_retransmits, VERBOSE), U8(tcpi_probes, VERBOSE), U8(tcpi_backoff, VERBOSE),
    U8(tcpi_options, VERBOSE), PADDING(2), UINT(tcpi_rto, VERBOSE), UINT(tcpi_ato, VERBOSE),
    UINT(tcpi_snd_mss, VERBOSE), UINT(tcpi_rcv_mss, VERBOSE), UINT(tcpi_unacked, VERBOSE),
    UINT(tcpi_sacked, VERBOSE), UINT(tcpi_lost, VERBOSE), UINT(tcpi_retrans, VERBOSE),
    UINT(tcpi_fackets, VERBOSE), UINT(tcpi_last_data_sent, VERBOSE),
    UINT(tcpi_last_ack_sent, VERBOSE), UINT(tcpi_last_data_recv, VERBOSE),
    UINT(tcpi_last_ack_recv, VERBOSE), UINT(tcpi_pmtu, VERBOSE), UINT(tcpi_rcv_ssthresh, VERBOSE),
    UINT(tcpi_rtt), UINT(tcpi_rttvar, VERBOSE), UINT(tcpi_snd_ssthresh, VERBOSE),
    UINT(tcpi_snd_cwnd), UINT(tcpi_advmss, VERBOSE), UINT(tcpi_reordering, VERBOSE),
    UINT(tcpi_rcv_rtt, VERBOSE), UINT(tcpi_rcv_space, VERBOSE), UINT(tcpi_total_retrans),
    U64(tcpi_pacing_rate, VERBOSE), U64(tcpi_max_pacing_rate, VERBOSE),
    U64(tcpi_bytes_acked, VERBOSE), U64(tcpi_bytes_received, VERBOSE))};

/* Most options are an int. Any other length is shown as bytes. */
static const struct type plain_value = {.kind = TYPE_BLOB, .count = 256, .show = show_option_value};

#define GET(type) OUT(optval, type, LEN_POINTED(4)), IN_OUT(optlen, &type_int)
#define SET(type) IN(optval, type, LEN_INT(4)), INT(optlen)

/* `way` is GET or SET. */
/* clang-format off */
#define SOCKET_VALUES(way)                             \
    COMMAND(13, SO_LINGER, way(&linger)),              \
    COMMAND(20, SO_RCVTIMEO_OLD, way(&type_timeval)),  \
    COMMAND(21, SO_SNDTIMEO_OLD, way(&type_timeval)),  \
    COMMAND(25, SO_BINDTODEVICE, way(&name)),          \
    COMMAND(66, SO_RCVTIMEO_NEW, way(&timeval64)),     \
    COMMAND(67, SO_SNDTIMEO_NEW, way(&timeval64))
/* clang-format on */

static const struct constant socket_gets[] = {
    SOCKET_VALUES(GET),
    COMMAND(4, SO_ERROR, GET(SHOWN_BY(4, show_socket_error))),
    COMMAND(17, SO_PEERCRED, GET(&type_ucred)),
    COMMAND(28, SO_PEERNAME, GET(&type_sockaddr)),
    COMMAND(31, SO_PEERSEC, GET(&name)),
    COMMAND(55, SO_MEMINFO, GET(&numbers)),
    COMMAND(57, SO_COOKIE, GET(&type_u64)),
    COMMAND(59, SO_PEERGROUPS, GET(&numbers)),
    COMMAND(71, SO_NETNS_COOKIE, GET(&type_u64)),
    COMMAND(77, SO_PEERPIDFD, GET(&type_fd)),
    END(NULL),
};
static const struct constant socket_sets[] = {
    SOCKET_VALUES(SET),
    COMMAND(26, SO_ATTACH_FILTER, SET(&filter)),
    COMMAND(50, SO_ATTACH_BPF, SET(&type_fd)),
    COMMAND(51, SO_ATTACH_REUSEPORT_CBPF, SET(&filter)),
    COMMAND(52, SO_ATTACH_REUSEPORT_EBPF, SET(&type_fd)),
    END(NULL),
};
static const struct constant ip_sets[] = {
    COMMAND(35, IP_ADD_MEMBERSHIP, SET(&ip_mreq)),
    COMMAND(36, IP_DROP_MEMBERSHIP, SET(&ip_mreq)),
    COMMAND(37, IP_UNBLOCK_SOURCE, SET(&ip_mreq_source)),
    COMMAND(38, IP_BLOCK_SOURCE, SET(&ip_mreq_source)),
    COMMAND(39, IP_ADD_SOURCE_MEMBERSHIP, SET(&ip_mreq_source)),
    COMMAND(40, IP_DROP_SOURCE_MEMBERSHIP, SET(&ip_mreq_source)),
    COMMAND(42, MCAST_JOIN_GROUP, SET(&group_req)),
    COMMAND(45, MCAST_LEAVE_GROUP, SET(&group_req)),
    END(NULL),
};
static const struct constant ipv6_sets[] = {
    COMMAND(20, IPV6_ADD_MEMBERSHIP, SET(&ipv6_mreq)),
    COMMAND(21, IPV6_DROP_MEMBERSHIP, SET(&ipv6_mreq)),
    COMMAND(27, IPV6_JOIN_ANYCAST, SET(&ipv6_mreq)),
    COMMAND(28, IPV6_LEAVE_ANYCAST, SET(&ipv6_mreq)),
    COMMAND(42, MCAST_JOIN_GROUP, SET(&group_req)),
    COMMAND(45, MCAST_LEAVE_GROUP, SET(&group_req)),
    END(NULL),
};
static const struct constant tcp_gets[] = {
    COMMAND(11, TCP_INFO, GET(&tcp_info)),
    COMMAND(13, TCP_CONGESTION, GET(CHARS(16))),
    END(NULL),
};
static const struct constant tcp_sets[] = {
    COMMAND(13, TCP_CONGESTION, SET(&name)),
    COMMAND(31, TCP_ULP, SET(&name)),
    END(NULL),
};
static const struct constant packet_gets[] = {
    COMMAND(6, PACKET_STATISTICS, GET(&packet_statistics)),
    END(NULL),
};
static const struct constant packet_sets[] = {
    COMMAND(1, PACKET_ADD_MEMBERSHIP, SET(&packet_mreq)),
    COMMAND(2, PACKET_DROP_MEMBERSHIP, SET(&packet_mreq)),
    COMMAND(5, PACKET_RX_RING, SET(&packet_ring)),
    COMMAND(13, PACKET_TX_RING, SET(&packet_ring)),
    END(NULL),
};
static const struct constant netlink_gets[] = {
    COMMAND(9, NETLINK_LIST_MEMBERSHIPS, GET(&numbers)),
    END(NULL),
};
static const struct constant all_plain[] = {
    END(NULL),
};

#define LEVEL(number, symbol, names, values, way) \
    COMMAND(number, symbol, ENUM(optname, names), SWITCH(2, values), way(&plain_value))
/* clang-format off */
#define PLAIN_LEVELS(way)                                         \
    LEVEL(17, SOL_UDP, udp_option_names, all_plain, way),         \
    LEVEL(40, AF_VSOCK, vsock_option_names, all_plain, way),      \
    LEVEL(58, SOL_ICMPV6, icmpv6_option_names, all_plain, way),   \
    LEVEL(101, SOL_CAN_RAW, can_option_names, all_plain, way),    \
    LEVEL(132, SOL_SCTP, sctp_option_names, all_plain, way),      \
    LEVEL(255, SOL_RAW, raw_option_names, all_plain, way),        \
    LEVEL(279, SOL_ALG, algorithm_option_names, all_plain, way),  \
    LEVEL(282, SOL_TLS, tls_option_names, all_plain, way),        \
    LEVEL(283, SOL_XDP, xdp_option_names, all_plain, way)
/* clang-format on */

static const struct constant get_levels[] = {
    LEVEL(0, SOL_IP, ip_option_names, all_plain, GET),
    LEVEL(1, SOL_SOCKET, socket_option_names, socket_gets, GET),
    LEVEL(6, SOL_TCP, tcp_option_names, tcp_gets, GET),
    LEVEL(41, SOL_IPV6, ipv6_option_names, all_plain, GET),
    LEVEL(263, SOL_PACKET, packet_option_names, packet_gets, GET),
    LEVEL(270, SOL_NETLINK, netlink_option_names, netlink_gets, GET),
    PLAIN_LEVELS(GET),
    END(NULL),
};
static const struct constant set_levels[] = {
    LEVEL(0, SOL_IP, ip_option_names, ip_sets, SET),
    LEVEL(1, SOL_SOCKET, socket_option_names, socket_sets, SET),
    LEVEL(6, SOL_TCP, tcp_option_names, tcp_sets, SET),
    LEVEL(41, SOL_IPV6, ipv6_option_names, ipv6_sets, SET),
    LEVEL(263, SOL_PACKET, packet_option_names, packet_sets, SET),
    LEVEL(270, SOL_NETLINK, netlink_option_names, all_plain, SET),
    PLAIN_LEVELS(SET),
    END(NULL),
};

CALL(getsockopt, CLASS_NET, 0, FD(sockfd), ENUM(level, socket_levels), SWITCH(1, get_levels),
     UINT(optname), GET(&plain_value));
CALL(setsockopt, CLASS_NET, 0, FD(sockfd), ENUM(level, socket_levels), SWITCH(1, set_levels),
     UINT(optname), SET(&plain_value));
