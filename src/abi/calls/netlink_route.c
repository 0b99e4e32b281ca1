/* The messages of NETLINK_ROUTE: addresses, routes, neighbours and rules. */
#include "abi/calls/forms.h"
#include "abi/calls/netlink.h"
#include "abi/calls/socket.h"
#include "abi/row.h"

static const struct constant address_flags[] = {
    NAMED(0x1, IFA_F_SECONDARY),
    NAMED(0x2, IFA_F_NODAD),
    NAMED(0x4, IFA_F_OPTIMISTIC),
    NAMED(0x8, IFA_F_DADFAILED),
    NAMED(0x10, IFA_F_HOMEADDRESS),
    NAMED(0x20, IFA_F_DEPRECATED),
    NAMED(0x40, IFA_F_TENTATIVE),
    NAMED(0x80, IFA_F_PERMANENT),
    NAMED(0x100, IFA_F_MANAGETEMPADDR),
    NAMED(0x200, IFA_F_NOPREFIXROUTE),
    NAMED(0x400, IFA_F_MCAUTOJOIN),
    NAMED(0x800, IFA_F_STABLE_PRIVACY),
    END("IFA_F_???"),
};
static const struct constant scopes[] = {
    NAMED(0, RT_SCOPE_UNIVERSE), NAMED(200, RT_SCOPE_SITE),    NAMED(253, RT_SCOPE_LINK),
    NAMED(254, RT_SCOPE_HOST),   NAMED(255, RT_SCOPE_NOWHERE), END(NULL),
};
static const struct constant tables[] = {
    NAMED(0, RT_TABLE_UNSPEC), NAMED(252, RT_TABLE_COMPAT), NAMED(253, RT_TABLE_DEFAULT),
    NAMED(254, RT_TABLE_MAIN), NAMED(255, RT_TABLE_LOCAL),  END(NULL),
};
static const struct constant route_origins[] = {
    NAMED(0, RTPROT_UNSPEC),      NAMED(1, RTPROT_REDIRECT),  NAMED(2, RTPROT_KERNEL),
    NAMED(3, RTPROT_BOOT),        NAMED(4, RTPROT_STATIC),    NAMED(8, RTPROT_GATED),
    NAMED(9, RTPROT_RA),          NAMED(10, RTPROT_MRT),      NAMED(11, RTPROT_ZEBRA),
    NAMED(12, RTPROT_BIRD),       NAMED(13, RTPROT_DNROUTED), NAMED(14, RTPROT_XORP),
    NAMED(15, RTPROT_NTK),        NAMED(16, RTPROT_DHCP),     NAMED(17, RTPROT_MROUTED),
    NAMED(18, RTPROT_KEEPALIVED), NAMED(42, RTPROT_BABEL),    NAMED(99, RTPROT_OPENR),
    NAMED(186, RTPROT_BGP),       NAMED(187, RTPROT_ISIS),    NAMED(188, RTPROT_OSPF),
    NAMED(189, RTPROT_RIP),       NAMED(192, RTPROT_EIGRP),   END("RTPROT_???"),
};
static const struct constant route_kinds[] = {
    NAMED(0, RTN_UNSPEC),    NAMED(1, RTN_UNICAST),     NAMED(2, RTN_LOCAL),
    NAMED(3, RTN_BROADCAST), NAMED(4, RTN_ANYCAST),     NAMED(5, RTN_MULTICAST),
    NAMED(6, RTN_BLACKHOLE), NAMED(7, RTN_UNREACHABLE), NAMED(8, RTN_PROHIBIT),
    NAMED(9, RTN_THROW),     NAMED(10, RTN_NAT),        NAMED(11, RTN_XRESOLVE),
    END("RTN_???"),
};
static const struct constant route_flags[] = {
    NAMED(0x100, RTM_F_NOTIFY),
    NAMED(0x200, RTM_F_CLONED),
    NAMED(0x400, RTM_F_EQUALIZE),
    NAMED(0x800, RTM_F_PREFIX),
    NAMED(0x1000, RTM_F_LOOKUP_TABLE),
    NAMED(0x2000, RTM_F_FIB_MATCH),
    NAMED(0x4000, RTM_F_OFFLOAD),
    NAMED(0x8000, RTM_F_TRAP),
    NAMED(0x20000000, RTM_F_OFFLOAD_FAILED),
    END("RTM_F_???"),
};
static const struct constant neighbour_states[] = {
    NAMED(0x1, NUD_INCOMPLETE), NAMED(0x2, NUD_REACHABLE),
    NAMED(0x4, NUD_STALE),      NAMED(0x8, NUD_DELAY),
    NAMED(0x10, NUD_PROBE),     NAMED(0x20, NUD_FAILED),
    NAMED(0x40, NUD_NOARP),     NAMED(0x80, NUD_PERMANENT),
    NAMED(0, NUD_NONE),         END("NUD_???"),
};
static const struct constant neighbour_flags[] = {
    NAMED(0x1, NTF_USE),     NAMED(0x2, NTF_SELF),         NAMED(0x4, NTF_MASTER),
    NAMED(0x8, NTF_PROXY),   NAMED(0x10, NTF_EXT_LEARNED), NAMED(0x20, NTF_OFFLOADED),
    NAMED(0x40, NTF_STICKY), NAMED(0x80, NTF_ROUTER),      END("NTF_???"),
};
static const struct constant hop_flags[] = {
    NAMED(0x1, RTNH_F_DEAD),      NAMED(0x2, RTNH_F_PERVASIVE),
    NAMED(0x4, RTNH_F_ONLINK),    NAMED(0x8, RTNH_F_OFFLOAD),
    NAMED(0x10, RTNH_F_LINKDOWN), NAMED(0x20, RTNH_F_UNRESOLVED),
    NAMED(0x40, RTNH_F_TRAP),     END("RTNH_F_???"),
};
static const struct constant rule_flags[] = {
    NAMED(0x1, FIB_RULE_PERMANENT),
    NAMED(0x2, FIB_RULE_INVERT),
    NAMED(0x4, FIB_RULE_UNRESOLVED),
    NAMED(0x8, FIB_RULE_IIF_DETACHED),
    NAMED(0x10, FIB_RULE_OIF_DETACHED),
    NAMED(0x10000, FIB_RULE_FIND_SADDR),
    END("FIB_RULE_???"),
};
static const struct constant rule_actions[] = {
    NAMED(0, FR_ACT_UNSPEC),   NAMED(1, FR_ACT_TO_TBL),    NAMED(2, FR_ACT_GOTO),
    NAMED(3, FR_ACT_NOP),      NAMED(6, FR_ACT_BLACKHOLE), NAMED(7, FR_ACT_UNREACHABLE),
    NAMED(8, FR_ACT_PROHIBIT), END("FR_ACT_???"),
};
static const struct constant address_origins[] = {
    NAMED(0, IFAPROT_UNSPEC),    NAMED(1, IFAPROT_KERNEL_LO), NAMED(2, IFAPROT_KERNEL_RA),
    NAMED(3, IFAPROT_KERNEL_LL), END("IFAPROT_???"),
};
static const struct constant label_fields[] = {
    FIELD(0xfffff000, 0, label), FIELD(0xe00, 0, tc), FIELD(0x100, 0, s),
    FIELD(0xff, 0, ttl),         END(NULL),
};

