/* The messages of NETLINK_ROUTE about links. */
#include "abi/calls/forms.h"
#include "abi/calls/netlink.h"
#include "abi/calls/socket.h"
#include "abi/row.h"

/* clang-format off */
#define SETTING(number, symbol) {.name = #symbol "-1", .value = (number) - 1}
/* clang-format on */

static const struct constant inet_settings[] = {
    SETTING(1, IPV4_DEVCONF_FORWARDING),
    SETTING(2, IPV4_DEVCONF_MC_FORWARDING),
    SETTING(3, IPV4_DEVCONF_PROXY_ARP),
    SETTING(4, IPV4_DEVCONF_ACCEPT_REDIRECTS),
    SETTING(5, IPV4_DEVCONF_SECURE_REDIRECTS),
    SETTING(6, IPV4_DEVCONF_SEND_REDIRECTS),
    SETTING(7, IPV4_DEVCONF_SHARED_MEDIA),
    SETTING(8, IPV4_DEVCONF_RP_FILTER),
    SETTING(9, IPV4_DEVCONF_ACCEPT_SOURCE_ROUTE),
    SETTING(10, IPV4_DEVCONF_BOOTP_RELAY),
    SETTING(11, IPV4_DEVCONF_LOG_MARTIANS),
    SETTING(12, IPV4_DEVCONF_TAG),
    SETTING(13, IPV4_DEVCONF_ARPFILTER),
    SETTING(14, IPV4_DEVCONF_MEDIUM_ID),
    SETTING(15, IPV4_DEVCONF_NOXFRM),
    SETTING(16, IPV4_DEVCONF_NOPOLICY),
    SETTING(17, IPV4_DEVCONF_FORCE_IGMP_VERSION),
    SETTING(18, IPV4_DEVCONF_ARP_ANNOUNCE),
    SETTING(19, IPV4_DEVCONF_ARP_IGNORE),
    SETTING(20, IPV4_DEVCONF_PROMOTE_SECONDARIES),
    SETTING(21, IPV4_DEVCONF_ARP_ACCEPT),
    SETTING(22, IPV4_DEVCONF_ARP_NOTIFY),
    SETTING(23, IPV4_DEVCONF_ACCEPT_LOCAL),
    SETTING(24, IPV4_DEVCONF_SRC_VMARK),
    SETTING(25, IPV4_DEVCONF_PROXY_ARP_PVLAN),
    SETTING(26, IPV4_DEVCONF_ROUTE_LOCALNET),
    SETTING(27, IPV4_DEVCONF_IGMPV2_UNSOLICITED_REPORT_INTERVAL),
    SETTING(28, IPV4_DEVCONF_IGMPV3_UNSOLICITED_REPORT_INTERVAL),
    SETTING(29, IPV4_DEVCONF_IGNORE_ROUTES_WITH_LINKDOWN),
    SETTING(30, IPV4_DEVCONF_DROP_UNICAST_IN_L2_MULTICAST),
    SETTING(31, IPV4_DEVCONF_DROP_GRATUITOUS_ARP),
    SETTING(32, IPV4_DEVCONF_BC_FORWARDING),
    SETTING(33, IPV4_DEVCONF_ARP_EVICT_NOCARRIER),
    END(NULL),
};
static const struct constant inet6_settings[] = {
    NAMED(0, DEVCONF_FORWARDING),
    NAMED(1, DEVCONF_HOPLIMIT),
    NAMED(2, DEVCONF_MTU6),
    NAMED(3, DEVCONF_ACCEPT_RA),
    NAMED(4, DEVCONF_ACCEPT_REDIRECTS),
    NAMED(5, DEVCONF_AUTOCONF),
    NAMED(6, DEVCONF_DAD_TRANSMITS),
    NAMED(7, DEVCONF_RTR_SOLICITS),
    NAMED(8, DEVCONF_RTR_SOLICIT_INTERVAL),
    NAMED(9, DEVCONF_RTR_SOLICIT_DELAY),
    NAMED(10, DEVCONF_USE_TEMPADDR),
    NAMED(11, DEVCONF_TEMP_VALID_LFT),
    NAMED(12, DEVCONF_TEMP_PREFERED_LFT),
    NAMED(13, DEVCONF_REGEN_MAX_RETRY),
    NAMED(14, DEVCONF_MAX_DESYNC_FACTOR),
    NAMED(15, DEVCONF_MAX_ADDRESSES),
    NAMED(16, DEVCONF_FORCE_MLD_VERSION),
    NAMED(17, DEVCONF_ACCEPT_RA_DEFRTR),
    NAMED(18, DEVCONF_ACCEPT_RA_PINFO),
    NAMED(19, DEVCONF_ACCEPT_RA_RTR_PREF),
    NAMED(20, DEVCONF_RTR_PROBE_INTERVAL),
    NAMED(21, DEVCONF_ACCEPT_RA_RT_INFO_MAX_PLEN),
    NAMED(22, DEVCONF_PROXY_NDP),
    NAMED(23, DEVCONF_OPTIMISTIC_DAD),
    NAMED(24, DEVCONF_ACCEPT_SOURCE_ROUTE),
    NAMED(25, DEVCONF_MC_FORWARDING),
    NAMED(26, DEVCONF_DISABLE_IPV6),
    NAMED(27, DEVCONF_ACCEPT_DAD),
    NAMED(28, DEVCONF_FORCE_TLLAO),
    NAMED(29, DEVCONF_NDISC_NOTIFY),
    NAMED(30, DEVCONF_MLDV1_UNSOLICITED_REPORT_INTERVAL),
    NAMED(31, DEVCONF_MLDV2_UNSOLICITED_REPORT_INTERVAL),
    NAMED(32, DEVCONF_SUPPRESS_FRAG_NDISC),
    NAMED(33, DEVCONF_ACCEPT_RA_FROM_LOCAL),
    NAMED(34, DEVCONF_USE_OPTIMISTIC),
    NAMED(35, DEVCONF_ACCEPT_RA_MTU),
    NAMED(36, DEVCONF_STABLE_SECRET),
    NAMED(37, DEVCONF_USE_OIF_ADDRS_ONLY),
    NAMED(38, DEVCONF_ACCEPT_RA_MIN_HOP_LIMIT),
    NAMED(39, DEVCONF_IGNORE_ROUTES_WITH_LINKDOWN),
    NAMED(40, DEVCONF_DROP_UNICAST_IN_L2_MULTICAST),
    NAMED(41, DEVCONF_DROP_UNSOLICITED_NA),
    NAMED(42, DEVCONF_KEEP_ADDR_ON_DOWN),
    NAMED(43, DEVCONF_RTR_SOLICIT_MAX_INTERVAL),
    NAMED(44, DEVCONF_SEG6_ENABLED),
    NAMED(45, DEVCONF_SEG6_REQUIRE_HMAC),
    NAMED(46, DEVCONF_ENHANCED_DAD),
    NAMED(47, DEVCONF_ADDR_GEN_MODE),
    NAMED(48, DEVCONF_DISABLE_POLICY),
    NAMED(49, DEVCONF_ACCEPT_RA_RT_INFO_MIN_PLEN),
    NAMED(50, DEVCONF_NDISC_TCLASS),
    NAMED(51, DEVCONF_RPL_SEG_ENABLED),
    NAMED(52, DEVCONF_RA_DEFRTR_METRIC),
    NAMED(53, DEVCONF_IOAM6_ENABLED),
    NAMED(54, DEVCONF_IOAM6_ID),
    NAMED(55, DEVCONF_IOAM6_ID_WIDE),
    NAMED(56, DEVCONF_NDISC_EVICT_NOCARRIER),
    NAMED(57, DEVCONF_ACCEPT_UNTRACKED_NA),
    NAMED(58, DEVCONF_ACCEPT_RA_MIN_LFT),
    NAMED(59, DEVCONF_FORCE_FORWARDING),
    END("DEVCONF_???"),
};
static const struct constant icmp6_counters[] = {
    NAMED(0, ICMP6_MIB_NUM),           NAMED(1, ICMP6_MIB_INMSGS),
    NAMED(2, ICMP6_MIB_INERRORS),      NAMED(3, ICMP6_MIB_OUTMSGS),
    NAMED(4, ICMP6_MIB_OUTERRORS),     NAMED(5, ICMP6_MIB_CSUMERRORS),
    NAMED(6, ICMP6_MIB_RATELIMITHOST), END("ICMP6_MIB_???"),
};
static const struct constant inet6_flags[] = {
    NAMED(0x10, IF_RS_SENT),      NAMED(0x20, IF_RA_RCVD),     NAMED(0x40, IF_RA_MANAGED),
    NAMED(0x80, IF_RA_OTHERCONF), NAMED(0x80000000, IF_READY), END("IF_???"),
};
static const struct constant address_modes[] = {
    NAMED(0, IN6_ADDR_GEN_MODE_EUI64),
    NAMED(1, IN6_ADDR_GEN_MODE_NONE),
    NAMED(2, IN6_ADDR_GEN_MODE_STABLE_PRIVACY),
    NAMED(3, IN6_ADDR_GEN_MODE_RANDOM),
    END("IN6_ADDR_GEN_MODE_???"),
};
static const struct constant filters[] = {
    NAMED(0x1, RTEXT_FILTER_VF),
    NAMED(0x2, RTEXT_FILTER_BRVLAN),
    NAMED(0x4, RTEXT_FILTER_BRVLAN_COMPRESSED),
    NAMED(0x8, RTEXT_FILTER_SKIP_STATS),
    NAMED(0x10, RTEXT_FILTER_MRP),
    NAMED(0x20, RTEXT_FILTER_CFM_CONFIG),
    NAMED(0x40, RTEXT_FILTER_CFM_STATUS),
    NAMED(0x80, RTEXT_FILTER_MST),
    END("RTEXT_FILTER_???"),
};
static const struct constant xdp_modes[] = {
    NAMED(0, XDP_ATTACHED_NONE), NAMED(1, XDP_ATTACHED_DRV),   NAMED(2, XDP_ATTACHED_SKB),
    NAMED(3, XDP_ATTACHED_HW),   NAMED(4, XDP_ATTACHED_MULTI), END("XDP_ATTACHED_???"),
};
static const struct constant xdp_flags[] = {
    NAMED(0x1, XDP_FLAGS_UPDATE_IF_NOEXIST), NAMED(0x2, XDP_FLAGS_SKB_MODE),
    NAMED(0x4, XDP_FLAGS_DRV_MODE),          NAMED(0x8, XDP_FLAGS_HW_MODE),
    NAMED(0x10, XDP_FLAGS_REPLACE),          END("XDP_FLAGS_???"),
};
static const struct constant events[] = {
    NAMED(0, IFLA_EVENT_NONE),
    NAMED(1, IFLA_EVENT_REBOOT),
    NAMED(2, IFLA_EVENT_FEATURES),
    NAMED(3, IFLA_EVENT_BONDING_FAILOVER),
    NAMED(4, IFLA_EVENT_NOTIFY_PEERS),
    NAMED(5, IFLA_EVENT_IGMP_RESEND),
    NAMED(6, IFLA_EVENT_BONDING_OPTIONS),
    END("IFLA_EVENT_???"),
};
static const struct constant macvlan_modes[] = {
    NAMED(1, MACVLAN_MODE_PRIVATE),  NAMED(2, MACVLAN_MODE_VEPA),    NAMED(4, MACVLAN_MODE_BRIDGE),
    NAMED(8, MACVLAN_MODE_PASSTHRU), NAMED(16, MACVLAN_MODE_SOURCE), END("MACVLAN_MODE_???"),
};

