/* Requests to sockets and network interfaces. */
#include "abi/calls/ioctl.h"
#include "abi/row.h"

#define INTERFACE(...) TYPE(STRUCT(VALUE(ifr_name, CHARS(16)), __VA_ARGS__))

const struct constant ioctl_socket_requests[] = {
    COMMAND(0x8905, SIOCATMARK, OUT(arg, &type_int)),
    COMMAND(0x8921, SIOCGIFMTU, OUT(arg, INTERFACE(INT(ifr_mtu)))),
    COMMAND(0x8933, SIOCGIFINDEX, OUT(arg, INTERFACE(INT(ifr_ifindex)))),
    END(NULL),
};
