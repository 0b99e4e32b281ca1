/* The messages of NETLINK_ROUTE about the multicast groups of a bridge. */
#include "abi/calls/forms.h"
#include "abi/calls/netlink.h"
#include "abi/calls/socket.h"
#include "abi/row.h"

static const struct constant states[] = {NAMED(0, MDB_TEMPORARY), NAMED(1, MDB_PERMANENT),
                                         END("MDB_???")};
static const struct constant flags[] = {
    NAMED(0x1, MDB_FLAGS_OFFLOAD),
    NAMED(0x2, MDB_FLAGS_FAST_LEAVE),
    NAMED(0x4, MDB_FLAGS_STAR_EXCL),
    NAMED(0x8, MDB_FLAGS_BLOCKED),
    END("MDB_FLAGS_???"),
};

#define GROUP(...) \
    STRUCT(__VA_ARGS__, VALUE(proto, SHOWN_BY(2, show_ethernet_protocol))), .alignment = 4

/* The protocol is in network order. */
static const struct constant groups[] = {
    VARIANT(UINT16_MAX, 0x0008, ETH_P_IP,
            TYPE(GROUP(VALUE(u, BLOB(4, show_inet_address)), PADDING(12)))),
    VARIANT(UINT16_MAX, 0xdd86, ETH_P_IPV6, TYPE(GROUP(VALUE(u, BLOB(16, show_inet6_address))))),
    END(NULL),
};

static const struct type group = {GROUP(VALUE(u, BLOB(6, show_hardware_address)), PADDING(10)),
                                  BY_MEMBER(2, groups)};
static const struct type entry = {STRUCT(UINT(ifindex), VALUE(state, ENUM_OF(1, states)),
                                         VALUE(flags, FLAGS_OF(1, flags)), U16(vid),
                                         VALUE(addr, &group))};
static const struct type source = {.kind = TYPE_BLOB,
                                   .count = 16,
                                   .members = MEMBERS(VALUE(inet, BLOB(4, show_inet_address)),
                                                      VALUE(inet6, BLOB(16, show_inet6_address))),
                                   .show = show_by_size};

static const struct constant details[] = {
    NAMED(0, MDBA_MDB_EATTR_UNSPEC),
    ATTRIBUTE(1, MDBA_MDB_EATTR_TIMER, &type_uint),
    NAMED(2, MDBA_MDB_EATTR_SRC_LIST),
    ATTRIBUTE(3, MDBA_MDB_EATTR_GROUP_MODE, &type_u8),
    ATTRIBUTE(4, MDBA_MDB_EATTR_SOURCE, &source),
    ATTRIBUTE(5, MDBA_MDB_EATTR_RTPROT, &type_u8),
    END("MDBA_MDB_EATTR_???"),
};

static const struct type detailed_entry = {SEQUENCE(&entry, NESTED(details))};

static const struct constant entry_attributes[] = {
    NAMED(0, MDBA_MDB_ENTRY_UNSPEC),
    ATTRIBUTE(1, MDBA_MDB_ENTRY_INFO, &detailed_entry),
    END("MDBA_MDB_ENTRY_???"),
};
static const struct constant list_attributes[] = {
    NAMED(0, MDBA_MDB_UNSPEC),
    ATTRIBUTE(1, MDBA_MDB_ENTRY, NESTED(entry_attributes)),
    END("MDBA_MDB_???"),
};
static const struct constant answer_attributes[] = {
    NAMED(0, MDBA_UNSPEC),
    ATTRIBUTE(1, MDBA_MDB, NESTED(list_attributes)),
    NAMED(2, MDBA_ROUTER),
    END("MDBA_???"),
};
static const struct constant request_attributes[] = {
    NAMED(0, MDBA_SET_ENTRY_UNSPEC),
    ATTRIBUTE(1, MDBA_SET_ENTRY, &entry),
    NAMED(2, MDBA_SET_ENTRY_ATTRS),
    END("MDBA_SET_ENTRY_???"),
};
static const struct constant question_attributes[] = {
    NAMED(0, MDBA_GET_ENTRY_UNSPEC),
    ATTRIBUTE(1, MDBA_GET_ENTRY, &entry),
    NAMED(2, MDBA_GET_ENTRY_ATTRS),
    END("MDBA_GET_ENTRY_???"),
};

static const struct type answer = {ATTRIBUTES(answer_attributes)};
static const struct type change = {BY_REQUEST(NESTED(request_attributes), &answer)};
/* Older kernels give an answer the type of its question. */
static const struct type question = {BY_REQUEST(NESTED(question_attributes), &answer)};
static const struct type br_port_msg = {STRUCT(FAMILY(family), UINT(ifindex))};

const struct type type_group_message = {SEQUENCE(&br_port_msg, &change)};
const struct type type_group_question = {SEQUENCE(&br_port_msg, &question)};
