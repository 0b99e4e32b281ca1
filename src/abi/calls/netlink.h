/* The messages of netlink sockets. The macros are for use with abi/row.h. */
#ifndef ABI_CALLS_NETLINK_H
#define ABI_CALLS_NETLINK_H

#include "abi/type.h"

enum netlink_choice { NETLINK_BY_FAMILY, NETLINK_BY_REQUEST, NETLINK_BY_KIND };

/* clang-format off */
/* An entry of a table of messages, attributes or families, with the type of its data. */
#define ATTRIBUTE(number, symbol, of) {.name = #symbol, .value = (number), .type = (of)}
#define KIND(symbol, of) ATTRIBUTE(0, symbol, of)
/* Among flags, the bit that asks for an attribute. */
#define WANTED(number, symbol) {.name = "1<<(" #symbol "-1)", .value = 1 << ((number) - 1)}

/* These go between the braces of a `struct type`. */
#define ATTRIBUTES(table) .kind = TYPE_ATTRIBUTES, .constants = (table)
/* Attributes whose numbers are only their places. */
#define NUMBERED(of) .kind = TYPE_ATTRIBUTES, .members = MEMBERS(VALUE(data, of))
#define SEQUENCE(head, rest) .kind = TYPE_SEQUENCE, .members = MEMBERS(VALUE(first, head), VALUE(second, rest))
/* Choices. If the table has no entry, the type is `.target`. The family is the message's first byte. */
#define BY_FAMILY(table) .kind = TYPE_CHOICE, .count = NETLINK_BY_FAMILY, .constants = (table)
#define BY_REQUEST(request, answer) .kind = TYPE_CHOICE, .count = NETLINK_BY_REQUEST, .target = (answer), .constants = (const struct constant[]){ATTRIBUTE(1, NLM_F_REQUEST, request), END(NULL)}
/* By the text of the earlier attribute that has this number. */
#define BY_KIND(number, table) .kind = TYPE_CHOICE, .count = NETLINK_BY_KIND, LEN(number), .constants = (table)

#define NESTED(table) TYPE(ATTRIBUTES(table))
#define FAMILY(id) VALUE(id, ENUM_OF(1, address_families))
/* clang-format on */

enum { NETLINK_PROTOCOL_LIMIT = 32 };

struct netlink_kind {
    const struct constant *names; /* the table that names its nlmsg_type */
    const struct constant *flags;
    const struct type *payload; /* null if it is not known */
};

struct netlink_kind netlink_kind_of(unsigned protocol, uint16_t type);

extern const struct constant netlink_route_messages[];
extern const struct constant netlink_diagnostic_messages[];
extern const struct constant netlink_netfilter_messages[];
extern const struct constant netlink_attribute_flags[];

extern const struct type type_nlmsghdr;
extern const struct type type_netlink_explanation;
extern const struct type type_link_message;
extern const struct type type_traffic_message;
extern const struct type type_action_message;
extern const struct type type_statistics_request;
extern const struct type type_statistics_answer;
extern const struct type type_neighbour_table_message;
extern const struct type type_group_message;
extern const struct type type_group_question;

extern const struct type type_link_counters;
extern const struct type type_link_address;
extern const struct type type_inet_address;
extern const struct type type_inet6_address;

type_show show_mpls_label;
type_show show_unix_name;
type_show show_transport_info;
type_show show_socket_conditions;

#endif
