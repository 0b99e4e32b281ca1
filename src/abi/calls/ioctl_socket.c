/* Requests to sockets and network interfaces. */
#include "abi/calls/exchange.h"
#include "abi/calls/ioctl.h"
#include "abi/calls/socket.h"
#include "abi/calls/time.h"
#include "abi/row.h"

const struct constant interface_flags[] = {
    NAMED(0x1, IFF_UP),           NAMED(0x2, IFF_BROADCAST),
    NAMED(0x4, IFF_DEBUG),        NAMED(0x8, IFF_LOOPBACK),
    NAMED(0x10, IFF_POINTOPOINT), NAMED(0x20, IFF_NOTRAILERS),
    NAMED(0x40, IFF_RUNNING),     NAMED(0x80, IFF_NOARP),
    NAMED(0x100, IFF_PROMISC),    NAMED(0x200, IFF_ALLMULTI),
    NAMED(0x400, IFF_MASTER),     NAMED(0x800, IFF_SLAVE),
    NAMED(0x1000, IFF_MULTICAST), NAMED(0x2000, IFF_PORTSEL),
    NAMED(0x4000, IFF_AUTOMEDIA), NAMED(0x8000, IFF_DYNAMIC),
    NAMED(0x10000, IFF_LOWER_UP), NAMED(0x20000, IFF_DORMANT),
    NAMED(0x40000, IFF_ECHO),     END("IFF_???"),
};
static const struct constant tunnel_flags[] = {
    NAMED(0x1, IFF_TUN),
    NAMED(0x2, IFF_TAP),
    NAMED(0x10, IFF_NAPI),
    NAMED(0x20, IFF_NAPI_FRAGS),
    NAMED(0x40, IFF_NO_CARRIER),
    NAMED(0x1000, IFF_NO_PI),
    NAMED(0x2000, IFF_ONE_QUEUE),
    NAMED(0x4000, IFF_VNET_HDR),
    NAMED(0x8000, IFF_TUN_EXCL),
    NAMED(0x100, IFF_MULTI_QUEUE),
    NAMED(0x800, IFF_PERSIST),
    NAMED(0x200, IFF_ATTACH_QUEUE),
    NAMED(0x400, IFF_DETACH_QUEUE),
    END("IFF_???"),
};

static const struct type address = {.kind = TYPE_BLOB, .count = 16, .show = show_sockaddr};
static const struct type hardware_address = {
    .kind = TYPE_BLOB, .count = 16, .show = show_hardware_sockaddr};
static const struct type interface_map = {
    STRUCT(RAW(mem_start), RAW(mem_end), VALUE(base_addr, TYPE(.format = FORMAT_HEX, .size = 2)),
           U8(irq), U8(dma), U8(port))};
static const struct type route = {STRUCT(SIZE(rt_pad1, HIDDEN), VALUE(rt_dst, &address),
                                         VALUE(rt_gateway, &address), VALUE(rt_genmask, &address),
                                         VALUE(rt_flags, TYPE(.format = FORMAT_HEX, .size = 2)))};
static const struct type neighbour = {
    STRUCT(VALUE(arp_pa, &address), VALUE(arp_ha, &hardware_address), HEX(arp_flags),
           VALUE(arp_netmask, &address), VALUE(arp_dev, CHARS(16)))};

#define NAME VALUE(ifr_name, CHARS(16))
#define GET(id, type) EXCHANGE(arg, STRUCT(NAME, VALUE(id, type, ANSWER)))
#define SET(id, type) IN(arg, TYPE(STRUCT(NAME, VALUE(id, type))))

const struct type type_ifconf = {STRUCT(INT(ifc_len), ADDRESS(ifc_buf))};
const struct type type_listed_interface = {
    STRUCT(NAME, VALUE(ifr_addr, &address), PADDING(8, ONLY(WIDE)))};

