/* The values of socket options. */
#include "abi/calls/forms.h"
#include "abi/calls/seccomp.h"
#include "abi/calls/socket.h"
#include "abi/calls/time.h"
#include "abi/row.h"

const struct constant tcp_states[] = {
    NAMED(1, TCP_ESTABLISHED),     NAMED(2, TCP_SYN_SENT),   NAMED(3, TCP_SYN_RECV),
    NAMED(4, TCP_FIN_WAIT1),       NAMED(5, TCP_FIN_WAIT2),  NAMED(6, TCP_TIME_WAIT),
    NAMED(7, TCP_CLOSE),           NAMED(8, TCP_CLOSE_WAIT), NAMED(9, TCP_LAST_ACK),
    NAMED(10, TCP_LISTEN),         NAMED(11, TCP_CLOSING),   NAMED(12, TCP_NEW_SYN_RECV),
    NAMED(13, TCP_BOUND_INACTIVE), END("TCP_???"),
};
static const struct constant congestion_bits[] = {
    FIELD(0x3, 0, tcpi_ecn_mode),
    FIELD(0xc, 0, tcpi_accecn_opt_seen),
    FIELD(0xf0, 0, tcpi_accecn_fail_mode),
    FIELD(0xffffff00, 0, tcpi_options2),
    END(NULL),
};
static const struct constant fanouts[] = {
    FIELD(0xff, 0, PACKET_FANOUT_HASH),
    FIELD(0xff, 1, PACKET_FANOUT_LB),
    FIELD(0xff, 2, PACKET_FANOUT_CPU),
    FIELD(0xff, 3, PACKET_FANOUT_ROLLOVER),
    FIELD(0xff, 4, PACKET_FANOUT_RND),
    FIELD(0xff, 5, PACKET_FANOUT_QM),
    FIELD(0xff, 6, PACKET_FANOUT_CBPF),
    FIELD(0xff, 7, PACKET_FANOUT_EBPF),
    NAMED(0x1000, PACKET_FANOUT_FLAG_ROLLOVER),
    NAMED(0x2000, PACKET_FANOUT_FLAG_UNIQUEID),
    NAMED(0x4000, PACKET_FANOUT_FLAG_IGNORE_OUTGOING),
    NAMED(0x8000, PACKET_FANOUT_FLAG_DEFRAG),
    END("PACKET_FANOUT_???"),
};
static const struct constant packet_memberships[] = {
    NAMED(0, PACKET_MR_MULTICAST), NAMED(1, PACKET_MR_PROMISC), NAMED(2, PACKET_MR_ALLMULTI),
    NAMED(3, PACKET_MR_UNICAST),   END("PACKET_MR_???"),
};

#define INET(id) VALUE(id, BLOB(4, show_inet_address))

static const struct type linger = {STRUCT(INT(l_onoff), INT(l_linger))};
static const struct type timeval64 = {STRUCT(OFFSET(tv_sec), OFFSET(tv_usec))};
static const struct type name = {.kind = TYPE_BYTES, .style = TEXT_NO_FINAL_NUL};
static const struct type numbers = {.kind = TYPE_BLOB, .count = 1024, .show = show_option_numbers};
static const struct type ip_mreq = {
    STRUCT(INET(imr_multiaddr), INET(imr_interface), INT(imr_ifindex))};
static const struct type multicast_source = {STRUCT(INET(s_addr))};
static const struct type port_range = {STRUCT(U16(low), U16(high))};
static const struct type fanout = {
    STRUCT(U16(id), VALUE(type_flags, FLAGS_OF(2, fanouts)), UINT(max_num_members))};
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
const struct type type_tcp_info = {STRUCT(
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
    U64(tcpi_bytes_acked, VERBOSE), U64(tcpi_bytes_received, VERBOSE), UINT(tcpi_segs_out, VERBOSE),
    UINT(tcpi_segs_in, VERBOSE), UINT(tcpi_notsent_bytes, VERBOSE), UINT(tcpi_min_rtt, VERBOSE),
    UINT(tcpi_data_segs_in, VERBOSE), UINT(tcpi_data_segs_out, VERBOSE),
    U64(tcpi_delivery_rate, VERBOSE), U64(tcpi_busy_time, VERBOSE), U64(tcpi_rwnd_limited, VERBOSE),
    U64(tcpi_sndbuf_limited, VERBOSE), UINT(tcpi_delivered, VERBOSE),
    UINT(tcpi_delivered_ce, VERBOSE), U64(tcpi_bytes_sent, VERBOSE),
    U64(tcpi_bytes_retrans, VERBOSE), UINT(tcpi_dsack_dups, VERBOSE),
    UINT(tcpi_reord_seen, VERBOSE), UINT(tcpi_rcv_ooopack, VERBOSE), UINT(tcpi_snd_wnd, VERBOSE),
    UINT(tcpi_rcv_wnd, VERBOSE), UINT(tcpi_rehash, VERBOSE), U16(tcpi_total_rto, VERBOSE),
    U16(tcpi_total_rto_recoveries, VERBOSE), UINT(tcpi_total_rto_time, VERBOSE),
    UINT(tcpi_received_ce, VERBOSE), UINT(tcpi_delivered_e1_bytes, VERBOSE),
    UINT(tcpi_delivered_e0_bytes, VERBOSE), UINT(tcpi_delivered_ce_bytes, VERBOSE),
    UINT(tcpi_received_e1_bytes, VERBOSE), UINT(tcpi_received_e0_bytes, VERBOSE),
    UINT(tcpi_received_ce_bytes, VERBOSE), VALUE(bits, BIT_FIELDS(4, congestion_bits), VERBOSE))};