#define COUNTERS(COUNT)                                                                          \
    COUNT(rx_packets), COUNT(tx_packets), COUNT(rx_bytes), COUNT(tx_bytes), COUNT(rx_errors),    \
        COUNT(tx_errors), COUNT(rx_dropped), COUNT(tx_dropped), COUNT(multicast),                \
        COUNT(collisions), COUNT(rx_length_errors), COUNT(rx_over_errors), COUNT(rx_crc_errors), \
        COUNT(rx_frame_errors), COUNT(rx_fifo_errors), COUNT(rx_missed_errors),                  \
        COUNT(tx_aborted_errors), COUNT(tx_carrier_errors), COUNT(tx_fifo_errors),               \
        COUNT(tx_heartbeat_errors), COUNT(tx_window_errors), COUNT(rx_compressed),               \
        COUNT(tx_compressed), COUNT(rx_nohandler)
#define PROTOCOL SHOWN_BY(2, show_ethernet_protocol)

static const struct type counters = {STRUCT(COUNTERS(UINT))};
static const struct type counters64 = {STRUCT(COUNTERS(U64), U64(rx_otherhost_dropped))};
static const struct type map = {
    STRUCT(HEX64(mem_start), HEX64(mem_end), HEX64(base_addr), U16(irq), U8(dma), U8(port))};
