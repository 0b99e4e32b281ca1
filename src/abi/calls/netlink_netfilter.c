/* The messages of NETLINK_NETFILTER that nftables has. Their numbers are in network order. */
#include "abi/calls/forms.h"
#include "abi/calls/netlink.h"
#include "abi/row.h"

static const struct constant families[] = {
    NAMED(0, NFPROTO_UNSPEC), NAMED(1, NFPROTO_INET),   NAMED(2, NFPROTO_IPV4),
    NAMED(3, NFPROTO_ARP),    NAMED(5, NFPROTO_NETDEV), NAMED(7, NFPROTO_BRIDGE),
    NAMED(10, NFPROTO_IPV6),  END("NFPROTO_???"),
};
static const struct constant verdicts[] = {
    NAMED(0, NF_DROP),
    NAMED(1, NF_ACCEPT),
    NAMED(2, NF_STOLEN),
    NAMED(3, NF_QUEUE),
    NAMED(4, NF_REPEAT),
    NAMED(0xffffffff, NFT_CONTINUE),
    NAMED(0xfffffffe, NFT_BREAK),
    NAMED(0xfffffffd, NFT_JUMP),
    NAMED(0xfffffffc, NFT_GOTO),
    NAMED(0xfffffffb, NFT_RETURN),
    END(NULL),
};
static const struct constant table_flags[] = {
    NAMED(0x1, NFT_TABLE_F_DORMANT),
    NAMED(0x2, NFT_TABLE_F_OWNER),
    NAMED(0x4, NFT_TABLE_F_PERSIST),
    END("NFT_TABLE_F_???"),
};
static const struct constant chain_flags[] = {
    NAMED(0x1, NFT_CHAIN_BASE),
    NAMED(0x2, NFT_CHAIN_HW_OFFLOAD),
    NAMED(0x4, NFT_CHAIN_BINDING),
    END("NFT_CHAIN_???"),
};
static const struct constant set_flags[] = {
    NAMED(0x1, NFT_SET_ANONYMOUS), NAMED(0x2, NFT_SET_CONSTANT),
    NAMED(0x4, NFT_SET_INTERVAL),  NAMED(0x8, NFT_SET_MAP),
    NAMED(0x10, NFT_SET_TIMEOUT),  NAMED(0x20, NFT_SET_EVAL),
    NAMED(0x40, NFT_SET_OBJECT),   NAMED(0x80, NFT_SET_CONCAT),
    NAMED(0x100, NFT_SET_EXPR),    END("NFT_SET_???"),
};
static const struct constant comparisons[] = {
    NAMED(0, NFT_CMP_EQ), NAMED(1, NFT_CMP_NEQ), NAMED(2, NFT_CMP_LT), NAMED(3, NFT_CMP_LTE),
    NAMED(4, NFT_CMP_GT), NAMED(5, NFT_CMP_GTE), END("NFT_CMP_???"),
};
static const struct constant headers[] = {
    NAMED(0, NFT_PAYLOAD_LL_HEADER),        NAMED(1, NFT_PAYLOAD_NETWORK_HEADER),
    NAMED(2, NFT_PAYLOAD_TRANSPORT_HEADER), NAMED(3, NFT_PAYLOAD_INNER_HEADER),
    NAMED(4, NFT_PAYLOAD_TUN_HEADER),       END("NFT_PAYLOAD_???"),
};
static const struct constant meta_keys[] = {
    NAMED(0, NFT_META_LEN),
    NAMED(1, NFT_META_PROTOCOL),
    NAMED(2, NFT_META_PRIORITY),
    NAMED(3, NFT_META_MARK),
    NAMED(4, NFT_META_IIF),
    NAMED(5, NFT_META_OIF),
    NAMED(6, NFT_META_IIFNAME),
    NAMED(7, NFT_META_OIFNAME),
    NAMED(8, NFT_META_IFTYPE),
    NAMED(9, NFT_META_OIFTYPE),
    NAMED(10, NFT_META_SKUID),
    NAMED(11, NFT_META_SKGID),
    NAMED(12, NFT_META_NFTRACE),
    NAMED(13, NFT_META_RTCLASSID),
    NAMED(14, NFT_META_SECMARK),
    NAMED(15, NFT_META_NFPROTO),
    NAMED(16, NFT_META_L4PROTO),
    NAMED(17, NFT_META_BRI_IIFNAME),
    NAMED(18, NFT_META_BRI_OIFNAME),
    NAMED(19, NFT_META_PKTTYPE),
    NAMED(20, NFT_META_CPU),
    NAMED(21, NFT_META_IIFGROUP),
    NAMED(22, NFT_META_OIFGROUP),
    NAMED(23, NFT_META_CGROUP),
    NAMED(24, NFT_META_PRANDOM),
    NAMED(25, NFT_META_SECPATH),
    NAMED(26, NFT_META_IIFKIND),
    NAMED(27, NFT_META_OIFKIND),
    NAMED(28, NFT_META_BRI_IIFPVID),
    NAMED(29, NFT_META_BRI_IIFVPROTO),
    NAMED(30, NFT_META_TIME_NS),
    NAMED(31, NFT_META_TIME_DAY),
    NAMED(32, NFT_META_TIME_HOUR),
    NAMED(33, NFT_META_SDIF),
    NAMED(34, NFT_META_SDIFNAME),
    NAMED(35, NFT_META_BRI_BROUTE),
    END("NFT_META_???"),
};
static const struct constant tracking_keys[] = {
    NAMED(0, NFT_CT_STATE),      NAMED(1, NFT_CT_DIRECTION),  NAMED(2, NFT_CT_STATUS),
    NAMED(3, NFT_CT_MARK),       NAMED(4, NFT_CT_SECMARK),    NAMED(5, NFT_CT_EXPIRATION),
    NAMED(6, NFT_CT_HELPER),     NAMED(7, NFT_CT_L3PROTOCOL), NAMED(8, NFT_CT_SRC),
    NAMED(9, NFT_CT_DST),        NAMED(10, NFT_CT_PROTOCOL),  NAMED(11, NFT_CT_PROTO_SRC),
    NAMED(12, NFT_CT_PROTO_DST), NAMED(13, NFT_CT_LABELS),    NAMED(14, NFT_CT_PKTS),
    NAMED(15, NFT_CT_BYTES),     NAMED(16, NFT_CT_AVGPKT),    NAMED(17, NFT_CT_ZONE),
    NAMED(18, NFT_CT_EVENTMASK), NAMED(19, NFT_CT_SRC_IP),    NAMED(20, NFT_CT_DST_IP),
    NAMED(21, NFT_CT_SRC_IP6),   NAMED(22, NFT_CT_DST_IP6),   NAMED(23, NFT_CT_ID),
    END("NFT_CT_???"),
};

