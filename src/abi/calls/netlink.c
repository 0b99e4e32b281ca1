/* Netlink's own messages, and which table has those of a protocol. */
#include "abi/calls/netlink.h"

#include "abi/calls/forms.h"
#include "abi/calls/socket.h"
#include "abi/row.h"

#include <string.h>

enum { ROUTE = 0, SOCK_DIAG = 4, XFRM = 6, NETFILTER = 12, GENERIC = 16 };
enum { TYPE_ERROR = 2, TYPE_DONE = 3, FIRST_OF_PROTOCOL = 16 };

static const struct constant explanations[] = {
    NAMED(0, NLMSGERR_ATTR_UNUSED),
    ATTRIBUTE(1, NLMSGERR_ATTR_MSG, &type_string),
    ATTRIBUTE(2, NLMSGERR_ATTR_OFFS, &type_uint),
    NAMED(3, NLMSGERR_ATTR_COOKIE),
    NAMED(4, NLMSGERR_ATTR_POLICY),
    ATTRIBUTE(5, NLMSGERR_ATTR_MISS_TYPE, &type_uint),
    ATTRIBUTE(6, NLMSGERR_ATTR_MISS_NEST, &type_uint),
    END("NLMSGERR_ATTR_???"),
};

const struct type type_netlink_explanation = {ATTRIBUTES(explanations)};

static const struct constant control_types[] = {
    NAMED(1, NLMSG_NOOP),
    NAMED(2, NLMSG_ERROR),
    ATTRIBUTE(3, NLMSG_DONE, TYPE(SEQUENCE(NEGATED_ERROR, &type_netlink_explanation))),
    NAMED(4, NLMSG_OVERRUN),
    END("NLMSG_???"),
};

static const struct constant control_commands[] = {
    NAMED(0, CTRL_CMD_UNSPEC),       NAMED(1, CTRL_CMD_NEWFAMILY),
    NAMED(2, CTRL_CMD_DELFAMILY),    NAMED(3, CTRL_CMD_GETFAMILY),
    NAMED(4, CTRL_CMD_NEWOPS),       NAMED(5, CTRL_CMD_DELOPS),
    NAMED(6, CTRL_CMD_GETOPS),       NAMED(7, CTRL_CMD_NEWMCAST_GRP),
    NAMED(8, CTRL_CMD_DELMCAST_GRP), NAMED(9, CTRL_CMD_GETMCAST_GRP),
    NAMED(10, CTRL_CMD_GETPOLICY),   END("CTRL_CMD_???"),
};
static const struct constant operation_flags[] = {
    NAMED(0x1, GENL_ADMIN_PERM),      NAMED(0x2, GENL_CMD_CAP_DO),
    NAMED(0x4, GENL_CMD_CAP_DUMP),    NAMED(0x8, GENL_CMD_CAP_HASPOL),
    NAMED(0x10, GENL_UNS_ADMIN_PERM), END("GENL_???"),
};
static const struct constant operation_attributes[] = {
    NAMED(0, CTRL_ATTR_OP_UNSPEC),
    ATTRIBUTE(1, CTRL_ATTR_OP_ID, &type_uint),
    ATTRIBUTE(2, CTRL_ATTR_OP_FLAGS, FLAGS_OF(4, operation_flags)),
    END("CTRL_ATTR_OP_???"),
};
static const struct constant group_attributes[] = {
    NAMED(0, CTRL_ATTR_MCAST_GRP_UNSPEC),
    ATTRIBUTE(1, CTRL_ATTR_MCAST_GRP_NAME, &type_string),
    ATTRIBUTE(2, CTRL_ATTR_MCAST_GRP_ID, &type_uint),
    END("CTRL_ATTR_MCAST_GRP_???"),
};

static const struct type operations = {NUMBERED(NESTED(operation_attributes))};
static const struct type groups = {NUMBERED(NESTED(group_attributes))};

static const struct constant family_attributes[] = {
    NAMED(0, CTRL_ATTR_UNSPEC),
    ATTRIBUTE(1, CTRL_ATTR_FAMILY_ID, &type_u16),
    ATTRIBUTE(2, CTRL_ATTR_FAMILY_NAME, &type_string),
    ATTRIBUTE(3, CTRL_ATTR_VERSION, &type_uint),
    ATTRIBUTE(4, CTRL_ATTR_HDRSIZE, &type_uint),
    ATTRIBUTE(5, CTRL_ATTR_MAXATTR, &type_uint),
    ATTRIBUTE(6, CTRL_ATTR_OPS, &operations),
    ATTRIBUTE(7, CTRL_ATTR_MCAST_GROUPS, &groups),
    NAMED(8, CTRL_ATTR_POLICY),
    NAMED(9, CTRL_ATTR_OP_POLICY),
    ATTRIBUTE(10, CTRL_ATTR_OP, &type_uint),
    END("CTRL_ATTR_???"),
};

