/* The messages of NETLINK_SOCK_DIAG, which lists sockets. */
#include "abi/calls/forms.h"
#include "abi/calls/netlink.h"
#include "abi/calls/seccomp.h"
#include "abi/calls/socket.h"
#include "abi/row.h"

static const struct constant states[] = {
    BIT(1, TCP_ESTABLISHED),     BIT(2, TCP_SYN_SENT),   BIT(3, TCP_SYN_RECV),
    BIT(4, TCP_FIN_WAIT1),       BIT(5, TCP_FIN_WAIT2),  BIT(6, TCP_TIME_WAIT),
    BIT(7, TCP_CLOSE),           BIT(8, TCP_CLOSE_WAIT), BIT(9, TCP_LAST_ACK),
    BIT(10, TCP_LISTEN),         BIT(11, TCP_CLOSING),   BIT(12, TCP_NEW_SYN_RECV),
    BIT(13, TCP_BOUND_INACTIVE), END("1<<TCP_???"),
};

static const struct constant extensions[] = {
    WANTED(1, INET_DIAG_MEMINFO),   WANTED(2, INET_DIAG_INFO),     WANTED(3, INET_DIAG_VEGASINFO),
    WANTED(4, INET_DIAG_CONG),      WANTED(5, INET_DIAG_TOS),      WANTED(6, INET_DIAG_TCLASS),
    WANTED(7, INET_DIAG_SKMEMINFO), WANTED(8, INET_DIAG_SHUTDOWN), END(NULL),
};
static const struct constant inet_options[] = {
    NAMED(0x1, recverr),           NAMED(0x2, is_icsk),         NAMED(0x4, freebind),
    NAMED(0x8, hdrincl),           NAMED(0x10, mc_loop),        NAMED(0x20, transparent),
    NAMED(0x40, mc_all),           NAMED(0x80, nodefrag),       NAMED(0x100, bind_address_no_port),
    NAMED(0x200, recverr_rfc4884), NAMED(0x400, defer_connect), END(NULL),
};
static const struct constant memory_counters[] = {
    NAMED(0, SK_MEMINFO_RMEM_ALLOC), NAMED(1, SK_MEMINFO_RCVBUF),
    NAMED(2, SK_MEMINFO_WMEM_ALLOC), NAMED(3, SK_MEMINFO_SNDBUF),
    NAMED(4, SK_MEMINFO_FWD_ALLOC),  NAMED(5, SK_MEMINFO_WMEM_QUEUED),
    NAMED(6, SK_MEMINFO_OPTMEM),     NAMED(7, SK_MEMINFO_BACKLOG),
    NAMED(8, SK_MEMINFO_DROPS),      END("SK_MEMINFO_???"),
};
static const struct constant unix_parts[] = {
    NAMED(0x1, UDIAG_SHOW_NAME),  NAMED(0x2, UDIAG_SHOW_VFS),    NAMED(0x4, UDIAG_SHOW_PEER),
    NAMED(0x8, UDIAG_SHOW_ICONS), NAMED(0x10, UDIAG_SHOW_RQLEN), NAMED(0x20, UDIAG_SHOW_MEMINFO),
    NAMED(0x40, UDIAG_SHOW_UID),  END("UDIAG_SHOW_???"),
};
static const struct constant packet_parts[] = {
    NAMED(0x1, PACKET_SHOW_INFO),     NAMED(0x2, PACKET_SHOW_MCLIST),
    NAMED(0x4, PACKET_SHOW_RING_CFG), NAMED(0x8, PACKET_SHOW_FANOUT),
    NAMED(0x10, PACKET_SHOW_MEMINFO), NAMED(0x20, PACKET_SHOW_FILTER),
    END("PACKET_SHOW_???"),
};
static const struct constant packet_flags[] = {
    NAMED(0x1, PDI_RUNNING), NAMED(0x2, PDI_AUXDATA), NAMED(0x4, PDI_ORIGDEV),
    NAMED(0x8, PDI_VNETHDR), NAMED(0x10, PDI_LOSS),   END("PDI_???"),
};
static const struct constant netlink_parts[] = {
    NAMED(0x1, NDIAG_SHOW_MEMINFO), NAMED(0x2, NDIAG_SHOW_GROUPS), NAMED(0x4, NDIAG_SHOW_RING_CFG),
    NAMED(0x8, NDIAG_SHOW_FLAGS),   END("NDIAG_SHOW_???"),
};
static const struct constant netlink_flags[] = {
    NAMED(0x1, NDIAG_FLAG_CB_RUNNING),
    NAMED(0x2, NDIAG_FLAG_PKTINFO),
    NAMED(0x4, NDIAG_FLAG_BROADCAST_ERROR),
    NAMED(0x8, NDIAG_FLAG_NO_ENOBUFS),
    NAMED(0x10, NDIAG_FLAG_LISTEN_ALL_NSID),
    NAMED(0x20, NDIAG_FLAG_CAP_ACK),
    END("NDIAG_FLAG_???"),
};