#define INET(id) VALUE(id, BLOB(4, show_inet_address))
#define INET6(id) VALUE(id, BLOB(16, show_inet6_address))
#define VIA(address) \
    TYPE(STRUCT(VALUE(rtvia_family, ENUM_OF(2, address_families)), address(rtvia_addr)))
#define PORT NETWORK_ORDER(2, &type_u16)

static const struct type labels = {
    .kind = TYPE_ARRAY,
    .target = TYPE(.size = 4, .constants = label_fields, .show = show_mpls_label)};

/* A bridge's neighbours are the ends of tunnels, of either version. */
static const struct constant address_forms[] = {
    ATTRIBUTE(2, AF_INET, &type_inet_address),
    ATTRIBUTE(7, AF_BRIDGE, BY_SIZE(16, INET(inet), INET6(inet6))),
    ATTRIBUTE(10, AF_INET6, &type_inet6_address),
    ATTRIBUTE(28, AF_MPLS, &labels),
    ATTRIBUTE(128, RTNL_FAMILY_IPMR, &type_inet_address),
    ATTRIBUTE(129, RTNL_FAMILY_IP6MR, &type_inet6_address),
    END(NULL),
};

static const struct type any_address = {BY_FAMILY(address_forms)};
static const struct type address_times = {
    STRUCT(UINT(ifa_prefered), UINT(ifa_valid), UINT(cstamp), UINT(tstamp))};
