/* Sockets: their addresses, messages and options. */
#ifndef ABI_CALLS_SOCKET_H
#define ABI_CALLS_SOCKET_H

#include "abi/type.h"

extern const struct constant address_families[];
extern const struct constant socket_levels[];

extern const struct type type_sockaddr;
/* What follows the family in an address, or null if the family has no layout of its own. */
const struct type *socket_address_type(uint16_t family);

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
type_show show_network_order;
type_show show_inet_address;
type_show show_inet6_address;
type_show show_msghdr;
type_show show_mmsghdrs;
type_show show_option_value;
type_show show_socket_error;

#endif