#define MEMORY INDEXED(256, &type_uint, memory_counters)
#define COOKIE(id) VALUE(id, ARRAY_OF(&type_uint, 2))
#define STATE(id) VALUE(id, ENUM_OF(1, tcp_states))
#define SOCKET_KIND(id) VALUE(id, FLAGS_OF(1, socket_kinds))
#define PORTS \
    VALUE(idiag_sport, NETWORK_ORDER(2, &type_u16)), VALUE(idiag_dport, NETWORK_ORDER(2, &type_u16))

static const struct type inet_id = {STRUCT(PORTS, VALUE(idiag_src, BLOB(4, show_inet_address)),
                                           PADDING(12),
                                           VALUE(idiag_dst, BLOB(4, show_inet_address)),
                                           PADDING(12), UINT(idiag_if), COOKIE(idiag_cookie))};
static const struct type inet6_id = {STRUCT(PORTS, VALUE(idiag_src, BLOB(16, show_inet6_address)),
                                            VALUE(idiag_dst, BLOB(16, show_inet6_address)),
                                            UINT(idiag_if), COOKIE(idiag_cookie))};
static const struct type inet_memory = {
    STRUCT(UINT(idiag_rmem), UINT(idiag_wmem), UINT(idiag_fmem), UINT(idiag_tmem))};
static const struct type vegas = {
    STRUCT(UINT(tcpv_enabled), UINT(tcpv_rttcnt), UINT(tcpv_rtt), UINT(tcpv_minrtt))};
static const struct type dctcp = {STRUCT(U16(dctcp_enabled), U16(dctcp_ce_state), UINT(dctcp_alpha),
                                         UINT(dctcp_ab_ecn), UINT(dctcp_ab_tot))};
static const struct type bbr = {STRUCT(UINT(bbr_bw_lo), UINT(bbr_bw_hi), UINT(bbr_min_rtt),
                                       UINT(bbr_pacing_gain), UINT(bbr_cwnd_gain))};
static const struct type unix_file = {STRUCT(UINT(udiag_vfs_ino), HEX(udiag_vfs_dev))};
static const struct type unix_queues = {STRUCT(UINT(udiag_rqueue), UINT(udiag_wqueue))};
static const struct type packet_settings = {
    STRUCT(UINT(pdi_index), UINT(pdi_version), UINT(pdi_reserve), UINT(pdi_copy_thresh),
           UINT(pdi_tstamp), FLAGS(pdi_flags, packet_flags))};
static const struct type packet_ring = {
    STRUCT(UINT(pdr_block_size), UINT(pdr_block_nr), UINT(pdr_frame_size), UINT(pdr_frame_nr),
           UINT(pdr_retire_tmo), UINT(pdr_sizeof_priv), HEX(pdr_features))};
static const struct type unix_name = {.kind = TYPE_BLOB, .count = 109, .show = show_unix_name};
static const struct type inodes = {.kind = TYPE_ARRAY, .target = &type_uint};
static const struct type groups = {.kind = TYPE_ARRAY, .target = &type_hex};
static const struct type transport = {
    .kind = TYPE_BLOB, .count = 1024, .show = show_transport_info};