static const struct type route_times = {STRUCT(UINT(rta_clntref), UINT(rta_lastuse),
                                               INT(rta_expires), UINT(rta_error), UINT(rta_used),
                                               HEX(rta_id), UINT(rta_ts), UINT(rta_tsage))};
static const struct type neighbour_times = {
    STRUCT(UINT(ndm_confirmed), UINT(ndm_used), UINT(ndm_updated), UINT(ndm_refcnt))};
static const struct type multicast_counts = {
    STRUCT(U64(mfcs_packets), U64(mfcs_bytes), U64(mfcs_wrong_if))};
static const struct type user_range = {STRUCT(UINT(start), UINT(end))};
static const struct type port_range = {STRUCT(U16(start), U16(end))};
static const struct type hop_group = {
    .kind = TYPE_ARRAY,
    .target = TYPE(STRUCT(UINT(id), U8(weight), U8(weight_high), RESERVED(resvd2, 2)))};
static const struct type hops;

static const struct constant address_attributes[] = {
    NAMED(0, IFA_UNSPEC),
    ATTRIBUTE(1, IFA_ADDRESS, &any_address),
    ATTRIBUTE(2, IFA_LOCAL, &any_address),
    ATTRIBUTE(3, IFA_LABEL, &type_string),
    ATTRIBUTE(4, IFA_BROADCAST, &any_address),
    ATTRIBUTE(5, IFA_ANYCAST, &any_address),
    ATTRIBUTE(6, IFA_CACHEINFO, &address_times),
    ATTRIBUTE(7, IFA_MULTICAST, &any_address),
    ATTRIBUTE(8, IFA_FLAGS, FLAGS_OF(4, address_flags)),
    ATTRIBUTE(9, IFA_RT_PRIORITY, &type_uint),
    ATTRIBUTE(10, IFA_TARGET_NETNSID, &type_int),
    ATTRIBUTE(11, IFA_PROTO, ENUM_OF(1, address_origins)),
    ATTRIBUTE(12, IFA_MC_USERS, &type_uint),
    END("IFA_???"),
};
static const struct constant metrics[] = {
    NAMED(0, RTAX_UNSPEC),
    ATTRIBUTE(1, RTAX_LOCK, &type_hex),
    ATTRIBUTE(2, RTAX_MTU, &type_uint),
    ATTRIBUTE(3, RTAX_WINDOW, &type_uint),
    ATTRIBUTE(4, RTAX_RTT, &type_uint),
    ATTRIBUTE(5, RTAX_RTTVAR, &type_uint),
    ATTRIBUTE(6, RTAX_SSTHRESH, &type_uint),
    ATTRIBUTE(7, RTAX_CWND, &type_uint),
    ATTRIBUTE(8, RTAX_ADVMSS, &type_uint),
    ATTRIBUTE(9, RTAX_REORDERING, &type_uint),
    ATTRIBUTE(10, RTAX_HOPLIMIT, &type_uint),
    ATTRIBUTE(11, RTAX_INITCWND, &type_uint),
    ATTRIBUTE(12, RTAX_FEATURES, &type_hex),
    ATTRIBUTE(13, RTAX_RTO_MIN, &type_uint),
    ATTRIBUTE(14, RTAX_INITRWND, &type_uint),
    ATTRIBUTE(15, RTAX_QUICKACK, &type_uint),
    ATTRIBUTE(16, RTAX_CC_ALGO, &type_string),
    ATTRIBUTE(17, RTAX_FASTOPEN_NO_COOKIE, &type_uint),
    END("RTAX_???"),
};
static const struct constant route_attributes[] = {
    NAMED(0, RTA_UNSPEC),
    ATTRIBUTE(1, RTA_DST, &any_address),
    ATTRIBUTE(2, RTA_SRC, &any_address),
    ATTRIBUTE(3, RTA_IIF, &type_uint),
    ATTRIBUTE(4, RTA_OIF, &type_uint),
    ATTRIBUTE(5, RTA_GATEWAY, &any_address),
    ATTRIBUTE(6, RTA_PRIORITY, &type_uint),
    ATTRIBUTE(7, RTA_PREFSRC, &any_address),
    ATTRIBUTE(8, RTA_METRICS, NESTED(metrics)),
    ATTRIBUTE(9, RTA_MULTIPATH, &hops),
    NAMED(10, RTA_PROTOINFO),
    ATTRIBUTE(11, RTA_FLOW, &type_uint),
    ATTRIBUTE(12, RTA_CACHEINFO, &route_times),
    NAMED(13, RTA_SESSION),
    NAMED(14, RTA_MP_ALGO),
    ATTRIBUTE(15, RTA_TABLE, ENUM_OF(4, tables)),
    ATTRIBUTE(16, RTA_MARK, &type_uint),
    ATTRIBUTE(17, RTA_MFC_STATS, &multicast_counts),
    ATTRIBUTE(18, RTA_VIA, BY_SIZE(18, VALUE(inet, VIA(INET)), VALUE(inet6, VIA(INET6)))),
    ATTRIBUTE(19, RTA_NEWDST, &labels),
    ATTRIBUTE(20, RTA_PREF, &type_u8),
    ATTRIBUTE(21, RTA_ENCAP_TYPE, &type_u16),
    NAMED(22, RTA_ENCAP),
    ATTRIBUTE(23, RTA_EXPIRES, BY_SIZE(8, UINT(given), U64(taken))),
    NAMED(24, RTA_PAD),
    ATTRIBUTE(25, RTA_UID, &type_uint),
    ATTRIBUTE(26, RTA_TTL_PROPAGATE, &type_u8),
    ATTRIBUTE(27, RTA_IP_PROTO, ENUM_OF(1, inet_protocols)),
    ATTRIBUTE(28, RTA_SPORT, PORT),
    ATTRIBUTE(29, RTA_DPORT, PORT),
    ATTRIBUTE(30, RTA_NH_ID, &type_uint),
    ATTRIBUTE(31, RTA_FLOWLABEL, NETWORK_ORDER(4, &type_hex)),
    NAMED(32, RTA_DEL_REASON),
    END("RTA_???"),
};
static const struct constant neighbour_attributes[] = {
    NAMED(0, NDA_UNSPEC),
    ATTRIBUTE(1, NDA_DST, &any_address),
    ATTRIBUTE(2, NDA_LLADDR, &type_link_address),
    ATTRIBUTE(3, NDA_CACHEINFO, &neighbour_times),
    ATTRIBUTE(4, NDA_PROBES, &type_uint),
    ATTRIBUTE(5, NDA_VLAN, &type_u16),
    ATTRIBUTE(6, NDA_PORT, PORT),
    ATTRIBUTE(7, NDA_VNI, &type_uint),
    ATTRIBUTE(8, NDA_IFINDEX, &type_uint),
    ATTRIBUTE(9, NDA_MASTER, &type_uint),
    ATTRIBUTE(10, NDA_LINK_NETNSID, &type_int),
    ATTRIBUTE(11, NDA_SRC_VNI, &type_uint),
    ATTRIBUTE(12, NDA_PROTOCOL, ENUM_OF(1, route_origins)),
    ATTRIBUTE(13, NDA_NH_ID, &type_uint),
    NAMED(14, NDA_FDB_EXT_ATTRS),
    ATTRIBUTE(15, NDA_FLAGS_EXT, &type_hex),
    ATTRIBUTE(16, NDA_NDM_STATE_MASK, FLAGS_OF(2, neighbour_states)),
    ATTRIBUTE(17, NDA_NDM_FLAGS_MASK, FLAGS_OF(1, neighbour_flags)),
    END("NDA_???"),
};
static const struct constant rule_attributes[] = {
    NAMED(0, FRA_UNSPEC),
    ATTRIBUTE(1, FRA_DST, &any_address),
    ATTRIBUTE(2, FRA_SRC, &any_address),
    ATTRIBUTE(3, FRA_IIFNAME, &type_string),
    ATTRIBUTE(4, FRA_GOTO, &type_uint),
    ATTRIBUTE(6, FRA_PRIORITY, &type_uint),
    ATTRIBUTE(10, FRA_FWMARK, &type_hex),
    ATTRIBUTE(11, FRA_FLOW, &type_uint),
    ATTRIBUTE(12, FRA_TUN_ID, NETWORK_ORDER(8, &type_u64)),
    ATTRIBUTE(13, FRA_SUPPRESS_IFGROUP, &type_int),
    ATTRIBUTE(14, FRA_SUPPRESS_PREFIXLEN, &type_int),
    ATTRIBUTE(15, FRA_TABLE, ENUM_OF(4, tables)),
    ATTRIBUTE(16, FRA_FWMASK, &type_hex),
    ATTRIBUTE(17, FRA_OIFNAME, &type_string),
    NAMED(18, FRA_PAD),
    ATTRIBUTE(19, FRA_L3MDEV, &type_u8),
    ATTRIBUTE(20, FRA_UID_RANGE, &user_range),
    ATTRIBUTE(21, FRA_PROTOCOL, ENUM_OF(1, route_origins)),
    ATTRIBUTE(22, FRA_IP_PROTO, ENUM_OF(1, inet_protocols)),
    ATTRIBUTE(23, FRA_SPORT_RANGE, &port_range),
    ATTRIBUTE(24, FRA_DPORT_RANGE, &port_range),
    ATTRIBUTE(25, FRA_DSCP, &type_u8),
    ATTRIBUTE(26, FRA_FLOWLABEL, NETWORK_ORDER(4, &type_hex)),
    ATTRIBUTE(27, FRA_FLOWLABEL_MASK, NETWORK_ORDER(4, &type_hex)),
    ATTRIBUTE(28, FRA_SPORT_MASK, &type_hex16),
    ATTRIBUTE(29, FRA_DPORT_MASK, &type_hex16),
    ATTRIBUTE(30, FRA_DSCP_MASK, &type_hex8),
    END("FRA_???"),
};
static const struct constant setting_attributes[] = {
    NAMED(0, NETCONFA_UNSPEC),
    ATTRIBUTE(1, NETCONFA_IFINDEX, &type_int),
    ATTRIBUTE(2, NETCONFA_FORWARDING, &type_int),
    ATTRIBUTE(3, NETCONFA_RP_FILTER, &type_int),
    ATTRIBUTE(4, NETCONFA_MC_FORWARDING, &type_int),
    ATTRIBUTE(5, NETCONFA_PROXY_NEIGH, &type_int),
    ATTRIBUTE(6, NETCONFA_IGNORE_ROUTES_WITH_LINKDOWN, &type_int),
    ATTRIBUTE(7, NETCONFA_INPUT, &type_int),
    ATTRIBUTE(8, NETCONFA_BC_FORWARDING, &type_int),
    ATTRIBUTE(9, NETCONFA_FORCE_FORWARDING, &type_int),
    END("NETCONFA_???"),
};
static const struct constant namespace_attributes[] = {
    NAMED(0, NETNSA_NONE),
    ATTRIBUTE(1, NETNSA_NSID, &type_int),
    ATTRIBUTE(2, NETNSA_PID, &type_uint),
    ATTRIBUTE(3, NETNSA_FD, &type_int),
    ATTRIBUTE(4, NETNSA_TARGET_NSID, &type_int),
    ATTRIBUTE(5, NETNSA_CURRENT_NSID, &type_int),
    END("NETNSA_???"),
};
static const struct constant label_attributes[] = {
    ATTRIBUTE(1, IFAL_ADDRESS, &any_address),
    ATTRIBUTE(2, IFAL_LABEL, &type_uint),
    END("IFAL_???"),
};
static const struct constant next_hop_attributes[] = {
    NAMED(0, NHA_UNSPEC),
    ATTRIBUTE(1, NHA_ID, &type_uint),
    ATTRIBUTE(2, NHA_GROUP, &hop_group),
    ATTRIBUTE(3, NHA_GROUP_TYPE, &type_u16),
    NAMED(4, NHA_BLACKHOLE),
    ATTRIBUTE(5, NHA_OIF, &type_uint),
    ATTRIBUTE(6, NHA_GATEWAY, &any_address),
    ATTRIBUTE(7, NHA_ENCAP_TYPE, &type_u16),
    NAMED(8, NHA_ENCAP),
    NAMED(9, NHA_GROUPS),
    ATTRIBUTE(10, NHA_MASTER, &type_uint),
    NAMED(11, NHA_FDB),
    NAMED(12, NHA_RES_GROUP),
    NAMED(13, NHA_RES_BUCKET),
    ATTRIBUTE(14, NHA_OP_FLAGS, &type_hex),
    NAMED(15, NHA_GROUP_STATS),
    ATTRIBUTE(16, NHA_HW_STATS_ENABLE, &type_uint),
    ATTRIBUTE(17, NHA_HW_STATS_USED, &type_uint),
    NAMED(18, NHA_DST_PORT),
    END("NHA_???"),
};