static const struct type genlmsghdr = {STRUCT(U8(cmd), U8(version), RESERVED(reserved, 2))};
static const struct type control_header = {
    STRUCT(VALUE(cmd, ENUM_OF(1, control_commands)), U8(version), RESERVED(reserved, 2))};

/* The others get their numbers when their drivers load. */
static const struct constant generic_types[] = {
    ATTRIBUTE(16, GENL_ID_CTRL, TYPE(SEQUENCE(&control_header, NESTED(family_attributes)))),
    END(NULL),
};

/* Their bodies hold keys, which the string limit keeps out of listings and recordings. */
static const struct constant ipsec_types[] = {
    NAMED(16, XFRM_MSG_NEWSA),      NAMED(17, XFRM_MSG_DELSA),
    NAMED(18, XFRM_MSG_GETSA),      NAMED(19, XFRM_MSG_NEWPOLICY),
    NAMED(20, XFRM_MSG_DELPOLICY),  NAMED(21, XFRM_MSG_GETPOLICY),
    NAMED(22, XFRM_MSG_ALLOCSPI),   NAMED(23, XFRM_MSG_ACQUIRE),
    NAMED(24, XFRM_MSG_EXPIRE),     NAMED(25, XFRM_MSG_UPDPOLICY),
    NAMED(26, XFRM_MSG_UPDSA),      NAMED(27, XFRM_MSG_POLEXPIRE),
    NAMED(28, XFRM_MSG_FLUSHSA),    NAMED(29, XFRM_MSG_FLUSHPOLICY),
    NAMED(30, XFRM_MSG_NEWAE),      NAMED(31, XFRM_MSG_GETAE),
    NAMED(32, XFRM_MSG_REPORT),     NAMED(33, XFRM_MSG_MIGRATE),
    NAMED(34, XFRM_MSG_NEWSADINFO), NAMED(35, XFRM_MSG_GETSADINFO),
    NAMED(36, XFRM_MSG_NEWSPDINFO), NAMED(37, XFRM_MSG_GETSPDINFO),
    NAMED(38, XFRM_MSG_MAPPING),    NAMED(39, XFRM_MSG_SETDEFAULT),
    NAMED(40, XFRM_MSG_GETDEFAULT), END("XFRM_MSG_???"),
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

const struct type type_nlmsghdr = {
    STRUCT(UINT(nlmsg_len), U16(nlmsg_type), U16(nlmsg_flags), UINT(nlmsg_seq), PID(nlmsg_pid))};
const struct type type_link_address = {
    .kind = TYPE_BLOB, .count = 32, .show = show_hardware_address};
const struct type type_inet_address = {.kind = TYPE_BLOB,
                                       .count = 4,
                                       .members =
                                           MEMBERS(VALUE(address, BLOB(4, show_inet_address))),
                                       .show = show_by_size};
const struct type type_inet6_address = {.kind = TYPE_BLOB,
                                        .count = 16,
                                        .members =
                                            MEMBERS(VALUE(address, BLOB(16, show_inet6_address))),
                                        .show = show_by_size};

/* The upper flags mean something else for each verb. */
static const struct constant *flags_of_message(const char *name)
{
    if (strstr(name, "NEW"))
        return new_flags;
    if (strstr(name, "DEL") || strstr(name, "MSG_DESTROY"))
        return delete_flags;
    return strstr(name, "GET") || strstr(name, "DIAG") || strstr(name, "GENL") ? get_flags
                                                                               : plain_flags;
}

struct netlink_kind netlink_kind_of(unsigned protocol, uint16_t type)
{
    static const struct constant no_names[] = {END(NULL)};
    static const struct constant *const tables[NETLINK_PROTOCOL_LIMIT] = {
        [ROUTE] = netlink_route_messages,
        [SOCK_DIAG] = netlink_diagnostic_messages,
        [XFRM] = ipsec_types,
        [NETFILTER] = netlink_netfilter_messages,
        [GENERIC] = generic_types,
    };
    const struct constant *names = type < FIRST_OF_PROTOCOL ? control_types
                                   : tables[protocol]       ? tables[protocol]
                                                            : no_names;
    const struct constant *message = constant_find(names, type);

    if (!message->name)
        return (struct netlink_kind){names, plain_flags,
                                     names == generic_types ? &genlmsghdr : NULL};
    if (type == TYPE_ERROR || type == TYPE_DONE)
        return (struct netlink_kind){names, acknowledgement_flags, message->type};
    return (struct netlink_kind){names, flags_of_message(message->name), message->type};
}