#define HOST(...) STRUCT(FAMILY(family), U8(prefix_len), INT(port), __VA_ARGS__)

static const struct constant hosts[] = {
    VARIANT(0xff, 2, AF_INET, TYPE(HOST(VALUE(addr, BLOB(4, show_inet_address))))),
    END(NULL),
};

static const struct type host = {HOST(VALUE(addr, BLOB(16, show_inet6_address))),
                                 BY_MEMBER(0, hosts)};
static const struct type port = {STRUCT(PADDING(2), U16(port))};
static const struct type device = {STRUCT(UINT(ifindex))};
static const struct type mark = {STRUCT(HEX(mark), HEX(mask))};
static const struct type control_group = {STRUCT(U64(cgroup_id))};

static const struct constant operations[] = {
    NAMED(0, INET_DIAG_BC_NOP),
    NAMED(1, INET_DIAG_BC_JMP),
    ATTRIBUTE(2, INET_DIAG_BC_S_GE, &port),
    ATTRIBUTE(3, INET_DIAG_BC_S_LE, &port),
    ATTRIBUTE(4, INET_DIAG_BC_D_GE, &port),
    ATTRIBUTE(5, INET_DIAG_BC_D_LE, &port),
    NAMED(6, INET_DIAG_BC_AUTO),
    ATTRIBUTE(7, INET_DIAG_BC_S_COND, &host),
    ATTRIBUTE(8, INET_DIAG_BC_D_COND, &host),
    ATTRIBUTE(9, INET_DIAG_BC_DEV_COND, &device),
    ATTRIBUTE(10, INET_DIAG_BC_MARK_COND, &mark),
    ATTRIBUTE(11, INET_DIAG_BC_S_EQ, &port),
    ATTRIBUTE(12, INET_DIAG_BC_D_EQ, &port),
    ATTRIBUTE(13, INET_DIAG_BC_CGROUP_COND, &control_group),
    END("INET_DIAG_BC_???"),
};

static const struct type conditions = {
    .kind = TYPE_BLOB,
    .count = UINT16_MAX,
    .constants = operations,
    .target = TYPE(STRUCT(VALUE(code, ENUM_OF(1, operations)), U8(yes), U16(no))),
    .show = show_socket_conditions};