static const struct type inet6_times = {
    STRUCT(UINT(max_reasm_len), UINT(tstamp), UINT(reachable_time), UINT(retrans_time))};
static const struct type bridge_id = {
    STRUCT(VALUE(prio, ARRAY_OF(&type_u8, 2)), VALUE(addr, BLOB(6, show_hardware_address)))};
static const struct type bridge_options = {STRUCT(HEX(optval), HEX(optmask))};
static const struct type bridge_vlan = {STRUCT(HEX16(flags), U16(vid))};
static const struct type vlan_flags = {STRUCT(HEX(flags), HEX(mask))};
/* Their order differs between kernels, so they have no names. */
static const struct type inet6_counters = {.kind = TYPE_ARRAY, .target = &type_u64};
static const struct type inet_configuration = {
    BY_REQUEST(TYPE(NUMBERED(&type_int)), INDEXED(1024, &type_int, inet_settings))};

static const struct constant inet_attributes[] = {
    NAMED(0, IFLA_INET_UNSPEC),
    ATTRIBUTE(1, IFLA_INET_CONF, &inet_configuration),
    END("IFLA_INET_???"),
};
static const struct constant inet6_attributes[] = {
    NAMED(0, IFLA_INET6_UNSPEC),
    ATTRIBUTE(1, IFLA_INET6_FLAGS, FLAGS_OF(4, inet6_flags)),
    ATTRIBUTE(2, IFLA_INET6_CONF, INDEXED(1024, &type_int, inet6_settings)),
    ATTRIBUTE(3, IFLA_INET6_STATS, &inet6_counters),
    NAMED(4, IFLA_INET6_MCAST),
    ATTRIBUTE(5, IFLA_INET6_CACHEINFO, &inet6_times),
    ATTRIBUTE(6, IFLA_INET6_ICMP6STATS, INDEXED(1024, &type_u64, icmp6_counters)),
    ATTRIBUTE(7, IFLA_INET6_TOKEN, &type_inet6_address),
    ATTRIBUTE(8, IFLA_INET6_ADDR_GEN_MODE, ENUM_OF(1, address_modes)),
    ATTRIBUTE(9, IFLA_INET6_RA_MTU, &type_uint),
    END("IFLA_INET6_???"),
};
static const struct constant family_attributes[] = {
    ATTRIBUTE(2, AF_INET, NESTED(inet_attributes)),
    NAMED(7, AF_BRIDGE),
    ATTRIBUTE(10, AF_INET6, NESTED(inet6_attributes)),
    NAMED(28, AF_MPLS),
    NAMED(45, AF_MCTP),
    END("AF_???"),
};
static const struct constant bridging_attributes[] = {
    ATTRIBUTE(0, IFLA_BRIDGE_FLAGS, &type_hex16),
    ATTRIBUTE(1, IFLA_BRIDGE_MODE, &type_u16),
    ATTRIBUTE(2, IFLA_BRIDGE_VLAN_INFO, &bridge_vlan),
    NAMED(3, IFLA_BRIDGE_VLAN_TUNNEL_INFO),
    NAMED(4, IFLA_BRIDGE_MRP),
    NAMED(5, IFLA_BRIDGE_CFM),
    NAMED(6, IFLA_BRIDGE_MST),
    END("IFLA_BRIDGE_???"),
};
static const struct constant bridge_attributes[] = {
    NAMED(0, IFLA_BR_UNSPEC),
    ATTRIBUTE(1, IFLA_BR_FORWARD_DELAY, &type_uint),
    ATTRIBUTE(2, IFLA_BR_HELLO_TIME, &type_uint),
    ATTRIBUTE(3, IFLA_BR_MAX_AGE, &type_uint),
    ATTRIBUTE(4, IFLA_BR_AGEING_TIME, &type_uint),
    ATTRIBUTE(5, IFLA_BR_STP_STATE, &type_uint),
    ATTRIBUTE(6, IFLA_BR_PRIORITY, &type_u16),
    ATTRIBUTE(7, IFLA_BR_VLAN_FILTERING, &type_u8),
    ATTRIBUTE(8, IFLA_BR_VLAN_PROTOCOL, PROTOCOL),
    ATTRIBUTE(9, IFLA_BR_GROUP_FWD_MASK, &type_hex16),
    ATTRIBUTE(10, IFLA_BR_ROOT_ID, &bridge_id),
    ATTRIBUTE(11, IFLA_BR_BRIDGE_ID, &bridge_id),
    ATTRIBUTE(12, IFLA_BR_ROOT_PORT, &type_u16),
    ATTRIBUTE(13, IFLA_BR_ROOT_PATH_COST, &type_uint),
    ATTRIBUTE(14, IFLA_BR_TOPOLOGY_CHANGE, &type_u8),
    ATTRIBUTE(15, IFLA_BR_TOPOLOGY_CHANGE_DETECTED, &type_u8),
    ATTRIBUTE(16, IFLA_BR_HELLO_TIMER, &type_u64),
    ATTRIBUTE(17, IFLA_BR_TCN_TIMER, &type_u64),
    ATTRIBUTE(18, IFLA_BR_TOPOLOGY_CHANGE_TIMER, &type_u64),
    ATTRIBUTE(19, IFLA_BR_GC_TIMER, &type_u64),
    ATTRIBUTE(20, IFLA_BR_GROUP_ADDR, &type_link_address),
    NAMED(21, IFLA_BR_FDB_FLUSH),
    ATTRIBUTE(22, IFLA_BR_MCAST_ROUTER, &type_u8),
    ATTRIBUTE(23, IFLA_BR_MCAST_SNOOPING, &type_u8),
    ATTRIBUTE(24, IFLA_BR_MCAST_QUERY_USE_IFADDR, &type_u8),
    ATTRIBUTE(25, IFLA_BR_MCAST_QUERIER, &type_u8),
    ATTRIBUTE(26, IFLA_BR_MCAST_HASH_ELASTICITY, &type_uint),
    ATTRIBUTE(27, IFLA_BR_MCAST_HASH_MAX, &type_uint),
    ATTRIBUTE(28, IFLA_BR_MCAST_LAST_MEMBER_CNT, &type_uint),
    ATTRIBUTE(29, IFLA_BR_MCAST_STARTUP_QUERY_CNT, &type_uint),
    ATTRIBUTE(30, IFLA_BR_MCAST_LAST_MEMBER_INTVL, &type_u64),
    ATTRIBUTE(31, IFLA_BR_MCAST_MEMBERSHIP_INTVL, &type_u64),
    ATTRIBUTE(32, IFLA_BR_MCAST_QUERIER_INTVL, &type_u64),
    ATTRIBUTE(33, IFLA_BR_MCAST_QUERY_INTVL, &type_u64),
    ATTRIBUTE(34, IFLA_BR_MCAST_QUERY_RESPONSE_INTVL, &type_u64),
    ATTRIBUTE(35, IFLA_BR_MCAST_STARTUP_QUERY_INTVL, &type_u64),
    ATTRIBUTE(36, IFLA_BR_NF_CALL_IPTABLES, &type_u8),
    ATTRIBUTE(37, IFLA_BR_NF_CALL_IP6TABLES, &type_u8),
    ATTRIBUTE(38, IFLA_BR_NF_CALL_ARPTABLES, &type_u8),
    ATTRIBUTE(39, IFLA_BR_VLAN_DEFAULT_PVID, &type_u16),
    NAMED(40, IFLA_BR_PAD),
    ATTRIBUTE(41, IFLA_BR_VLAN_STATS_ENABLED, &type_u8),
    ATTRIBUTE(42, IFLA_BR_MCAST_STATS_ENABLED, &type_u8),
    ATTRIBUTE(43, IFLA_BR_MCAST_IGMP_VERSION, &type_u8),
    ATTRIBUTE(44, IFLA_BR_MCAST_MLD_VERSION, &type_u8),
    ATTRIBUTE(45, IFLA_BR_VLAN_STATS_PER_PORT, &type_u8),
    ATTRIBUTE(46, IFLA_BR_MULTI_BOOLOPT, &bridge_options),
    NAMED(47, IFLA_BR_MCAST_QUERIER_STATE),
    ATTRIBUTE(48, IFLA_BR_FDB_N_LEARNED, &type_uint),
    ATTRIBUTE(49, IFLA_BR_FDB_MAX_LEARNED, &type_uint),
    ATTRIBUTE(50, IFLA_BR_STP_MODE, &type_uint),
    END("IFLA_BR_???"),
};
static const struct constant port_attributes[] = {
    NAMED(0, IFLA_BRPORT_UNSPEC),
    ATTRIBUTE(1, IFLA_BRPORT_STATE, &type_u8),
    ATTRIBUTE(2, IFLA_BRPORT_PRIORITY, &type_u16),
    ATTRIBUTE(3, IFLA_BRPORT_COST, &type_uint),
    ATTRIBUTE(4, IFLA_BRPORT_MODE, &type_u8),
    ATTRIBUTE(5, IFLA_BRPORT_GUARD, &type_u8),
    ATTRIBUTE(6, IFLA_BRPORT_PROTECT, &type_u8),
    ATTRIBUTE(7, IFLA_BRPORT_FAST_LEAVE, &type_u8),
    ATTRIBUTE(8, IFLA_BRPORT_LEARNING, &type_u8),
    ATTRIBUTE(9, IFLA_BRPORT_UNICAST_FLOOD, &type_u8),
    ATTRIBUTE(10, IFLA_BRPORT_PROXYARP, &type_u8),
    ATTRIBUTE(11, IFLA_BRPORT_LEARNING_SYNC, &type_u8),
    ATTRIBUTE(12, IFLA_BRPORT_PROXYARP_WIFI, &type_u8),
    ATTRIBUTE(13, IFLA_BRPORT_ROOT_ID, &bridge_id),
    ATTRIBUTE(14, IFLA_BRPORT_BRIDGE_ID, &bridge_id),
    ATTRIBUTE(15, IFLA_BRPORT_DESIGNATED_PORT, &type_u16),
    ATTRIBUTE(16, IFLA_BRPORT_DESIGNATED_COST, &type_u16),
    ATTRIBUTE(17, IFLA_BRPORT_ID, &type_u16),
    ATTRIBUTE(18, IFLA_BRPORT_NO, &type_u16),
    ATTRIBUTE(19, IFLA_BRPORT_TOPOLOGY_CHANGE_ACK, &type_u8),
    ATTRIBUTE(20, IFLA_BRPORT_CONFIG_PENDING, &type_u8),
    ATTRIBUTE(21, IFLA_BRPORT_MESSAGE_AGE_TIMER, &type_u64),
    ATTRIBUTE(22, IFLA_BRPORT_FORWARD_DELAY_TIMER, &type_u64),
    ATTRIBUTE(23, IFLA_BRPORT_HOLD_TIMER, &type_u64),
    NAMED(24, IFLA_BRPORT_FLUSH),
    ATTRIBUTE(25, IFLA_BRPORT_MULTICAST_ROUTER, &type_u8),
    NAMED(26, IFLA_BRPORT_PAD),
    ATTRIBUTE(27, IFLA_BRPORT_MCAST_FLOOD, &type_u8),
    ATTRIBUTE(28, IFLA_BRPORT_MCAST_TO_UCAST, &type_u8),
    ATTRIBUTE(29, IFLA_BRPORT_VLAN_TUNNEL, &type_u8),
    ATTRIBUTE(30, IFLA_BRPORT_BCAST_FLOOD, &type_u8),
    ATTRIBUTE(31, IFLA_BRPORT_GROUP_FWD_MASK, &type_hex16),
    ATTRIBUTE(32, IFLA_BRPORT_NEIGH_SUPPRESS, &type_u8),
    ATTRIBUTE(33, IFLA_BRPORT_ISOLATED, &type_u8),
    ATTRIBUTE(34, IFLA_BRPORT_BACKUP_PORT, &type_uint),
    ATTRIBUTE(35, IFLA_BRPORT_MRP_RING_OPEN, &type_u8),
    ATTRIBUTE(36, IFLA_BRPORT_MRP_IN_OPEN, &type_u8),
    ATTRIBUTE(37, IFLA_BRPORT_MCAST_EHT_HOSTS_LIMIT, &type_uint),
    ATTRIBUTE(38, IFLA_BRPORT_MCAST_EHT_HOSTS_CNT, &type_uint),
    ATTRIBUTE(39, IFLA_BRPORT_LOCKED, &type_u8),
    ATTRIBUTE(40, IFLA_BRPORT_MAB, &type_u8),
    ATTRIBUTE(41, IFLA_BRPORT_MCAST_N_GROUPS, &type_uint),
    ATTRIBUTE(42, IFLA_BRPORT_MCAST_MAX_GROUPS, &type_uint),
    ATTRIBUTE(43, IFLA_BRPORT_NEIGH_VLAN_SUPPRESS, &type_u8),
    ATTRIBUTE(44, IFLA_BRPORT_BACKUP_NHID, &type_uint),
    ATTRIBUTE(45, IFLA_BRPORT_NEIGH_FORWARD_GRAT, &type_u8),
    END("IFLA_BRPORT_???"),
};
static const struct constant tun_attributes[] = {
    NAMED(0, IFLA_TUN_UNSPEC),
    ATTRIBUTE(1, IFLA_TUN_OWNER, &type_id),
    ATTRIBUTE(2, IFLA_TUN_GROUP, &type_id),
    ATTRIBUTE(3, IFLA_TUN_TYPE, &type_u8),
    ATTRIBUTE(4, IFLA_TUN_PI, &type_u8),
    ATTRIBUTE(5, IFLA_TUN_VNET_HDR, &type_u8),
    ATTRIBUTE(6, IFLA_TUN_PERSIST, &type_u8),
    ATTRIBUTE(7, IFLA_TUN_MULTI_QUEUE, &type_u8),
    ATTRIBUTE(8, IFLA_TUN_NUM_QUEUES, &type_uint),
    ATTRIBUTE(9, IFLA_TUN_NUM_DISABLED_QUEUES, &type_uint),
    END("IFLA_TUN_???"),
};
static const struct constant vlan_attributes[] = {
    NAMED(0, IFLA_VLAN_UNSPEC),
    ATTRIBUTE(1, IFLA_VLAN_ID, &type_u16),
    ATTRIBUTE(2, IFLA_VLAN_FLAGS, &vlan_flags),
    NAMED(3, IFLA_VLAN_EGRESS_QOS),
    NAMED(4, IFLA_VLAN_INGRESS_QOS),
    ATTRIBUTE(5, IFLA_VLAN_PROTOCOL, PROTOCOL),
    END("IFLA_VLAN_???"),
};
static const struct constant macvlan_attributes[] = {
    NAMED(0, IFLA_MACVLAN_UNSPEC),
    ATTRIBUTE(1, IFLA_MACVLAN_MODE, ENUM_OF(4, macvlan_modes)),
    ATTRIBUTE(2, IFLA_MACVLAN_FLAGS, &type_hex16),
    ATTRIBUTE(3, IFLA_MACVLAN_MACADDR_MODE, &type_uint),
    ATTRIBUTE(4, IFLA_MACVLAN_MACADDR, &type_link_address),
    NAMED(5, IFLA_MACVLAN_MACADDR_DATA),
    ATTRIBUTE(6, IFLA_MACVLAN_MACADDR_COUNT, &type_uint),
    ATTRIBUTE(7, IFLA_MACVLAN_BC_QUEUE_LEN, &type_uint),
    ATTRIBUTE(8, IFLA_MACVLAN_BC_QUEUE_LEN_USED, &type_uint),
    ATTRIBUTE(9, IFLA_MACVLAN_BC_CUTOFF, &type_int),
    END("IFLA_MACVLAN_???"),
};
static const struct constant veth_attributes[] = {
    NAMED(0, VETH_INFO_UNSPEC),
    ATTRIBUTE(1, VETH_INFO_PEER, &type_link_message),
    END("VETH_INFO_???"),
};

