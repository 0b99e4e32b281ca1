/* Sockets: their addresses, messages and options. */
#ifndef ABI_CALLS_SOCKET_H
#define ABI_CALLS_SOCKET_H

#include "abi/type.h"

extern const struct constant address_families[];
extern const struct constant socket_levels[];
extern const struct constant ethernet_protocols[];
extern const struct constant hardware_kinds[];
extern const struct constant interface_flags[];

/* The names of the options of each level. */
extern const struct constant socket_option_names[];
extern const struct constant ip_option_names[];
extern const struct constant ipv6_option_names[];
extern const struct constant tcp_option_names[];
extern const struct constant udp_option_names[];
extern const struct constant netlink_option_names[];
extern const struct constant packet_option_names[];
extern const struct constant raw_option_names[];
extern const struct constant icmpv6_option_names[];
extern const struct constant sctp_option_names[];
extern const struct constant can_option_names[];
extern const struct constant tls_option_names[];
extern const struct constant algorithm_option_names[];
extern const struct constant xdp_option_names[];
extern const struct constant vsock_option_names[];

extern const struct constant socket_kinds[];
extern const struct constant inet_protocols[];
extern const struct constant netlink_protocols[];
extern const struct constant tcp_states[];

extern const struct type type_tcp_info;
extern const struct type type_sockaddr;
/* The `size` bytes that follow the family in an address; null if no layout is known for them. */
const struct type *socket_address_type(uint16_t family, size_t size);

extern const struct constant message_flags[];
extern const struct type
    type_message; /* a pointer to a msghdr, which the row says is sent or received */
extern const struct type type_msghdr;
extern const struct type type_mmsghdr;
extern const struct type type_cmsghdr;
extern const struct type type_ucred;
/* The names of the control messages of a level. Each has at most one member: its data. */
const struct constant *socket_control_messages(uint32_t level);

type_show show_sockaddr;
type_show show_unix_path;
type_show show_inet_address;
type_show show_inet6_address;
type_show show_ethernet_protocol;

type_show show_hardware_address;
type_show show_hardware_sockaddr;
type_show show_msghdr;
type_show show_mmsghdrs;
type_show show_option_value;
type_show show_option_numbers;
type_show show_socket_error;

#endif