static const struct type be16 = {.size = 2, .target = &type_u16, .show = show_network_order};
static const struct type be32 = {.size = 4, .target = &type_uint, .show = show_network_order};
static const struct type be64 = {.size = 8, .target = &type_u64, .show = show_network_order};
static const struct type priority = {.size = 4, .target = &type_int, .show = show_network_order};
static const struct type expression;

static const struct constant verdict_attributes[] = {
    NAMED(0, NFTA_VERDICT_UNSPEC),
    ATTRIBUTE(1, NFTA_VERDICT_CODE, NETWORK_ORDER(4, ENUM_OF(4, verdicts))),
    ATTRIBUTE(2, NFTA_VERDICT_CHAIN, &type_string),
    ATTRIBUTE(3, NFTA_VERDICT_CHAIN_ID, &be32),
    END("NFTA_VERDICT_???"),
};
static const struct constant data_attributes[] = {
    NAMED(0, NFTA_DATA_UNSPEC),
    NAMED(1, NFTA_DATA_VALUE),
    ATTRIBUTE(2, NFTA_DATA_VERDICT, NESTED(verdict_attributes)),
    END("NFTA_DATA_???"),
};
static const struct constant expression_list[] = {
    NAMED(0, NFTA_LIST_UNSPEC),
    ATTRIBUTE(1, NFTA_LIST_ELEM, &expression),
    END("NFTA_LIST_???"),
};

static const struct type data = {ATTRIBUTES(data_attributes)};
static const struct type expressions = {ATTRIBUTES(expression_list)};