/* Like attributes, but with a header of their own. */
static const struct type hops = {
    NUMBERED(NESTED(route_attributes)),
    .target = TYPE(STRUCT(U16(rtnh_len), VALUE(rtnh_flags, FLAGS_OF(1, hop_flags)), U8(rtnh_hops),
                          INT(rtnh_ifindex)))};

static const struct type ifaddrmsg = {
    STRUCT(FAMILY(ifa_family), U8(ifa_prefixlen), VALUE(ifa_flags, FLAGS_OF(1, address_flags)),
           VALUE(ifa_scope, ENUM_OF(1, scopes)), UINT(ifa_index))};
static const struct type rtmsg = {
    STRUCT(FAMILY(rtm_family), U8(rtm_dst_len), U8(rtm_src_len), HEX8(rtm_tos),
           VALUE(rtm_table, ENUM_OF(1, tables)), VALUE(rtm_protocol, ENUM_OF(1, route_origins)),
           VALUE(rtm_scope, ENUM_OF(1, scopes)), VALUE(rtm_type, ENUM_OF(1, route_kinds)),
           FLAGS(rtm_flags, route_flags))};
static const struct type ndmsg = {STRUCT(
    FAMILY(ndm_family), RESERVED(ndm_pad1, 1), RESERVED(ndm_pad2, 2), INT(ndm_ifindex),
    VALUE(ndm_state, FLAGS_OF(2, neighbour_states)), VALUE(ndm_flags, FLAGS_OF(1, neighbour_flags)),
    VALUE(ndm_type, ENUM_OF(1, route_kinds)))};