/* Most options are an int. Any other length is shown as bytes. */
static const struct type plain_value = {.kind = TYPE_BLOB, .count = 256, .show = show_option_value};

#define GET(type) OUT(optval, type, LEN_POINTED(4)), IN_OUT(optlen, &type_int)
#define SET(type) IN(optval, type, LEN_INT(4)), INT(optlen)

#define UNSIGNED \
    BY_SIZE(8, VALUE(narrow, ARRAY_OF(&type_uint, 1)), VALUE(wide, ARRAY_OF(&type_u64, 1)))
#define OCTETS TYPE(.kind = TYPE_BYTES)
#define INTERFACE                                                                \
    BY_SIZE(12, VALUE(address, &multicast_source),                               \
            VALUE(pair, TYPE(STRUCT(INET(imr_multiaddr), INET(imr_interface)))), \
            VALUE(indexed, &ip_mreq))

/* `way` is GET or SET. */
/* clang-format off */
#define SOCKET_VALUES(way)                             \
    COMMAND(13, SO_LINGER, way(&linger)),              \
    COMMAND(20, SO_RCVTIMEO_OLD, way(&type_timeval)),  \
    COMMAND(21, SO_SNDTIMEO_OLD, way(&type_timeval)),  \
    COMMAND(25, SO_BINDTODEVICE, way(&name)),          \
    COMMAND(36, SO_MARK, way(&type_uint)),             \
    COMMAND(47, SO_MAX_PACING_RATE, way(UNSIGNED)),    \
    COMMAND(66, SO_RCVTIMEO_NEW, way(&timeval64)),     \
    COMMAND(67, SO_SNDTIMEO_NEW, way(&timeval64))
#define IP_VALUES(way)                                                  \
    COMMAND(4, IP_OPTIONS, way(OCTETS)),                                \
    COMMAND(32, IP_MULTICAST_IF, way(INTERFACE)),                       \
    COMMAND(50, IP_UNICAST_IF, way(NETWORK_ORDER(4, &type_uint))),      \
    COMMAND(51, IP_LOCAL_PORT_RANGE, way(&port_range))
#define IPV6_VALUES(way)                                                \
    COMMAND(76, IPV6_UNICAST_IF, way(NETWORK_ORDER(4, &type_uint)))
/* clang-format on */