static const struct constant bitwise[] = {
    NAMED(0, NFTA_BITWISE_UNSPEC),           ATTRIBUTE(1, NFTA_BITWISE_SREG, &be32),
    ATTRIBUTE(2, NFTA_BITWISE_DREG, &be32),  ATTRIBUTE(3, NFTA_BITWISE_LEN, &be32),
    ATTRIBUTE(4, NFTA_BITWISE_MASK, &data),  ATTRIBUTE(5, NFTA_BITWISE_XOR, &data),
    ATTRIBUTE(6, NFTA_BITWISE_OP, &be32),    ATTRIBUTE(7, NFTA_BITWISE_DATA, &data),
    ATTRIBUTE(8, NFTA_BITWISE_SREG2, &be32), END("NFTA_BITWISE_???"),
};
static const struct constant comparison[] = {
    NAMED(0, NFTA_CMP_UNSPEC),
    ATTRIBUTE(1, NFTA_CMP_SREG, &be32),
    ATTRIBUTE(2, NFTA_CMP_OP, NETWORK_ORDER(4, ENUM_OF(4, comparisons))),
    ATTRIBUTE(3, NFTA_CMP_DATA, &data),
    END("NFTA_CMP_???"),
};
static const struct constant counter[] = {
    NAMED(0, NFTA_COUNTER_UNSPEC),
    ATTRIBUTE(1, NFTA_COUNTER_BYTES, &be64),
    ATTRIBUTE(2, NFTA_COUNTER_PACKETS, &be64),
    NAMED(3, NFTA_COUNTER_PAD),
    END("NFTA_COUNTER_???"),
};
static const struct constant tracking[] = {
    NAMED(0, NFTA_CT_UNSPEC),
    ATTRIBUTE(1, NFTA_CT_DREG, &be32),
    ATTRIBUTE(2, NFTA_CT_KEY, NETWORK_ORDER(4, ENUM_OF(4, tracking_keys))),
    ATTRIBUTE(3, NFTA_CT_DIRECTION, &type_u8),
    ATTRIBUTE(4, NFTA_CT_SREG, &be32),
    END("NFTA_CT_???"),
};
static const struct constant dynamic_set[] = {
    NAMED(0, NFTA_DYNSET_UNSPEC),
    ATTRIBUTE(1, NFTA_DYNSET_SET_NAME, &type_string),
    ATTRIBUTE(2, NFTA_DYNSET_SET_ID, &be32),
    ATTRIBUTE(3, NFTA_DYNSET_OP, &be32),
    ATTRIBUTE(4, NFTA_DYNSET_SREG_KEY, &be32),
    ATTRIBUTE(5, NFTA_DYNSET_SREG_DATA, &be32),
    ATTRIBUTE(6, NFTA_DYNSET_TIMEOUT, &be64),
    ATTRIBUTE(7, NFTA_DYNSET_EXPR, &expression),
    NAMED(8, NFTA_DYNSET_PAD),
    ATTRIBUTE(9, NFTA_DYNSET_FLAGS, &be32),
    ATTRIBUTE(10, NFTA_DYNSET_EXPRESSIONS, &expressions),
    END("NFTA_DYNSET_???"),
};
static const struct constant immediate[] = {
    NAMED(0, NFTA_IMMEDIATE_UNSPEC),
    ATTRIBUTE(1, NFTA_IMMEDIATE_DREG, &be32),
    ATTRIBUTE(2, NFTA_IMMEDIATE_DATA, &data),
    END("NFTA_IMMEDIATE_???"),
};
static const struct constant limit[] = {
    NAMED(0, NFTA_LIMIT_UNSPEC),
    ATTRIBUTE(1, NFTA_LIMIT_RATE, &be64),
    ATTRIBUTE(2, NFTA_LIMIT_UNIT, &be64),
    ATTRIBUTE(3, NFTA_LIMIT_BURST, &be32),
    ATTRIBUTE(4, NFTA_LIMIT_TYPE, &be32),
    ATTRIBUTE(5, NFTA_LIMIT_FLAGS, &be32),
    NAMED(6, NFTA_LIMIT_PAD),
    END("NFTA_LIMIT_???"),
};
static const struct constant logging[] = {
    NAMED(0, NFTA_LOG_UNSPEC),
    ATTRIBUTE(1, NFTA_LOG_GROUP, &be16),
    ATTRIBUTE(2, NFTA_LOG_PREFIX, &type_string),
    ATTRIBUTE(3, NFTA_LOG_SNAPLEN, &be32),
    ATTRIBUTE(4, NFTA_LOG_QTHRESHOLD, &be16),
    ATTRIBUTE(5, NFTA_LOG_LEVEL, &be32),
    ATTRIBUTE(6, NFTA_LOG_FLAGS, &be32),
    END("NFTA_LOG_???"),
};
static const struct constant lookup[] = {
    NAMED(0, NFTA_LOOKUP_UNSPEC),
    ATTRIBUTE(1, NFTA_LOOKUP_SET, &type_string),
    ATTRIBUTE(2, NFTA_LOOKUP_SREG, &be32),
    ATTRIBUTE(3, NFTA_LOOKUP_DREG, &be32),
    ATTRIBUTE(4, NFTA_LOOKUP_SET_ID, &be32),
    ATTRIBUTE(5, NFTA_LOOKUP_FLAGS, &be32),
    END("NFTA_LOOKUP_???"),
};
static const struct constant masquerade[] = {
    NAMED(0, NFTA_MASQ_UNSPEC),
    ATTRIBUTE(1, NFTA_MASQ_FLAGS, &be32),
    ATTRIBUTE(2, NFTA_MASQ_REG_PROTO_MIN, &be32),
    ATTRIBUTE(3, NFTA_MASQ_REG_PROTO_MAX, &be32),
    END("NFTA_MASQ_???"),
};
static const struct constant meta[] = {
    NAMED(0, NFTA_META_UNSPEC),
    ATTRIBUTE(1, NFTA_META_DREG, &be32),
    ATTRIBUTE(2, NFTA_META_KEY, NETWORK_ORDER(4, ENUM_OF(4, meta_keys))),
    ATTRIBUTE(3, NFTA_META_SREG, &be32),
    END("NFTA_META_???"),
};
static const struct constant translation[] = {
    NAMED(0, NFTA_NAT_UNSPEC),
    ATTRIBUTE(1, NFTA_NAT_TYPE, &be32),
    ATTRIBUTE(2, NFTA_NAT_FAMILY, NETWORK_ORDER(4, ENUM_OF(4, families))),
    ATTRIBUTE(3, NFTA_NAT_REG_ADDR_MIN, &be32),
    ATTRIBUTE(4, NFTA_NAT_REG_ADDR_MAX, &be32),
    ATTRIBUTE(5, NFTA_NAT_REG_PROTO_MIN, &be32),
    ATTRIBUTE(6, NFTA_NAT_REG_PROTO_MAX, &be32),
    ATTRIBUTE(7, NFTA_NAT_FLAGS, &be32),
    END("NFTA_NAT_???"),
};
static const struct constant payload[] = {
    NAMED(0, NFTA_PAYLOAD_UNSPEC),
    ATTRIBUTE(1, NFTA_PAYLOAD_DREG, &be32),
    ATTRIBUTE(2, NFTA_PAYLOAD_BASE, NETWORK_ORDER(4, ENUM_OF(4, headers))),
    ATTRIBUTE(3, NFTA_PAYLOAD_OFFSET, &be32),
    ATTRIBUTE(4, NFTA_PAYLOAD_LEN, &be32),
    ATTRIBUTE(5, NFTA_PAYLOAD_SREG, &be32),
    ATTRIBUTE(6, NFTA_PAYLOAD_CSUM_TYPE, &be32),
    ATTRIBUTE(7, NFTA_PAYLOAD_CSUM_OFFSET, &be32),
    ATTRIBUTE(8, NFTA_PAYLOAD_CSUM_FLAGS, &be32),
    END("NFTA_PAYLOAD_???"),
};
static const struct constant range[] = {
    NAMED(0, NFTA_RANGE_UNSPEC),
    ATTRIBUTE(1, NFTA_RANGE_SREG, &be32),
    ATTRIBUTE(2, NFTA_RANGE_OP, &be32),
    ATTRIBUTE(3, NFTA_RANGE_FROM_DATA, &data),
    ATTRIBUTE(4, NFTA_RANGE_TO_DATA, &data),
    END("NFTA_RANGE_???"),
};
static const struct constant redirection[] = {
    NAMED(0, NFTA_REDIR_UNSPEC),
    ATTRIBUTE(1, NFTA_REDIR_REG_PROTO_MIN, &be32),
    ATTRIBUTE(2, NFTA_REDIR_REG_PROTO_MAX, &be32),
    ATTRIBUTE(3, NFTA_REDIR_FLAGS, &be32),
    END("NFTA_REDIR_???"),
};
static const struct constant rejection[] = {
    NAMED(0, NFTA_REJECT_UNSPEC),
    ATTRIBUTE(1, NFTA_REJECT_TYPE, &be32),
    ATTRIBUTE(2, NFTA_REJECT_ICMP_CODE, &type_u8),
    END("NFTA_REJECT_???"),
};
static const struct constant expression_kinds[] = {
    KIND(bitwise, NESTED(bitwise)),
    KIND(cmp, NESTED(comparison)),
    KIND(counter, NESTED(counter)),
    KIND(ct, NESTED(tracking)),
    KIND(dynset, NESTED(dynamic_set)),
    KIND(immediate, NESTED(immediate)),
    KIND(limit, NESTED(limit)),
    KIND(log, NESTED(logging)),
    KIND(lookup, NESTED(lookup)),
    KIND(masq, NESTED(masquerade)),
    KIND(meta, NESTED(meta)),
    KIND(nat, NESTED(translation)),
    KIND(payload, NESTED(payload)),
    KIND(range, NESTED(range)),
    KIND(redir, NESTED(redirection)),
    KIND(reject, NESTED(rejection)),
    END(NULL),
};