static const struct constant kinds[] = {
    KIND(bridge, NESTED(bridge_attributes)),
    KIND(macvlan, NESTED(macvlan_attributes)),
    KIND(macvtap, NESTED(macvlan_attributes)),
    KIND(tun, NESTED(tun_attributes)),
    KIND(veth, NESTED(veth_attributes)),
    KIND(vlan, NESTED(vlan_attributes)),
    END(NULL),
};
static const struct constant master_kinds[] = {
    KIND(bridge, NESTED(port_attributes)),
    END(NULL),
};
static const struct constant protocol_forms[] = {
    ATTRIBUTE(7, AF_BRIDGE, NESTED(port_attributes)),
    ATTRIBUTE(10, AF_INET6, NESTED(inet6_attributes)),
    END(NULL),
};
static const struct constant family_forms[] = {
    ATTRIBUTE(7, AF_BRIDGE, NESTED(bridging_attributes)),
    END(NULL),
};

static const struct type kind_data = {BY_KIND(1, kinds)};
static const struct type master_data = {BY_KIND(4, master_kinds)};
static const struct type protocol_data = {BY_FAMILY(protocol_forms)};
static const struct type family_data = {BY_FAMILY(family_forms),
                                        .target = NESTED(family_attributes)};
static const struct type properties;

