/* The addresses of sockets. */
#include "abi/calls/forms.h"
#include "abi/calls/socket.h"
#include "abi/row.h"
#include "base/array.h"

enum {
    FAMILY_UNIX = 1,
    FAMILY_INET = 2,
    FAMILY_INET6 = 10,
    FAMILY_NETLINK = 16,
    FAMILY_PACKET = 17,
    FAMILY_CAN = 29,
    FAMILY_BLUETOOTH = 31,
    FAMILY_ALG = 38,
    FAMILY_VSOCK = 40,
    FAMILY_QIPCRTR = 42,
    FAMILY_XDP = 44,
};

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
static const struct constant packet_kinds[] = {
    NAMED(0, PACKET_HOST),      NAMED(1, PACKET_BROADCAST), NAMED(2, PACKET_MULTICAST),
    NAMED(3, PACKET_OTHERHOST), NAMED(4, PACKET_OUTGOING),  NAMED(5, PACKET_LOOPBACK),
    NAMED(6, PACKET_USER),      NAMED(7, PACKET_KERNEL),    END("PACKET_???"),
};
static const struct constant machines[] = {
    NAMED(0, VMADDR_CID_HYPERVISOR),
    NAMED(1, VMADDR_CID_LOCAL),
    NAMED(2, VMADDR_CID_HOST),
    NAMED(UINT32_MAX, VMADDR_CID_ANY),
    END(NULL),
};
static const struct constant machine_ports[] = {
    NAMED(UINT32_MAX, VMADDR_PORT_ANY),
    END(NULL),
};
static const struct constant machine_flags[] = {
    NAMED(0x1, VMADDR_FLAG_TO_HOST),
    END("VMADDR_FLAG_???"),
};
static const struct constant xdp_flags[] = {
    NAMED(0x1, XDP_SHARED_UMEM),     NAMED(0x2, XDP_COPY),    NAMED(0x4, XDP_ZEROCOPY),
    NAMED(0x8, XDP_USE_NEED_WAKEUP), NAMED(0x10, XDP_USE_SG), END("XDP_???"),
};
static const struct constant hci_channels[] = {
    NAMED(0, HCI_CHANNEL_RAW),     NAMED(1, HCI_CHANNEL_USER),    NAMED(2, HCI_CHANNEL_MONITOR),
    NAMED(3, HCI_CHANNEL_CONTROL), NAMED(4, HCI_CHANNEL_LOGGING), END("HCI_CHANNEL_???"),
};

const struct type type_sockaddr = {.kind = TYPE_BLOB, .count = 128, .show = show_sockaddr};

/* Packed, since they start two bytes into the address. */
static const struct type unix_address = {.kind = TYPE_BLOB, .count = 108, .show = show_unix_path};
static const struct type inet_address = {STRUCT(VALUE(sin_port, NETWORK_ORDER(2, &type_u16)),
                                                VALUE(sin_addr, BLOB(4, show_inet_address)),
                                                PADDING(8)),
                                         .alignment = 1};
static const struct type inet6_address = {STRUCT(VALUE(sin6_port, NETWORK_ORDER(2, &type_u16)),
                                                 VALUE(sin6_flowinfo, NETWORK_ORDER(4, &type_uint)),
                                                 VALUE(sin6_addr, BLOB(16, show_inet6_address)),
                                                 UINT(sin6_scope_id)),
                                          .alignment = 1};
static const struct type netlink_address = {
    STRUCT(PADDING(2), PID(nl_pid), VALUE(nl_groups, TYPE(.format = FORMAT_MASK, .size = 4))),
    .alignment = 1};
static const struct type can_address = {STRUCT(PADDING(2), INT(can_ifindex)), .alignment = 1};
static const struct type hci_address = {
    STRUCT(U16(hci_dev), VALUE(hci_channel, ENUM_OF(2, hci_channels)))};
static const struct type rfcomm_address = {
    STRUCT(VALUE(rc_bdaddr, BLOB(6, show_hardware_address)), U8(rc_channel))};
static const struct type l2cap_address = {STRUCT(U16(l2_psm),
                                                 VALUE(l2_bdaddr, BLOB(6, show_hardware_address)),
                                                 U16(l2_cid), U8(l2_bdaddr_type))};
static const struct type algorithm_address = {STRUCT(VALUE(salg_type, CHARS(14)), HEX(salg_feat),
                                                     HEX(salg_mask), VALUE(salg_name, CHARS(64))),
                                              .alignment = 1};
static const struct type vsock_address = {
    STRUCT(PADDING(2), ENUM(svm_port, machine_ports), ENUM(svm_cid, machines),
           VALUE(svm_flags, FLAGS_OF(1, machine_flags))),
    ORDER("svm_cid", "svm_port", "svm_flags"), .alignment = 1};
static const struct type qrtr_address = {STRUCT(PADDING(2), HEX(sq_node), HEX(sq_port)),
                                         .alignment = 1};
static const struct type xdp_address = {STRUCT(VALUE(sxdp_flags, FLAGS_OF(2, xdp_flags)),
                                               UINT(sxdp_ifindex), UINT(sxdp_queue_id),
                                               FD(sxdp_shared_umem_fd, IF_SET(0, 0x1))),
                                        .alignment = 1};
/* The kernel gives back only as much of sll_addr as is used, so that is not a member. */
static const struct type packet_address = {
    STRUCT(VALUE(sll_protocol, SHOWN_BY(2, show_ethernet_protocol)), INT(sll_ifindex),
           VALUE(sll_hatype, ENUM_OF(2, hardware_kinds)),
           VALUE(sll_pkttype, ENUM_OF(1, packet_kinds)), U8(sll_halen)),
    .alignment = 1};

/* Only its size tells which protocol's it is. */
static const struct type *bluetooth_address(size_t size)
{
    enum { HCI_SIZE = 4, RFCOMM_SIZE = 8, L2CAP_SIZE = 12 };

    if (size == HCI_SIZE)
        return &hci_address;
    if (size == RFCOMM_SIZE)
        return &rfcomm_address;
    return size == L2CAP_SIZE ? &l2cap_address : NULL;
}

const struct type *socket_address_type(uint16_t family, size_t size)
{
    static const struct type *const by_family[] = {
        [FAMILY_UNIX] = &unix_address,     [FAMILY_INET] = &inet_address,
        [FAMILY_INET6] = &inet6_address,   [FAMILY_NETLINK] = &netlink_address,
        [FAMILY_PACKET] = &packet_address, [FAMILY_CAN] = &can_address,
        [FAMILY_ALG] = &algorithm_address, [FAMILY_VSOCK] = &vsock_address,
        [FAMILY_QIPCRTR] = &qrtr_address,  [FAMILY_XDP] = &xdp_address,
    };

    if (family == FAMILY_BLUETOOTH)
        return bluetooth_address(size);
    return family < ARRAY_LENGTH(by_family) ? by_family[family] : NULL;
}