static const struct type expression_data = {BY_KIND(1, expression_kinds)};

static const struct constant expression_attributes[] = {
    NAMED(0, NFTA_EXPR_UNSPEC),
    ATTRIBUTE(1, NFTA_EXPR_NAME, &type_string),
    ATTRIBUTE(2, NFTA_EXPR_DATA, &expression_data),
    END("NFTA_EXPR_???"),
};

static const struct type expression = {ATTRIBUTES(expression_attributes)};

static const struct constant devices[] = {
    NAMED(0, NFTA_DEVICE_UNSPEC),
    ATTRIBUTE(1, NFTA_DEVICE_NAME, &type_string),
    ATTRIBUTE(2, NFTA_DEVICE_PREFIX, &type_string),
    END("NFTA_DEVICE_???"),
};
static const struct constant hook[] = {
    NAMED(0, NFTA_HOOK_UNSPEC),
    ATTRIBUTE(1, NFTA_HOOK_HOOKNUM, &be32),
    ATTRIBUTE(2, NFTA_HOOK_PRIORITY, &priority),
    ATTRIBUTE(3, NFTA_HOOK_DEV, &type_string),
    ATTRIBUTE(4, NFTA_HOOK_DEVS, NESTED(devices)),
    END("NFTA_HOOK_???"),
};
static const struct constant flowtable_hook[] = {
    NAMED(0, NFTA_FLOWTABLE_HOOK_UNSPEC),
    ATTRIBUTE(1, NFTA_FLOWTABLE_HOOK_NUM, &be32),
    ATTRIBUTE(2, NFTA_FLOWTABLE_HOOK_PRIORITY, &priority),
    ATTRIBUTE(3, NFTA_FLOWTABLE_HOOK_DEVS, NESTED(devices)),
    END("NFTA_FLOWTABLE_HOOK_???"),
};
static const struct constant description[] = {
    NAMED(0, NFTA_SET_DESC_UNSPEC),
    ATTRIBUTE(1, NFTA_SET_DESC_SIZE, &be32),
    NAMED(2, NFTA_SET_DESC_CONCAT),
    END("NFTA_SET_DESC_???"),
};
static const struct constant element[] = {
    NAMED(0, NFTA_SET_ELEM_UNSPEC),
    ATTRIBUTE(1, NFTA_SET_ELEM_KEY, &data),
    ATTRIBUTE(2, NFTA_SET_ELEM_DATA, &data),
    ATTRIBUTE(3, NFTA_SET_ELEM_FLAGS, &be32),
    ATTRIBUTE(4, NFTA_SET_ELEM_TIMEOUT, &be64),
    ATTRIBUTE(5, NFTA_SET_ELEM_EXPIRATION, &be64),
    NAMED(6, NFTA_SET_ELEM_USERDATA),
    ATTRIBUTE(7, NFTA_SET_ELEM_EXPR, &expression),
    NAMED(8, NFTA_SET_ELEM_PAD),
    ATTRIBUTE(9, NFTA_SET_ELEM_OBJREF, &type_string),
    ATTRIBUTE(10, NFTA_SET_ELEM_KEY_END, &data),
    ATTRIBUTE(11, NFTA_SET_ELEM_EXPRESSIONS, &expressions),
    END("NFTA_SET_ELEM_???"),
};