static const struct constant inet_conditions[] = {
    NAMED(0, INET_DIAG_REQ_NONE),
    ATTRIBUTE(1, INET_DIAG_REQ_BYTECODE, &conditions),
    NAMED(2, INET_DIAG_REQ_SK_BPF_STORAGES),
    ATTRIBUTE(3, INET_DIAG_REQ_PROTOCOL, ENUM_OF(4, inet_protocols)),
    END("INET_DIAG_REQ_???"),
};
static const struct constant upper_layer_attributes[] = {
    NAMED(0, INET_ULP_INFO_UNSPEC), ATTRIBUTE(1, INET_ULP_INFO_NAME, &type_string),
    NAMED(2, INET_ULP_INFO_TLS),    NAMED(3, INET_ULP_INFO_MPTCP),
    END("INET_ULP_INFO_???"),
};
static const struct constant inet_attributes[] = {
    NAMED(0, INET_DIAG_NONE),
    ATTRIBUTE(1, INET_DIAG_MEMINFO, &inet_memory),
    ATTRIBUTE(2, INET_DIAG_INFO, &transport),
    ATTRIBUTE(3, INET_DIAG_VEGASINFO, &vegas),
    ATTRIBUTE(4, INET_DIAG_CONG, &type_string),
    ATTRIBUTE(5, INET_DIAG_TOS, &type_hex8),
    ATTRIBUTE(6, INET_DIAG_TCLASS, &type_hex8),
    ATTRIBUTE(7, INET_DIAG_SKMEMINFO, MEMORY),
    ATTRIBUTE(8, INET_DIAG_SHUTDOWN, &type_u8),
    ATTRIBUTE(9, INET_DIAG_DCTCPINFO, &dctcp),
    ATTRIBUTE(10, INET_DIAG_PROTOCOL, ENUM_OF(1, inet_protocols)),
    ATTRIBUTE(11, INET_DIAG_SKV6ONLY, &type_u8),
    NAMED(12, INET_DIAG_LOCALS),
    NAMED(13, INET_DIAG_PEERS),
    NAMED(14, INET_DIAG_PAD),
    ATTRIBUTE(15, INET_DIAG_MARK, &type_uint),
    ATTRIBUTE(16, INET_DIAG_BBRINFO, &bbr),
    ATTRIBUTE(17, INET_DIAG_CLASS_ID, &type_uint),
    NAMED(18, INET_DIAG_MD5SIG),
    ATTRIBUTE(19, INET_DIAG_ULP_INFO, NESTED(upper_layer_attributes)),
    NAMED(20, INET_DIAG_SK_BPF_STORAGES),
    ATTRIBUTE(21, INET_DIAG_CGROUP_ID, &type_u64),
    ATTRIBUTE(22, INET_DIAG_SOCKOPT, FLAGS_OF(2, inet_options)),
    END("INET_DIAG_???"),
};
static const struct constant unix_attributes[] = {
    ATTRIBUTE(0, UNIX_DIAG_NAME, &unix_name),
    ATTRIBUTE(1, UNIX_DIAG_VFS, &unix_file),
    ATTRIBUTE(2, UNIX_DIAG_PEER, &type_uint),
    ATTRIBUTE(3, UNIX_DIAG_ICONS, &inodes),
    ATTRIBUTE(4, UNIX_DIAG_RQLEN, &unix_queues),
    ATTRIBUTE(5, UNIX_DIAG_MEMINFO, MEMORY),
    ATTRIBUTE(6, UNIX_DIAG_SHUTDOWN, &type_u8),
    ATTRIBUTE(7, UNIX_DIAG_UID, &type_id),
    END("UNIX_DIAG_???"),
};
static const struct constant packet_attributes[] = {
    ATTRIBUTE(0, PACKET_DIAG_INFO, &packet_settings),
    NAMED(1, PACKET_DIAG_MCLIST),
    ATTRIBUTE(2, PACKET_DIAG_RX_RING, &packet_ring),
    ATTRIBUTE(3, PACKET_DIAG_TX_RING, &packet_ring),
    ATTRIBUTE(4, PACKET_DIAG_FANOUT, &type_hex),
    ATTRIBUTE(5, PACKET_DIAG_UID, &type_id),
    ATTRIBUTE(6, PACKET_DIAG_MEMINFO, MEMORY),
    ATTRIBUTE(7, PACKET_DIAG_FILTER, &type_socket_instructions),
    END("PACKET_DIAG_???"),
};
static const struct constant netlink_attributes[] = {
    ATTRIBUTE(0, NETLINK_DIAG_MEMINFO, MEMORY),
    ATTRIBUTE(1, NETLINK_DIAG_GROUPS, &groups),
    NAMED(2, NETLINK_DIAG_RX_RING),
    NAMED(3, NETLINK_DIAG_TX_RING),
    ATTRIBUTE(4, NETLINK_DIAG_FLAGS, FLAGS_OF(4, netlink_flags)),
    END("NETLINK_DIAG_???"),
};

#define INET_REQUEST(of)                                                                     \
    TYPE(SEQUENCE(                                                                           \
        TYPE(STRUCT(FAMILY(sdiag_family), VALUE(sdiag_protocol, ENUM_OF(1, inet_protocols)), \
                    VALUE(idiag_ext, FLAGS_OF(1, extensions)), U8(pad, UNLESS_ZERO),         \
                    FLAGS(idiag_states, states), VALUE(id, of))),                            \
        NESTED(inet_conditions)))
#define INET_ANSWER(of)                                                                           \
    TYPE(SEQUENCE(                                                                                \
        TYPE(STRUCT(FAMILY(idiag_family), STATE(idiag_state), U8(idiag_timer), U8(idiag_retrans), \
                    VALUE(id, of), UINT(idiag_expires), UINT(idiag_rqueue), UINT(idiag_wqueue),   \
                    ID(idiag_uid), UINT(idiag_inode))),                                           \
        NESTED(inet_attributes)))
