/* The messages of netlink sockets. */
#ifndef ABI_CALLS_NETLINK_H
#define ABI_CALLS_NETLINK_H

#include "abi/type.h"

struct netlink_kind {
    const struct constant *names; /* the table that names its nlmsg_type */
    const struct constant *flags;
    const struct type *body;           /* the fixed part after the header; null if not known */
    const struct constant *attributes; /* those after the body. Each has at most one member */
};

extern const struct type type_nlmsghdr;
extern const struct constant netlink_attribute_flags[];

struct netlink_kind netlink_kind_of(unsigned protocol, uint16_t type);

type_show show_netlink_address;
type_show show_netlink_error;

#endif