static const struct type element_list = {NUMBERED(NESTED(element))};

static const struct constant table_attributes[] = {
    NAMED(0, NFTA_TABLE_UNSPEC),
    ATTRIBUTE(1, NFTA_TABLE_NAME, &type_string),
    ATTRIBUTE(2, NFTA_TABLE_FLAGS, NETWORK_ORDER(4, FLAGS_OF(4, table_flags))),
    ATTRIBUTE(3, NFTA_TABLE_USE, &be32),
    ATTRIBUTE(4, NFTA_TABLE_HANDLE, &be64),
    NAMED(5, NFTA_TABLE_PAD),
    NAMED(6, NFTA_TABLE_USERDATA),
    ATTRIBUTE(7, NFTA_TABLE_OWNER, &be32),
    END("NFTA_TABLE_???"),
};
static const struct constant chain_attributes[] = {
    NAMED(0, NFTA_CHAIN_UNSPEC),
    ATTRIBUTE(1, NFTA_CHAIN_TABLE, &type_string),
    ATTRIBUTE(2, NFTA_CHAIN_HANDLE, &be64),
    ATTRIBUTE(3, NFTA_CHAIN_NAME, &type_string),
    ATTRIBUTE(4, NFTA_CHAIN_HOOK, NESTED(hook)),
    ATTRIBUTE(5, NFTA_CHAIN_POLICY, NETWORK_ORDER(4, ENUM_OF(4, verdicts))),
    ATTRIBUTE(6, NFTA_CHAIN_USE, &be32),
    ATTRIBUTE(7, NFTA_CHAIN_TYPE, &type_string),
    ATTRIBUTE(8, NFTA_CHAIN_COUNTERS, NESTED(counter)),
    NAMED(9, NFTA_CHAIN_PAD),
    ATTRIBUTE(10, NFTA_CHAIN_FLAGS, NETWORK_ORDER(4, FLAGS_OF(4, chain_flags))),
    ATTRIBUTE(11, NFTA_CHAIN_ID, &be32),
    NAMED(12, NFTA_CHAIN_USERDATA),
    END("NFTA_CHAIN_???"),
};
static const struct constant rule_attributes[] = {
    NAMED(0, NFTA_RULE_UNSPEC),
    ATTRIBUTE(1, NFTA_RULE_TABLE, &type_string),
    ATTRIBUTE(2, NFTA_RULE_CHAIN, &type_string),
    ATTRIBUTE(3, NFTA_RULE_HANDLE, &be64),
    ATTRIBUTE(4, NFTA_RULE_EXPRESSIONS, &expressions),
    NAMED(5, NFTA_RULE_COMPAT),
    ATTRIBUTE(6, NFTA_RULE_POSITION, &be64),
    NAMED(7, NFTA_RULE_USERDATA),
    NAMED(8, NFTA_RULE_PAD),
    ATTRIBUTE(9, NFTA_RULE_ID, &be32),
    ATTRIBUTE(10, NFTA_RULE_POSITION_ID, &be32),
    ATTRIBUTE(11, NFTA_RULE_CHAIN_ID, &be32),
    END("NFTA_RULE_???"),
};
static const struct constant set_attributes[] = {
    NAMED(0, NFTA_SET_UNSPEC),
    ATTRIBUTE(1, NFTA_SET_TABLE, &type_string),
    ATTRIBUTE(2, NFTA_SET_NAME, &type_string),
    ATTRIBUTE(3, NFTA_SET_FLAGS, NETWORK_ORDER(4, FLAGS_OF(4, set_flags))),
    ATTRIBUTE(4, NFTA_SET_KEY_TYPE, &be32),
    ATTRIBUTE(5, NFTA_SET_KEY_LEN, &be32),
    ATTRIBUTE(6, NFTA_SET_DATA_TYPE, &be32),
    ATTRIBUTE(7, NFTA_SET_DATA_LEN, &be32),
    ATTRIBUTE(8, NFTA_SET_POLICY, &be32),
    ATTRIBUTE(9, NFTA_SET_DESC, NESTED(description)),
    ATTRIBUTE(10, NFTA_SET_ID, &be32),
    ATTRIBUTE(11, NFTA_SET_TIMEOUT, &be64),
    ATTRIBUTE(12, NFTA_SET_GC_INTERVAL, &be32),
    NAMED(13, NFTA_SET_USERDATA),
    NAMED(14, NFTA_SET_PAD),
    ATTRIBUTE(15, NFTA_SET_OBJ_TYPE, &be32),
    ATTRIBUTE(16, NFTA_SET_HANDLE, &be64),
    ATTRIBUTE(17, NFTA_SET_EXPR, &expression),
    ATTRIBUTE(18, NFTA_SET_EXPRESSIONS, &expressions),
    ATTRIBUTE(19, NFTA_SET_TYPE, &type_string),
    ATTRIBUTE(20, NFTA_SET_COUNT, &be32),
    END("NFTA_SET_???"),
};
static const struct constant list_attributes[] = {
    NAMED(0, NFTA_SET_ELEM_LIST_UNSPEC),
    ATTRIBUTE(1, NFTA_SET_ELEM_LIST_TABLE, &type_string),
    ATTRIBUTE(2, NFTA_SET_ELEM_LIST_SET, &type_string),
    ATTRIBUTE(3, NFTA_SET_ELEM_LIST_ELEMENTS, &element_list),
    ATTRIBUTE(4, NFTA_SET_ELEM_LIST_SET_ID, &be32),
    END("NFTA_SET_ELEM_LIST_???"),
};
static const struct constant generation_attributes[] = {
    NAMED(0, NFTA_GEN_UNSPEC),
    ATTRIBUTE(1, NFTA_GEN_ID, &be32),
    ATTRIBUTE(2, NFTA_GEN_PROC_PID, &be32),
    ATTRIBUTE(3, NFTA_GEN_PROC_NAME, &type_string),
    END("NFTA_GEN_???"),
};
static const struct constant object_attributes[] = {
    NAMED(0, NFTA_OBJ_UNSPEC),
    ATTRIBUTE(1, NFTA_OBJ_TABLE, &type_string),
    ATTRIBUTE(2, NFTA_OBJ_NAME, &type_string),
    ATTRIBUTE(3, NFTA_OBJ_TYPE, &be32),
    NAMED(4, NFTA_OBJ_DATA),
    ATTRIBUTE(5, NFTA_OBJ_USE, &be32),
    ATTRIBUTE(6, NFTA_OBJ_HANDLE, &be64),
    NAMED(7, NFTA_OBJ_PAD),
    NAMED(8, NFTA_OBJ_USERDATA),
    END("NFTA_OBJ_???"),
};
static const struct constant flowtable_attributes[] = {
    NAMED(0, NFTA_FLOWTABLE_UNSPEC),
    ATTRIBUTE(1, NFTA_FLOWTABLE_TABLE, &type_string),
    ATTRIBUTE(2, NFTA_FLOWTABLE_NAME, &type_string),
    ATTRIBUTE(3, NFTA_FLOWTABLE_HOOK, NESTED(flowtable_hook)),
    ATTRIBUTE(4, NFTA_FLOWTABLE_USE, &be32),
    ATTRIBUTE(5, NFTA_FLOWTABLE_HANDLE, &be64),
    NAMED(6, NFTA_FLOWTABLE_PAD),
    ATTRIBUTE(7, NFTA_FLOWTABLE_FLAGS, &be32),
    END("NFTA_FLOWTABLE_???"),
};
static const struct constant batch_attributes[] = {
    NAMED(0, NFNL_BATCH_UNSPEC),
    ATTRIBUTE(1, NFNL_BATCH_GENID, &be32),
    END("NFNL_BATCH_???"),
};

