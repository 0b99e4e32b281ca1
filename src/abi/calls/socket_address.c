/* The addresses of sockets. */
#include "abi/calls/socket.h"
#include "abi/row.h"

enum { FAMILY_UNIX = 1, FAMILY_INET = 2, FAMILY_INET6 = 10, FAMILY_NETLINK = 16 };

const struct constant address_families[] = {
    NAMED(0, AF_UNSPEC),      NAMED(1, AF_UNIX),       NAMED(2, AF_INET),
    NAMED(3, AF_AX25),        NAMED(4, AF_IPX),        NAMED(5, AF_APPLETALK),
    NAMED(6, AF_NETROM),      NAMED(7, AF_BRIDGE),     NAMED(8, AF_ATMPVC),
    NAMED(9, AF_X25),         NAMED(10, AF_INET6),     NAMED(11, AF_ROSE),
    NAMED(12, AF_DECnet),     NAMED(13, AF_NETBEUI),   NAMED(14, AF_SECURITY),
    NAMED(15, AF_KEY),        NAMED(16, AF_NETLINK),   NAMED(17, AF_PACKET),
    NAMED(18, AF_ASH),        NAMED(19, AF_ECONET),    NAMED(20, AF_ATMSVC),
    NAMED(21, AF_RDS),        NAMED(22, AF_SNA),       NAMED(23, AF_IRDA),
    NAMED(24, AF_PPPOX),      NAMED(25, AF_WANPIPE),   NAMED(26, AF_LLC),
    NAMED(27, AF_IB),         NAMED(28, AF_MPLS),      NAMED(29, AF_CAN),
    NAMED(30, AF_TIPC),       NAMED(31, AF_BLUETOOTH), NAMED(32, AF_IUCV),
    NAMED(33, AF_RXRPC),      NAMED(34, AF_ISDN),      NAMED(35, AF_PHONET),
    NAMED(36, AF_IEEE802154), NAMED(37, AF_CAIF),      NAMED(38, AF_ALG),
    NAMED(39, AF_NFC),        NAMED(40, AF_VSOCK),     NAMED(41, AF_KCM),
    NAMED(42, AF_QIPCRTR),    NAMED(43, AF_SMC),       NAMED(44, AF_XDP),
    NAMED(45, AF_MCTP),       END("AF_???"),
};

const struct type type_sockaddr = {.kind = TYPE_BLOB, .count = 128, .show = show_sockaddr};

/* Packed, since they start two bytes into the address. */
static const struct type unix_address = {.kind = TYPE_BLOB, .count = 108, .show = show_unix_path};
static const struct type inet_address = {STRUCT(VALUE(sin_port, SHOWN_BY(2, show_network_order)),
                                                VALUE(sin_addr, BLOB(4, show_inet_address)),
                                                PADDING(8)),
                                         .alignment = 1};
static const struct type inet6_address = {
    STRUCT(VALUE(sin6_port, SHOWN_BY(2, show_network_order)),
           VALUE(sin6_flowinfo, SHOWN_BY(4, show_network_order)),
           VALUE(sin6_addr, BLOB(16, show_inet6_address)), UINT(sin6_scope_id)),
    .alignment = 1};
static const struct type netlink_address = {
    STRUCT(PADDING(2), PID(nl_pid), VALUE(nl_groups, TYPE(.format = FORMAT_MASK, .size = 4))),
    .alignment = 1};

const struct type *socket_address_type(uint16_t family)
{
    switch (family) {
    case FAMILY_UNIX:
        return &unix_address;
    case FAMILY_INET:
        return &inet_address;
    case FAMILY_INET6:
        return &inet6_address;
    case FAMILY_NETLINK:
        return &netlink_address;
    default:
        return NULL;
    }
}