static const struct constant socket_gets[] = {
    SOCKET_VALUES(GET),
    COMMAND(4, SO_ERROR, GET(SHOWN_BY(4, show_socket_error))),
    COMMAND(17, SO_PEERCRED, GET(&type_ucred)),
    COMMAND(28, SO_PEERNAME, GET(&type_sockaddr)),
    COMMAND(31, SO_PEERSEC, GET(&name)),
    COMMAND(55, SO_MEMINFO, GET(&numbers)),
    COMMAND(56, SO_INCOMING_NAPI_ID, GET(&type_uint)),
    COMMAND(57, SO_COOKIE, GET(&type_u64)),
    COMMAND(59, SO_PEERGROUPS, GET(&numbers)),
    COMMAND(71, SO_NETNS_COOKIE, GET(&type_u64)),
    COMMAND(77, SO_PEERPIDFD, GET(&type_fd)),
    END(NULL),
};
static const struct constant socket_sets[] = {
    SOCKET_VALUES(SET),
    COMMAND(26, SO_ATTACH_FILTER, SET(&type_socket_program)),
    COMMAND(50, SO_ATTACH_BPF, SET(&type_fd)),
    COMMAND(51, SO_ATTACH_REUSEPORT_CBPF, SET(&type_socket_program)),
    COMMAND(52, SO_ATTACH_REUSEPORT_EBPF, SET(&type_fd)),
    END(NULL),
};
/* Its number has another name in setsockopt, and its length counts instructions. */
static const struct constant filter_get[] = {
    COMMAND(26, SO_GET_FILTER, ENUM(optname, filter_get), GET(&type_socket_instructions)),
    END(NULL),
};
static const struct constant ip_gets[] = {
    IP_VALUES(GET),
    END(NULL),
};
static const struct constant ipv6_gets[] = {
    IPV6_VALUES(GET),
    END(NULL),
};
static const struct constant ip_sets[] = {
    IP_VALUES(SET),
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
    IPV6_VALUES(SET),
    COMMAND(20, IPV6_ADD_MEMBERSHIP, SET(&ipv6_mreq)),
    COMMAND(21, IPV6_DROP_MEMBERSHIP, SET(&ipv6_mreq)),
    COMMAND(27, IPV6_JOIN_ANYCAST, SET(&ipv6_mreq)),
    COMMAND(28, IPV6_LEAVE_ANYCAST, SET(&ipv6_mreq)),
    COMMAND(42, MCAST_JOIN_GROUP, SET(&group_req)),
    COMMAND(45, MCAST_LEAVE_GROUP, SET(&group_req)),
    END(NULL),
};
static const struct constant tcp_gets[] = {
    COMMAND(11, TCP_INFO, GET(&type_tcp_info)),
    COMMAND(13, TCP_CONGESTION, GET(CHARS(16))),
    COMMAND(21, TCP_QUEUE_SEQ, GET(&type_uint)),
    COMMAND(24, TCP_TIMESTAMP, GET(&type_uint)),
    END(NULL),
};
static const struct constant tcp_sets[] = {
    COMMAND(13, TCP_CONGESTION, SET(&name)),
    COMMAND(21, TCP_QUEUE_SEQ, SET(&type_uint)),
    COMMAND(24, TCP_TIMESTAMP, SET(&type_uint)),
    COMMAND(31, TCP_ULP, SET(&name)),
    END(NULL),
};
static const struct constant packet_gets[] = {
    COMMAND(6, PACKET_STATISTICS, GET(&packet_statistics)),
    COMMAND(18, PACKET_FANOUT, GET(&fanout)),
    END(NULL),
};
static const struct constant packet_sets[] = {
    COMMAND(1, PACKET_ADD_MEMBERSHIP, SET(&packet_mreq)),
    COMMAND(2, PACKET_DROP_MEMBERSHIP, SET(&packet_mreq)),
    COMMAND(5, PACKET_RX_RING, SET(&packet_ring)),
    COMMAND(13, PACKET_TX_RING, SET(&packet_ring)),
    COMMAND(18, PACKET_FANOUT, SET(&fanout)),
    END(NULL),
};
static const struct constant netlink_gets[] = {
    COMMAND(9, NETLINK_LIST_MEMBERSHIPS, GET(&numbers)),
    END(NULL),
};
static const struct constant raw_gets[] = {
    COMMAND(1, ICMP_FILTER, GET(&type_hex)),
    END(NULL),
};
static const struct constant raw_sets[] = {
    COMMAND(1, ICMP_FILTER, SET(&type_hex)),
    END(NULL),
};
static const struct constant algorithm_sets[] = {
    COMMAND(1, ALG_SET_KEY, SET(OCTETS)),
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
    LEVEL(282, SOL_TLS, tls_option_names, all_plain, way),        \
    LEVEL(283, SOL_XDP, xdp_option_names, all_plain, way)
/* clang-format on */

static const struct constant get_levels[] = {
    LEVEL(0, SOL_IP, ip_option_names, ip_gets, GET),
    COMMAND(1, SOL_SOCKET, SWITCH(2, filter_get), ENUM(optname, socket_option_names),
            SWITCH(2, socket_gets), GET(&plain_value)),
    LEVEL(6, SOL_TCP, tcp_option_names, tcp_gets, GET),
    LEVEL(41, SOL_IPV6, ipv6_option_names, ipv6_gets, GET),
    LEVEL(263, SOL_PACKET, packet_option_names, packet_gets, GET),
    LEVEL(270, SOL_NETLINK, netlink_option_names, netlink_gets, GET),
    LEVEL(255, SOL_RAW, raw_option_names, raw_gets, GET),
    LEVEL(279, SOL_ALG, algorithm_option_names, all_plain, GET),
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
    LEVEL(255, SOL_RAW, raw_option_names, raw_sets, SET),
    LEVEL(279, SOL_ALG, algorithm_option_names, algorithm_sets, SET),
    PLAIN_LEVELS(SET),
    END(NULL),
};

CALL(getsockopt, CLASS_NET, 0, FD(sockfd), ENUM(level, socket_levels), SWITCH(1, get_levels),
     UINT(optname), GET(&plain_value));
CALL(setsockopt, CLASS_NET, 0, FD(sockfd), ENUM(level, socket_levels), SWITCH(1, set_levels),
     UINT(optname), SET(&plain_value));