static const struct constant versions[] = {NAMED(0, NFNETLINK_V0), END("NFNETLINK_???")};

static const struct type nfgenmsg = {STRUCT(VALUE(nfgen_family, ENUM_OF(1, families)),
                                            VALUE(version, ENUM_OF(1, versions)),
                                            VALUE(res_id, &be16))};
static const struct type table = {SEQUENCE(&nfgenmsg, NESTED(table_attributes))};
static const struct type chain = {SEQUENCE(&nfgenmsg, NESTED(chain_attributes))};
static const struct type rule = {SEQUENCE(&nfgenmsg, NESTED(rule_attributes))};
static const struct type set = {SEQUENCE(&nfgenmsg, NESTED(set_attributes))};
static const struct type elements = {SEQUENCE(&nfgenmsg, NESTED(list_attributes))};
static const struct type generation = {SEQUENCE(&nfgenmsg, NESTED(generation_attributes))};
static const struct type object = {SEQUENCE(&nfgenmsg, NESTED(object_attributes))};
static const struct type flowtable = {SEQUENCE(&nfgenmsg, NESTED(flowtable_attributes))};
static const struct type batch = {SEQUENCE(&nfgenmsg, NESTED(batch_attributes))};

/* clang-format off */
#define NFTABLES(number, symbol, of) {.name = "NFNL_SUBSYS_NFTABLES<<8|" #symbol, .value = 10 << 8 | (number), .type = (of)}
/* clang-format on */