static const struct constant kind_attributes[] = {
    NAMED(0, IFLA_INFO_UNSPEC),
    ATTRIBUTE(1, IFLA_INFO_KIND, &type_string),
    ATTRIBUTE(2, IFLA_INFO_DATA, &kind_data),
    NAMED(3, IFLA_INFO_XSTATS),
    ATTRIBUTE(4, IFLA_INFO_SLAVE_KIND, &type_string),
    ATTRIBUTE(5, IFLA_INFO_SLAVE_DATA, &master_data),
    END("IFLA_INFO_???"),
};
static const struct constant xdp_attributes[] = {
    NAMED(0, IFLA_XDP_UNSPEC),
    ATTRIBUTE(1, IFLA_XDP_FD, &type_int),
    ATTRIBUTE(2, IFLA_XDP_ATTACHED, ENUM_OF(1, xdp_modes)),
    ATTRIBUTE(3, IFLA_XDP_FLAGS, FLAGS_OF(4, xdp_flags)),
    ATTRIBUTE(4, IFLA_XDP_PROG_ID, &type_uint),
    ATTRIBUTE(5, IFLA_XDP_DRV_PROG_ID, &type_uint),
    ATTRIBUTE(6, IFLA_XDP_SKB_PROG_ID, &type_uint),
    ATTRIBUTE(7, IFLA_XDP_HW_PROG_ID, &type_uint),
    ATTRIBUTE(8, IFLA_XDP_EXPECTED_FD, &type_int),
    END("IFLA_XDP_???"),
};
static const struct constant reason_attributes[] = {
    NAMED(0, IFLA_PROTO_DOWN_REASON_UNSPEC),
    ATTRIBUTE(1, IFLA_PROTO_DOWN_REASON_MASK, &type_hex),
    ATTRIBUTE(2, IFLA_PROTO_DOWN_REASON_VALUE, &type_hex),
    END("IFLA_PROTO_DOWN_REASON_???"),
};
static const struct constant link_attributes[] = {
    NAMED(0, IFLA_UNSPEC),
    ATTRIBUTE(1, IFLA_ADDRESS, &type_link_address),
    ATTRIBUTE(2, IFLA_BROADCAST, &type_link_address),
    ATTRIBUTE(3, IFLA_IFNAME, &type_string),
    ATTRIBUTE(4, IFLA_MTU, &type_uint),
    ATTRIBUTE(5, IFLA_LINK, &type_uint),
    ATTRIBUTE(6, IFLA_QDISC, &type_string),
    ATTRIBUTE(7, IFLA_STATS, &counters),
    NAMED(8, IFLA_COST),
    NAMED(9, IFLA_PRIORITY),
    ATTRIBUTE(10, IFLA_MASTER, &type_uint),
    NAMED(11, IFLA_WIRELESS),
    ATTRIBUTE(12, IFLA_PROTINFO, &protocol_data),
    ATTRIBUTE(13, IFLA_TXQLEN, &type_uint),
    ATTRIBUTE(14, IFLA_MAP, &map),
    ATTRIBUTE(15, IFLA_WEIGHT, &type_uint),
    ATTRIBUTE(16, IFLA_OPERSTATE, &type_u8),
    ATTRIBUTE(17, IFLA_LINKMODE, &type_u8),
    ATTRIBUTE(18, IFLA_LINKINFO, NESTED(kind_attributes)),
    ATTRIBUTE(19, IFLA_NET_NS_PID, &type_uint),
    ATTRIBUTE(20, IFLA_IFALIAS, &type_string),
    ATTRIBUTE(21, IFLA_NUM_VF, &type_uint),
    NAMED(22, IFLA_VFINFO_LIST),
    ATTRIBUTE(23, IFLA_STATS64, &counters64),
    NAMED(24, IFLA_VF_PORTS),
    NAMED(25, IFLA_PORT_SELF),
    ATTRIBUTE(26, IFLA_AF_SPEC, &family_data),
    ATTRIBUTE(27, IFLA_GROUP, &type_uint),
    ATTRIBUTE(28, IFLA_NET_NS_FD, &type_int),
    ATTRIBUTE(29, IFLA_EXT_MASK, FLAGS_OF(4, filters)),
    ATTRIBUTE(30, IFLA_PROMISCUITY, &type_uint),
    ATTRIBUTE(31, IFLA_NUM_TX_QUEUES, &type_uint),
    ATTRIBUTE(32, IFLA_NUM_RX_QUEUES, &type_uint),
    ATTRIBUTE(33, IFLA_CARRIER, &type_u8),
    NAMED(34, IFLA_PHYS_PORT_ID),
    ATTRIBUTE(35, IFLA_CARRIER_CHANGES, &type_uint),
    NAMED(36, IFLA_PHYS_SWITCH_ID),
    ATTRIBUTE(37, IFLA_LINK_NETNSID, &type_int),
    ATTRIBUTE(38, IFLA_PHYS_PORT_NAME, &type_string),
    ATTRIBUTE(39, IFLA_PROTO_DOWN, &type_u8),
    ATTRIBUTE(40, IFLA_GSO_MAX_SEGS, &type_uint),
    ATTRIBUTE(41, IFLA_GSO_MAX_SIZE, &type_uint),
    NAMED(42, IFLA_PAD),
    ATTRIBUTE(43, IFLA_XDP, NESTED(xdp_attributes)),
    ATTRIBUTE(44, IFLA_EVENT, ENUM_OF(4, events)),
    ATTRIBUTE(45, IFLA_NEW_NETNSID, &type_int),
    ATTRIBUTE(46, IFLA_IF_NETNSID, &type_int),
    ATTRIBUTE(47, IFLA_CARRIER_UP_COUNT, &type_uint),
    ATTRIBUTE(48, IFLA_CARRIER_DOWN_COUNT, &type_uint),
    ATTRIBUTE(49, IFLA_NEW_IFINDEX, &type_int),
    ATTRIBUTE(50, IFLA_MIN_MTU, &type_uint),
    ATTRIBUTE(51, IFLA_MAX_MTU, &type_uint),
    ATTRIBUTE(52, IFLA_PROP_LIST, &properties),
    ATTRIBUTE(53, IFLA_ALT_IFNAME, &type_string),
    ATTRIBUTE(54, IFLA_PERM_ADDRESS, &type_link_address),
    ATTRIBUTE(55, IFLA_PROTO_DOWN_REASON, NESTED(reason_attributes)),
    ATTRIBUTE(56, IFLA_PARENT_DEV_NAME, &type_string),
    ATTRIBUTE(57, IFLA_PARENT_DEV_BUS_NAME, &type_string),
    ATTRIBUTE(58, IFLA_GRO_MAX_SIZE, &type_uint),
    ATTRIBUTE(59, IFLA_TSO_MAX_SIZE, &type_uint),
    ATTRIBUTE(60, IFLA_TSO_MAX_SEGS, &type_uint),
    ATTRIBUTE(61, IFLA_ALLMULTI, &type_uint),
    NAMED(62, IFLA_DEVLINK_PORT),
    ATTRIBUTE(63, IFLA_GSO_IPV4_MAX_SIZE, &type_uint),
    ATTRIBUTE(64, IFLA_GRO_IPV4_MAX_SIZE, &type_uint),
    NAMED(65, IFLA_DPLL_PIN),
    ATTRIBUTE(66, IFLA_MAX_PACING_OFFLOAD_HORIZON, BY_SIZE(8, UINT(narrow), U64(wide))),
    ATTRIBUTE(67, IFLA_NETNS_IMMUTABLE, &type_u8),
    ATTRIBUTE(68, IFLA_HEADROOM, &type_u16),
    ATTRIBUTE(69, IFLA_TAILROOM, &type_u16),
    END("IFLA_???"),
};

static const struct type properties = {ATTRIBUTES(link_attributes)};
static const struct type ifinfomsg = {
    STRUCT(FAMILY(ifi_family), RESERVED(__ifi_pad, 1), VALUE(ifi_type, ENUM_OF(2, hardware_kinds)),
           INT(ifi_index), FLAGS(ifi_flags, interface_flags), HEX(ifi_change))};
const struct type type_link_message = {SEQUENCE(&ifinfomsg, &properties)};
