/* Netlink headers, and the bodies of the commonest routing messages. */
#include "abi/calls/netlink.h"

#include "abi/calls/socket.h"
#include "abi/row.h"

enum { ROUTE = 0, SOCK_DIAG = 4, GENERIC = 16 };
enum { TYPE_ERROR = 2, TYPE_DONE = 3, FIRST_OF_PROTOCOL = 16 };
/* Routing messages come in fours: new, delete, get and set. */
enum { LINKS = 16, ADDRESSES = 20, ROUTES = 24, NEIGHBOURS = 28, VERB_MASK = 3 };

static const struct constant control_types[] = {
    NAMED(1, NLMSG_NOOP),    NAMED(2, NLMSG_ERROR), NAMED(3, NLMSG_DONE),
    NAMED(4, NLMSG_OVERRUN), END("NLMSG_???"),
};
static const struct constant route_types[] = {
    NAMED(16, RTM_NEWLINK),
    NAMED(17, RTM_DELLINK),
    NAMED(18, RTM_GETLINK),
    NAMED(19, RTM_SETLINK),
    NAMED(20, RTM_NEWADDR),
    NAMED(21, RTM_DELADDR),
    NAMED(22, RTM_GETADDR),
    NAMED(24, RTM_NEWROUTE),
    NAMED(25, RTM_DELROUTE),
    NAMED(26, RTM_GETROUTE),
    NAMED(28, RTM_NEWNEIGH),
    NAMED(29, RTM_DELNEIGH),
    NAMED(30, RTM_GETNEIGH),
    NAMED(32, RTM_NEWRULE),
    NAMED(33, RTM_DELRULE),
    NAMED(34, RTM_GETRULE),
    NAMED(36, RTM_NEWQDISC),
    NAMED(37, RTM_DELQDISC),
    NAMED(38, RTM_GETQDISC),
    NAMED(40, RTM_NEWTCLASS),
    NAMED(41, RTM_DELTCLASS),
    NAMED(42, RTM_GETTCLASS),
    NAMED(44, RTM_NEWTFILTER),
    NAMED(45, RTM_DELTFILTER),
    NAMED(46, RTM_GETTFILTER),
    NAMED(48, RTM_NEWACTION),
    NAMED(49, RTM_DELACTION),
    NAMED(50, RTM_GETACTION),
    NAMED(52, RTM_NEWPREFIX),
    NAMED(58, RTM_GETMULTICAST),
    NAMED(62, RTM_GETANYCAST),
    NAMED(64, RTM_NEWNEIGHTBL),
    NAMED(66, RTM_GETNEIGHTBL),
    NAMED(67, RTM_SETNEIGHTBL),
    NAMED(68, RTM_NEWNDUSEROPT),
    NAMED(72, RTM_NEWADDRLABEL),
    NAMED(73, RTM_DELADDRLABEL),
    NAMED(74, RTM_GETADDRLABEL),
    NAMED(78, RTM_GETDCB),
    NAMED(79, RTM_SETDCB),
    NAMED(80, RTM_NEWNETCONF),
    NAMED(81, RTM_DELNETCONF),
    NAMED(82, RTM_GETNETCONF),
    NAMED(84, RTM_NEWMDB),
    NAMED(85, RTM_DELMDB),
    NAMED(86, RTM_GETMDB),
    NAMED(88, RTM_NEWNSID),
    NAMED(89, RTM_DELNSID),
    NAMED(90, RTM_GETNSID),
    NAMED(92, RTM_NEWSTATS),
    NAMED(94, RTM_GETSTATS),
    NAMED(95, RTM_SETSTATS),
    NAMED(96, RTM_NEWCACHEREPORT),
    NAMED(100, RTM_NEWCHAIN),
    NAMED(101, RTM_DELCHAIN),
    NAMED(102, RTM_GETCHAIN),
    NAMED(104, RTM_NEWNEXTHOP),
    NAMED(105, RTM_DELNEXTHOP),
    NAMED(106, RTM_GETNEXTHOP),
    NAMED(108, RTM_NEWLINKPROP),
    NAMED(109, RTM_DELLINKPROP),
    NAMED(110, RTM_GETLINKPROP),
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
static const struct constant diagnostic_types[] = {
    NAMED(18, TCPDIAG_GETSOCK), NAMED(19, DCCPDIAG_GETSOCK), NAMED(20, SOCK_DIAG_BY_FAMILY),
    NAMED(21, SOCK_DESTROY),    END("SOCK_DIAG_???"),
};
/* The others get their numbers when their drivers load. */
static const struct constant generic_types[] = {
    NAMED(16, GENL_ID_CTRL),
    END(NULL),
};

#define COMMON_FLAGS                                                           \
    NAMED(0x1, NLM_F_REQUEST), NAMED(0x2, NLM_F_MULTI), NAMED(0x4, NLM_F_ACK), \
        NAMED(0x8, NLM_F_ECHO), NAMED(0x10, NLM_F_DUMP_INTR), NAMED(0x20, NLM_F_DUMP_FILTERED)

static const struct constant plain_flags[] = {COMMON_FLAGS, END("NLM_F_???")};
static const struct constant new_flags[] = {
    COMMON_FLAGS,
    NAMED(0x100, NLM_F_REPLACE),
    NAMED(0x200, NLM_F_EXCL),
    NAMED(0x400, NLM_F_CREATE),
    NAMED(0x800, NLM_F_APPEND),
    END("NLM_F_???"),
};
static const struct constant delete_flags[] = {
    COMMON_FLAGS,
    NAMED(0x100, NLM_F_NONREC),
    NAMED(0x200, NLM_F_BULK),
    END("NLM_F_???"),
};
static const struct constant get_flags[] = {
    COMMON_FLAGS,
    NAMED(0x300, NLM_F_DUMP),
    NAMED(0x100, NLM_F_ROOT),
    NAMED(0x200, NLM_F_MATCH),
    NAMED(0x400, NLM_F_ATOMIC),
    END("NLM_F_???"),
};
static const struct constant acknowledgement_flags[] = {
    COMMON_FLAGS,
    NAMED(0x100, NLM_F_CAPPED),
    NAMED(0x200, NLM_F_ACK_TLVS),
    END("NLM_F_???"),
};

const struct constant netlink_attribute_flags[] = {
    NAMED(0x8000, NLA_F_NESTED),
    NAMED(0x4000, NLA_F_NET_BYTEORDER),
    END(NULL),
};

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

#define TEXT VALUE(data, &type_string)
#define NETWORK_ADDRESS VALUE(data, BLOB(16, show_netlink_address))
#define LINK_ADDRESS VALUE(data, BLOB(32, show_hardware_address))

static const struct constant link_attributes[] = {
    NAMED(0, IFLA_UNSPEC),
    COMMAND(1, IFLA_ADDRESS, LINK_ADDRESS),
    COMMAND(2, IFLA_BROADCAST, LINK_ADDRESS),
    COMMAND(3, IFLA_IFNAME, TEXT),
    COMMAND(4, IFLA_MTU, UINT(data)),
    COMMAND(5, IFLA_LINK, UINT(data)),
    COMMAND(6, IFLA_QDISC, TEXT),
    NAMED(7, IFLA_STATS),
    NAMED(8, IFLA_COST),
    NAMED(9, IFLA_PRIORITY),
    COMMAND(10, IFLA_MASTER, UINT(data)),
    NAMED(11, IFLA_WIRELESS),
    NAMED(12, IFLA_PROTINFO),
    COMMAND(13, IFLA_TXQLEN, UINT(data)),
    NAMED(14, IFLA_MAP),
    NAMED(15, IFLA_WEIGHT),
    COMMAND(16, IFLA_OPERSTATE, U8(data)),
    COMMAND(17, IFLA_LINKMODE, U8(data)),
    NAMED(18, IFLA_LINKINFO),
    NAMED(19, IFLA_NET_NS_PID),
    COMMAND(20, IFLA_IFALIAS, TEXT),
    NAMED(21, IFLA_NUM_VF),
    NAMED(22, IFLA_VFINFO_LIST),
    NAMED(23, IFLA_STATS64),
    NAMED(24, IFLA_VF_PORTS),
    NAMED(25, IFLA_PORT_SELF),
    NAMED(26, IFLA_AF_SPEC),
    COMMAND(27, IFLA_GROUP, UINT(data)),
    NAMED(28, IFLA_NET_NS_FD),
    NAMED(29, IFLA_EXT_MASK),
    COMMAND(30, IFLA_PROMISCUITY, UINT(data)),
    COMMAND(31, IFLA_NUM_TX_QUEUES, UINT(data)),
    COMMAND(32, IFLA_NUM_RX_QUEUES, UINT(data)),
    COMMAND(33, IFLA_CARRIER, U8(data)),
    NAMED(34, IFLA_PHYS_PORT_ID),
    COMMAND(35, IFLA_CARRIER_CHANGES, UINT(data)),
    NAMED(36, IFLA_PHYS_SWITCH_ID),
    NAMED(37, IFLA_LINK_NETNSID),
    NAMED(38, IFLA_PHYS_PORT_NAME),
    COMMAND(39, IFLA_PROTO_DOWN, U8(data)),
    COMMAND(40, IFLA_GSO_MAX_SEGS, UINT(data)),
    COMMAND(41, IFLA_GSO_MAX_SIZE, UINT(data)),
    NAMED(42, IFLA_PAD),
    NAMED(43, IFLA_XDP),
    NAMED(44, IFLA_EVENT),
    NAMED(45, IFLA_NEW_NETNSID),
    NAMED(46, IFLA_IF_NETNSID),
    COMMAND(47, IFLA_CARRIER_UP_COUNT, UINT(data)),
    COMMAND(48, IFLA_CARRIER_DOWN_COUNT, UINT(data)),
    NAMED(49, IFLA_NEW_IFINDEX),
    COMMAND(50, IFLA_MIN_MTU, UINT(data)),
    COMMAND(51, IFLA_MAX_MTU, UINT(data)),
    NAMED(52, IFLA_PROP_LIST),
    COMMAND(53, IFLA_ALT_IFNAME, TEXT),
    COMMAND(54, IFLA_PERM_ADDRESS, LINK_ADDRESS),
    NAMED(55, IFLA_PROTO_DOWN_REASON),
    COMMAND(56, IFLA_PARENT_DEV_NAME, TEXT),
    COMMAND(57, IFLA_PARENT_DEV_BUS_NAME, TEXT),
    COMMAND(58, IFLA_GRO_MAX_SIZE, UINT(data)),
    COMMAND(59, IFLA_TSO_MAX_SIZE, UINT(data)),
    COMMAND(60, IFLA_TSO_MAX_SEGS, UINT(data)),
    COMMAND(61, IFLA_ALLMULTI, UINT(data)),
    NAMED(62, IFLA_DEVLINK_PORT),
    NAMED(63, IFLA_GSO_IPV4_MAX_SIZE),
    NAMED(64, IFLA_GRO_IPV4_MAX_SIZE),
    NAMED(65, IFLA_DPLL_PIN),
    NAMED(66, IFLA_MAX_PACING_OFFLOAD_HORIZON),
    END("IFLA_???"),
};
static const struct constant address_attributes[] = {
    NAMED(0, IFA_UNSPEC),
    COMMAND(1, IFA_ADDRESS, NETWORK_ADDRESS),
    COMMAND(2, IFA_LOCAL, NETWORK_ADDRESS),
    COMMAND(3, IFA_LABEL, TEXT),
    COMMAND(4, IFA_BROADCAST, NETWORK_ADDRESS),
    COMMAND(5, IFA_ANYCAST, NETWORK_ADDRESS),
    COMMAND(
        6, IFA_CACHEINFO,
        VALUE(data, TYPE(STRUCT(UINT(ifa_prefered), UINT(ifa_valid), UINT(cstamp), UINT(tstamp))))),
    COMMAND(7, IFA_MULTICAST, NETWORK_ADDRESS),
    COMMAND(8, IFA_FLAGS, FLAGS(data, address_flags)),
    COMMAND(9, IFA_RT_PRIORITY, UINT(data)),
    NAMED(10, IFA_TARGET_NETNSID),
    NAMED(11, IFA_PROTO),
    END("IFA_???"),
};
static const struct constant route_attributes[] = {
    NAMED(0, RTA_UNSPEC),
    COMMAND(1, RTA_DST, NETWORK_ADDRESS),
    COMMAND(2, RTA_SRC, NETWORK_ADDRESS),
    COMMAND(3, RTA_IIF, UINT(data)),
    COMMAND(4, RTA_OIF, UINT(data)),
    COMMAND(5, RTA_GATEWAY, NETWORK_ADDRESS),
    COMMAND(6, RTA_PRIORITY, UINT(data)),
    COMMAND(7, RTA_PREFSRC, NETWORK_ADDRESS),
    NAMED(8, RTA_METRICS),
    NAMED(9, RTA_MULTIPATH),
    NAMED(10, RTA_PROTOINFO),
    NAMED(11, RTA_FLOW),
    NAMED(12, RTA_CACHEINFO),
    NAMED(13, RTA_SESSION),
    NAMED(14, RTA_MP_ALGO),
    COMMAND(15, RTA_TABLE, ENUM(data, tables)),
    COMMAND(16, RTA_MARK, UINT(data)),
    NAMED(17, RTA_MFC_STATS),
    NAMED(18, RTA_VIA),
    NAMED(19, RTA_NEWDST),
    COMMAND(20, RTA_PREF, U8(data)),
    NAMED(21, RTA_ENCAP_TYPE),
    NAMED(22, RTA_ENCAP),
    NAMED(23, RTA_EXPIRES),
    NAMED(24, RTA_PAD),
    COMMAND(25, RTA_UID, UINT(data)),
    NAMED(26, RTA_TTL_PROPAGATE),
    NAMED(27, RTA_IP_PROTO),
    NAMED(28, RTA_SPORT),
    NAMED(29, RTA_DPORT),
    NAMED(30, RTA_NH_ID),
    END("RTA_???"),
};
static const struct constant neighbour_attributes[] = {
    NAMED(0, NDA_UNSPEC),
    COMMAND(1, NDA_DST, NETWORK_ADDRESS),
    COMMAND(2, NDA_LLADDR, LINK_ADDRESS),
    NAMED(3, NDA_CACHEINFO),
    COMMAND(4, NDA_PROBES, UINT(data)),
    NAMED(5, NDA_VLAN),
    NAMED(6, NDA_PORT),
    NAMED(7, NDA_VNI),
    NAMED(8, NDA_IFINDEX),
    NAMED(9, NDA_MASTER),
    NAMED(10, NDA_LINK_NETNSID),
    NAMED(11, NDA_SRC_VNI),
    NAMED(12, NDA_PROTOCOL),
    NAMED(13, NDA_NH_ID),
    NAMED(15, NDA_FLAGS_EXT),
    END("NDA_???"),
};

#define FAMILY(id) VALUE(id, ENUM_OF(1, address_families))
#define HEX8(id) VALUE(id, TYPE(.format = FORMAT_HEX, .size = 1))

const struct type type_nlmsghdr = {
    STRUCT(UINT(nlmsg_len), U16(nlmsg_type), U16(nlmsg_flags), UINT(nlmsg_seq), PID(nlmsg_pid))};

static const struct type nlmsgerr = {STRUCT(VALUE(error, SHOWN_BY(4, show_netlink_error)))};
static const struct type genlmsghdr = {STRUCT(U8(cmd), U8(version), PADDING(2))};
static const struct type ifinfomsg = {
    STRUCT(FAMILY(ifi_family), VALUE(ifi_type, ENUM_OF(2, hardware_kinds)), INT(ifi_index),
           FLAGS(ifi_flags, interface_flags), HEX(ifi_change))};
static const struct type ifaddrmsg = {
    STRUCT(FAMILY(ifa_family), U8(ifa_prefixlen), VALUE(ifa_flags, FLAGS_OF(1, address_flags)),
           VALUE(ifa_scope, ENUM_OF(1, scopes)), UINT(ifa_index))};
static const struct type rtmsg = {
    STRUCT(FAMILY(rtm_family), U8(rtm_dst_len), U8(rtm_src_len), HEX8(rtm_tos),
           VALUE(rtm_table, ENUM_OF(1, tables)), VALUE(rtm_protocol, ENUM_OF(1, route_origins)),
           VALUE(rtm_scope, ENUM_OF(1, scopes)), VALUE(rtm_type, ENUM_OF(1, route_kinds)),
           FLAGS(rtm_flags, route_flags))};
static const struct type ndmsg = {
    STRUCT(FAMILY(ndm_family), INT(ndm_ifindex), VALUE(ndm_state, FLAGS_OF(2, neighbour_states)),
           HEX8(ndm_flags), VALUE(ndm_type, ENUM_OF(1, route_kinds)))};

static struct netlink_kind route_kind_of(uint16_t type)
{
    static const struct constant *const flags_by_verb[] = {new_flags, delete_flags, get_flags,
                                                           plain_flags};
    const struct constant *flags = flags_by_verb[type & VERB_MASK];

    switch (type & ~VERB_MASK) {
    case LINKS:
        return (struct netlink_kind){route_types, flags, &ifinfomsg, link_attributes};
    case ADDRESSES:
        return (struct netlink_kind){route_types, flags, &ifaddrmsg, address_attributes};
    case ROUTES:
        return (struct netlink_kind){route_types, flags, &rtmsg, route_attributes};
    case NEIGHBOURS:
        return (struct netlink_kind){route_types, flags, &ndmsg, neighbour_attributes};
    default:
        return (struct netlink_kind){route_types, flags, NULL, NULL};
    }
}

struct netlink_kind netlink_kind_of(unsigned protocol, uint16_t type)
{
    static const struct constant no_names[] = {END(NULL)};

    if (type == TYPE_ERROR)
        return (struct netlink_kind){control_types, acknowledgement_flags, &nlmsgerr, NULL};
    if (type < FIRST_OF_PROTOCOL)
        return (struct netlink_kind){control_types, plain_flags,
                                     type == TYPE_DONE ? &type_int : NULL, NULL};
    switch (protocol) {
    case ROUTE:
        return route_kind_of(type);
    case SOCK_DIAG:
        return (struct netlink_kind){diagnostic_types, get_flags, NULL, NULL};
    case GENERIC:
        return (struct netlink_kind){generic_types, plain_flags, &genlmsghdr, NULL};
    default:
        return (struct netlink_kind){no_names, plain_flags, NULL, NULL};
    }
}