static const struct type fib_rule_hdr = {
    STRUCT(FAMILY(family), U8(dst_len), U8(src_len), HEX8(tos), VALUE(table, ENUM_OF(1, tables)),
           RESERVED(res1, 1), RESERVED(res2, 1), VALUE(action, ENUM_OF(1, rule_actions)),
           FLAGS(flags, rule_flags))};
static const struct type nhmsg = {STRUCT(FAMILY(nh_family), VALUE(nh_scope, ENUM_OF(1, scopes)),
                                         VALUE(nh_protocol, ENUM_OF(1, route_origins)),
                                         RESERVED(resvd, 1), FLAGS(nh_flags, hop_flags))};
static const struct type ifaddrlblmsg = {STRUCT(FAMILY(ifal_family), RESERVED(__ifal_reserved, 1),
                                                U8(ifal_prefixlen), HEX8(ifal_flags),
                                                UINT(ifal_index), UINT(ifal_seq))};

static const struct type address_label = {SEQUENCE(&ifaddrlblmsg, NESTED(label_attributes))};
static const struct type address = {SEQUENCE(&ifaddrmsg, NESTED(address_attributes))};
static const struct type route = {SEQUENCE(&rtmsg, NESTED(route_attributes))};
static const struct type neighbour = {SEQUENCE(&ndmsg, NESTED(neighbour_attributes))};
static const struct type rule = {SEQUENCE(&fib_rule_hdr, NESTED(rule_attributes))};
static const struct type next_hop = {SEQUENCE(&nhmsg, NESTED(next_hop_attributes))};
static const struct type settings = {
    SEQUENCE(TYPE(STRUCT(FAMILY(ncm_family))), NESTED(setting_attributes))};