const struct constant netlink_netfilter_messages[] = {
    ATTRIBUTE(16, NFNL_MSG_BATCH_BEGIN, &batch),
    ATTRIBUTE(17, NFNL_MSG_BATCH_END, &batch),
    NFTABLES(0, NFT_MSG_NEWTABLE, &table),
    NFTABLES(1, NFT_MSG_GETTABLE, &table),
    NFTABLES(2, NFT_MSG_DELTABLE, &table),
    NFTABLES(3, NFT_MSG_NEWCHAIN, &chain),
    NFTABLES(4, NFT_MSG_GETCHAIN, &chain),
    NFTABLES(5, NFT_MSG_DELCHAIN, &chain),
    NFTABLES(6, NFT_MSG_NEWRULE, &rule),
    NFTABLES(7, NFT_MSG_GETRULE, &rule),
    NFTABLES(8, NFT_MSG_DELRULE, &rule),
    NFTABLES(9, NFT_MSG_NEWSET, &set),
    NFTABLES(10, NFT_MSG_GETSET, &set),
    NFTABLES(11, NFT_MSG_DELSET, &set),
    NFTABLES(12, NFT_MSG_NEWSETELEM, &elements),
    NFTABLES(13, NFT_MSG_GETSETELEM, &elements),
    NFTABLES(14, NFT_MSG_DELSETELEM, &elements),
    NFTABLES(15, NFT_MSG_NEWGEN, &generation),
    NFTABLES(16, NFT_MSG_GETGEN, &generation),
    NFTABLES(17, NFT_MSG_TRACE, &nfgenmsg),
    NFTABLES(18, NFT_MSG_NEWOBJ, &object),
    NFTABLES(19, NFT_MSG_GETOBJ, &object),
    NFTABLES(20, NFT_MSG_DELOBJ, &object),
    NFTABLES(21, NFT_MSG_GETOBJ_RESET, &object),
    NFTABLES(22, NFT_MSG_NEWFLOWTABLE, &flowtable),
    NFTABLES(23, NFT_MSG_GETFLOWTABLE, &flowtable),
    NFTABLES(24, NFT_MSG_DELFLOWTABLE, &flowtable),
    NFTABLES(25, NFT_MSG_GETRULE_RESET, &rule),
    NFTABLES(26, NFT_MSG_DESTROYTABLE, &table),
    NFTABLES(27, NFT_MSG_DESTROYCHAIN, &chain),
    NFTABLES(28, NFT_MSG_DESTROYRULE, &rule),
    NFTABLES(29, NFT_MSG_DESTROYSET, &set),
    NFTABLES(30, NFT_MSG_DESTROYSETELEM, &elements),
    NFTABLES(31, NFT_MSG_DESTROYOBJ, &object),
    NFTABLES(32, NFT_MSG_DESTROYFLOWTABLE, &flowtable),
    NFTABLES(33, NFT_MSG_GETSETELEM_RESET, &elements),
    END(NULL),
};