const struct constant ioctl_socket_requests[] = {
    COMMAND(0x8901, FIOSETOWN, IN(arg, &type_pid)),
    COMMAND(0x8902, SIOCSPGRP, IN(arg, &type_pid)),
    COMMAND(0x8903, FIOGETOWN, OUT(arg, &type_pid)),
    COMMAND(0x8904, SIOCGPGRP, OUT(arg, &type_pid)),
    COMMAND(0x8905, SIOCATMARK, OUT(arg, &type_int)),
    COMMAND(0x8906, SIOCGSTAMP_OLD, OUT(arg, &type_timeval)),
    COMMAND(0x8907, SIOCGSTAMPNS_OLD, OUT(arg, &type_timespec)),
    COMMAND(0x890b, SIOCADDRT, IN(arg, &route)),
    COMMAND(0x890c, SIOCDELRT, IN(arg, &route)),
    COMMAND(0x8910, SIOCGIFNAME,
            EXCHANGE(arg, STRUCT(VALUE(ifr_name, CHARS(16), ANSWER), INT(ifr_ifindex)),
                     ORDER("ifr_ifindex", "ifr_name"))),
    COMMAND(0x8912, SIOCGIFCONF, VALUE(arg, IRREGULAR(show_interface_list))),
    COMMAND(0x8913, SIOCGIFFLAGS, GET(ifr_flags, FLAGS_OF(2, interface_flags))),
    COMMAND(0x8914, SIOCSIFFLAGS, SET(ifr_flags, FLAGS_OF(2, interface_flags))),
    COMMAND(0x8915, SIOCGIFADDR, GET(ifr_addr, &address)),
    COMMAND(0x8916, SIOCSIFADDR, SET(ifr_addr, &address)),
    COMMAND(0x8917, SIOCGIFDSTADDR, GET(ifr_dstaddr, &address)),
    COMMAND(0x8918, SIOCSIFDSTADDR, SET(ifr_dstaddr, &address)),
    COMMAND(0x8919, SIOCGIFBRDADDR, GET(ifr_broadaddr, &address)),
    COMMAND(0x891a, SIOCSIFBRDADDR, SET(ifr_broadaddr, &address)),
    COMMAND(0x891b, SIOCGIFNETMASK, GET(ifr_netmask, &address)),
    COMMAND(0x891c, SIOCSIFNETMASK, SET(ifr_netmask, &address)),
    COMMAND(0x891d, SIOCGIFMETRIC, GET(ifr_metric, &type_int)),
    COMMAND(0x891e, SIOCSIFMETRIC, SET(ifr_metric, &type_int)),
    COMMAND(0x8921, SIOCGIFMTU, GET(ifr_mtu, &type_int)),
    COMMAND(0x8922, SIOCSIFMTU, SET(ifr_mtu, &type_int)),
    COMMAND(0x8923, SIOCSIFNAME, SET(ifr_newname, CHARS(16))),
    COMMAND(0x8924, SIOCSIFHWADDR, SET(ifr_hwaddr, &hardware_address)),
    COMMAND(0x8925, SIOCGIFENCAP, OUT(arg, &type_int)),
    COMMAND(0x8926, SIOCSIFENCAP, IN(arg, &type_int)),
    COMMAND(0x8927, SIOCGIFHWADDR, GET(ifr_hwaddr, &hardware_address)),
    COMMAND(0x8929, SIOCGIFSLAVE, GET(ifr_slave, CHARS(16))),
    COMMAND(0x8930, SIOCSIFSLAVE, SET(ifr_slave, CHARS(16))),
    COMMAND(0x8931, SIOCADDMULTI, SET(ifr_hwaddr, &hardware_address)),
    COMMAND(0x8932, SIOCDELMULTI, SET(ifr_hwaddr, &hardware_address)),
    COMMAND(0x8933, SIOCGIFINDEX, GET(ifr_ifindex, &type_int)),
    COMMAND(0x8937, SIOCSIFHWBROADCAST, SET(ifr_hwaddr, &hardware_address)),
    COMMAND(0x8942, SIOCGIFTXQLEN, GET(ifr_qlen, &type_int)),
    COMMAND(0x8943, SIOCSIFTXQLEN, SET(ifr_qlen, &type_int)),
    COMMAND(0x8946, SIOCETHTOOL, SET(ifr_data, &type_address)),
    COMMAND(0x894b, SIOCOUTQNSD, OUT(arg, &type_int)),
    COMMAND(0x894c, SIOCGSKNS, RESULT(&type_fd)),
    COMMAND(0x8953, SIOCDARP, IN(arg, &neighbour)),
    COMMAND(0x8954, SIOCGARP, IN_OUT(arg, &neighbour)),
    COMMAND(0x8955, SIOCSARP, IN(arg, &neighbour)),
    COMMAND(0x8970, SIOCGIFMAP, GET(ifr_map, &interface_map)),
    COMMAND(0x8971, SIOCSIFMAP, SET(ifr_map, &interface_map)),
    COMMAND(0x89a0, SIOCBRADDBR, IN(arg, CHARS(16))),
    COMMAND(0x89a1, SIOCBRDELBR, IN(arg, CHARS(16))),
    COMMAND(0x89a2, SIOCBRADDIF, SET(ifr_ifindex, &type_int)),
    COMMAND(0x89a3, SIOCBRDELIF, SET(ifr_ifindex, &type_int)),
    COMMAND(0x400454ca, TUNSETIFF,
            IN_OUT(arg, TYPE(STRUCT(NAME, VALUE(ifr_flags, FLAGS_OF(2, tunnel_flags)))))),
    END(NULL),
};