static const struct type namespace_id = {
    SEQUENCE(TYPE(STRUCT(FAMILY(rtgen_family))), NESTED(namespace_attributes))};

const struct constant netlink_route_messages[] = {
    ATTRIBUTE(16, RTM_NEWLINK, &type_link_message),
    ATTRIBUTE(17, RTM_DELLINK, &type_link_message),
    ATTRIBUTE(18, RTM_GETLINK, &type_link_message),
    ATTRIBUTE(19, RTM_SETLINK, &type_link_message),
    ATTRIBUTE(20, RTM_NEWADDR, &address),
    ATTRIBUTE(21, RTM_DELADDR, &address),
    ATTRIBUTE(22, RTM_GETADDR, &address),
    ATTRIBUTE(24, RTM_NEWROUTE, &route),
    ATTRIBUTE(25, RTM_DELROUTE, &route),
    ATTRIBUTE(26, RTM_GETROUTE, &route),
    ATTRIBUTE(28, RTM_NEWNEIGH, &neighbour),
    ATTRIBUTE(29, RTM_DELNEIGH, &neighbour),
    ATTRIBUTE(30, RTM_GETNEIGH, &neighbour),
    ATTRIBUTE(32, RTM_NEWRULE, &rule),
    ATTRIBUTE(33, RTM_DELRULE, &rule),
    ATTRIBUTE(34, RTM_GETRULE, &rule),
    ATTRIBUTE(36, RTM_NEWQDISC, &type_traffic_message),
    ATTRIBUTE(37, RTM_DELQDISC, &type_traffic_message),
    ATTRIBUTE(38, RTM_GETQDISC, &type_traffic_message),
    ATTRIBUTE(40, RTM_NEWTCLASS, &type_traffic_message),
    ATTRIBUTE(41, RTM_DELTCLASS, &type_traffic_message),
    ATTRIBUTE(42, RTM_GETTCLASS, &type_traffic_message),
    ATTRIBUTE(44, RTM_NEWTFILTER, &type_traffic_message),
    ATTRIBUTE(45, RTM_DELTFILTER, &type_traffic_message),
    ATTRIBUTE(46, RTM_GETTFILTER, &type_traffic_message),
    ATTRIBUTE(48, RTM_NEWACTION, &type_action_message),
    ATTRIBUTE(49, RTM_DELACTION, &type_action_message),
    ATTRIBUTE(50, RTM_GETACTION, &type_action_message),
    NAMED(52, RTM_NEWPREFIX),
    ATTRIBUTE(56, RTM_NEWMULTICAST, &address),
    ATTRIBUTE(57, RTM_DELMULTICAST, &address),
    ATTRIBUTE(58, RTM_GETMULTICAST, &address),
    ATTRIBUTE(60, RTM_NEWANYCAST, &address),
    ATTRIBUTE(61, RTM_DELANYCAST, &address),
    ATTRIBUTE(62, RTM_GETANYCAST, &address),
    ATTRIBUTE(64, RTM_NEWNEIGHTBL, &type_neighbour_table_message),
    ATTRIBUTE(66, RTM_GETNEIGHTBL, &type_neighbour_table_message),
    ATTRIBUTE(67, RTM_SETNEIGHTBL, &type_neighbour_table_message),
    NAMED(68, RTM_NEWNDUSEROPT),
    ATTRIBUTE(72, RTM_NEWADDRLABEL, &address_label),
    ATTRIBUTE(73, RTM_DELADDRLABEL, &address_label),
    ATTRIBUTE(74, RTM_GETADDRLABEL, &address_label),
    NAMED(78, RTM_GETDCB),
    NAMED(79, RTM_SETDCB),
    ATTRIBUTE(80, RTM_NEWNETCONF, &settings),
    ATTRIBUTE(81, RTM_DELNETCONF, &settings),
    ATTRIBUTE(82, RTM_GETNETCONF, &settings),
    ATTRIBUTE(84, RTM_NEWMDB, &type_group_message),
    ATTRIBUTE(85, RTM_DELMDB, &type_group_message),
    ATTRIBUTE(86, RTM_GETMDB, &type_group_question),
    ATTRIBUTE(88, RTM_NEWNSID, &namespace_id),
    ATTRIBUTE(89, RTM_DELNSID, &namespace_id),
    ATTRIBUTE(90, RTM_GETNSID, &namespace_id),
    ATTRIBUTE(92, RTM_NEWSTATS, &type_statistics_answer),
    ATTRIBUTE(94, RTM_GETSTATS, &type_statistics_request),
    ATTRIBUTE(95, RTM_SETSTATS, &type_statistics_request),
    NAMED(96, RTM_NEWCACHEREPORT),
    ATTRIBUTE(100, RTM_NEWCHAIN, &type_traffic_message),
    ATTRIBUTE(101, RTM_DELCHAIN, &type_traffic_message),
    ATTRIBUTE(102, RTM_GETCHAIN, &type_traffic_message),
    ATTRIBUTE(104, RTM_NEWNEXTHOP, &next_hop),
    ATTRIBUTE(105, RTM_DELNEXTHOP, &next_hop),
    ATTRIBUTE(106, RTM_GETNEXTHOP, &next_hop),
    ATTRIBUTE(108, RTM_NEWLINKPROP, &type_link_message),
    ATTRIBUTE(109, RTM_DELLINKPROP, &type_link_message),
    ATTRIBUTE(110, RTM_GETLINKPROP, &type_link_message),
    NAMED(112, RTM_NEWVLAN),
    NAMED(113, RTM_DELVLAN),
    NAMED(114, RTM_GETVLAN),
    NAMED(116, RTM_NEWNEXTHOPBUCKET),
    NAMED(117, RTM_DELNEXTHOPBUCKET),
    NAMED(118, RTM_GETNEXTHOPBUCKET),
    NAMED(120, RTM_NEWTUNNEL),
    NAMED(121, RTM_DELTUNNEL),
    NAMED(122, RTM_GETTUNNEL),
    END("RTM_???"),
};