#define REQUEST(...) TYPE(STRUCT(FAMILY(sdiag_family), U8(sdiag_protocol), PADDING(2), __VA_ARGS__))
#define ANSWER_WITH(table, ...) TYPE(SEQUENCE(TYPE(STRUCT(__VA_ARGS__)), NESTED(table)))

static const struct constant every_protocol[] = {NAMED(0xff, NDIAG_PROTO_ALL), END(NULL)};

#define NETLINK_REQUEST(protocols)                                                         \
    STRUCT(FAMILY(sdiag_family), VALUE(sdiag_protocol, ENUM_OF(1, protocols)), PADDING(2), \
           UINT(ndiag_ino), FLAGS(ndiag_show, netlink_parts), COOKIE(ndiag_cookie))

static const struct constant netlink_requests[] = {
    VARIANT(0xff, 0xff, NDIAG_PROTO_ALL, TYPE(NETLINK_REQUEST(every_protocol))),
    END(NULL),
};

static const struct type netlink_request = {NETLINK_REQUEST(netlink_protocols),
                                            BY_MEMBER(1, netlink_requests)};

static const struct constant requests[] = {
    ATTRIBUTE(1, AF_UNIX,
              REQUEST(FLAGS(udiag_states, states), UINT(udiag_ino), FLAGS(udiag_show, unix_parts),
                      COOKIE(udiag_cookie))),
    ATTRIBUTE(2, AF_INET, INET_REQUEST(&inet_id)),
    ATTRIBUTE(10, AF_INET6, INET_REQUEST(&inet6_id)),
    ATTRIBUTE(16, AF_NETLINK, &netlink_request),
    ATTRIBUTE(17, AF_PACKET,
              REQUEST(UINT(pdiag_ino), FLAGS(pdiag_show, packet_parts), COOKIE(pdiag_cookie))),
    END(NULL),
};
static const struct constant answers[] = {
    ATTRIBUTE(1, AF_UNIX,
              ANSWER_WITH(unix_attributes, FAMILY(udiag_family), SOCKET_KIND(udiag_type),
                          STATE(udiag_state), UINT(udiag_ino), COOKIE(udiag_cookie))),
    ATTRIBUTE(2, AF_INET, INET_ANSWER(&inet_id)),
    ATTRIBUTE(10, AF_INET6, INET_ANSWER(&inet6_id)),
    ATTRIBUTE(16, AF_NETLINK,
              ANSWER_WITH(netlink_attributes, FAMILY(ndiag_family), SOCKET_KIND(ndiag_type),
                          VALUE(ndiag_protocol, ENUM_OF(1, netlink_protocols)), U8(ndiag_state),
                          UINT(ndiag_portid), UINT(ndiag_dst_portid), UINT(ndiag_dst_group),
                          UINT(ndiag_ino), COOKIE(ndiag_cookie))),
    ATTRIBUTE(17, AF_PACKET,
              ANSWER_WITH(packet_attributes, FAMILY(pdiag_family), SOCKET_KIND(pdiag_type),
                          VALUE(pdiag_num, ENUM_OF(2, ethernet_protocols)), UINT(pdiag_ino),
                          COOKIE(pdiag_cookie))),
    END(NULL),
};

static const struct type family_alone = {STRUCT(FAMILY(sdiag_family))};
static const struct type answer = {BY_FAMILY(answers), .target = &family_alone};
static const struct type by_family = {
    BY_REQUEST(TYPE(BY_FAMILY(requests), .target = &family_alone), &answer)};
static const struct type old_exchange = {BY_REQUEST(NULL, &answer)};

const struct constant netlink_diagnostic_messages[] = {
    ATTRIBUTE(18, TCPDIAG_GETSOCK, &old_exchange),
    ATTRIBUTE(19, DCCPDIAG_GETSOCK, &old_exchange),
    ATTRIBUTE(20, SOCK_DIAG_BY_FAMILY, &by_family),
    ATTRIBUTE(21, SOCK_DESTROY, &by_family),
    END("SOCK_DIAG_???"),
};
