/* The messages of NETLINK_ROUTE with the statistics of links, and of the tables of neighbours. */
#include "abi/calls/forms.h"
#include "abi/calls/netlink.h"
#include "abi/calls/socket.h"
#include "abi/row.h"

/* Received, and then sent. */
#define BOTH_WAYS(id) VALUE(id, ARRAY_OF(&type_u64, 2))

static const struct type vlan_counters = {STRUCT(U64(rx_bytes), U64(rx_packets), U64(tx_bytes),
                                                 U64(tx_packets), U16(vid), HEX16(flags),
                                                 PADDING(4))};
static const struct type multicast_counters = {
    STRUCT(BOTH_WAYS(igmp_v1queries), BOTH_WAYS(igmp_v2queries), BOTH_WAYS(igmp_v3queries),
           BOTH_WAYS(igmp_leaves), BOTH_WAYS(igmp_v1reports), BOTH_WAYS(igmp_v2reports),
           BOTH_WAYS(igmp_v3reports), U64(igmp_parse_errors), BOTH_WAYS(mld_v1queries),
           BOTH_WAYS(mld_v2queries), BOTH_WAYS(mld_leaves), BOTH_WAYS(mld_v1reports),
           BOTH_WAYS(mld_v2reports), U64(mld_parse_errors), BOTH_WAYS(mcast_bytes),
           BOTH_WAYS(mcast_packets))};
static const struct type spanning_tree_counters = {STRUCT(U64(transition_blk), U64(transition_fwd),
                                                          U64(rx_bpdu), U64(tx_bpdu), U64(rx_tcn),
                                                          U64(tx_tcn))};
static const struct type table_shape = {
    STRUCT(U16(ndtc_key_len), U16(ndtc_entry_size), UINT(ndtc_entries), UINT(ndtc_last_flush),
           UINT(ndtc_last_rand), HEX(ndtc_hash_rnd), HEX(ndtc_hash_mask), UINT(ndtc_hash_chain_gc),
           UINT(ndtc_proxy_qlen))};
static const struct type table_counters = {STRUCT(
    U64(ndts_allocs), U64(ndts_destroys), U64(ndts_hash_grows), U64(ndts_res_failed),
    U64(ndts_lookups), U64(ndts_hits), U64(ndts_rcv_probes_mcast), U64(ndts_rcv_probes_ucast),
    U64(ndts_periodic_gc_runs), U64(ndts_forced_gc_runs), U64(ndts_table_fulls))};

static const struct constant parts[] = {
    WANTED(1, IFLA_STATS_LINK_64),           WANTED(2, IFLA_STATS_LINK_XSTATS),
    WANTED(3, IFLA_STATS_LINK_XSTATS_SLAVE), WANTED(4, IFLA_STATS_LINK_OFFLOAD_XSTATS),
    WANTED(5, IFLA_STATS_AF_SPEC),           END(NULL),
};
static const struct constant bridge_attributes[] = {
    NAMED(0, BRIDGE_XSTATS_UNSPEC),
    ATTRIBUTE(1, BRIDGE_XSTATS_VLAN, &vlan_counters),
    ATTRIBUTE(2, BRIDGE_XSTATS_MCAST, &multicast_counters),
    NAMED(3, BRIDGE_XSTATS_PAD),
    ATTRIBUTE(4, BRIDGE_XSTATS_STP, &spanning_tree_counters),
    END("BRIDGE_XSTATS_???"),
};
static const struct constant kind_attributes[] = {
    NAMED(0, LINK_XSTATS_TYPE_UNSPEC),
    ATTRIBUTE(1, LINK_XSTATS_TYPE_BRIDGE, NESTED(bridge_attributes)),
    NAMED(2, LINK_XSTATS_TYPE_BOND),
    END("LINK_XSTATS_TYPE_???"),
};
static const struct constant offload_attributes[] = {
    NAMED(0, IFLA_OFFLOAD_XSTATS_UNSPEC),
    ATTRIBUTE(1, IFLA_OFFLOAD_XSTATS_CPU_HIT, &type_link_counters),
    NAMED(2, IFLA_OFFLOAD_XSTATS_HW_S_INFO),
    NAMED(3, IFLA_OFFLOAD_XSTATS_L3_STATS),
    END("IFLA_OFFLOAD_XSTATS_???"),
};
static const struct constant link_attributes[] = {
    NAMED(0, IFLA_STATS_UNSPEC),
    ATTRIBUTE(1, IFLA_STATS_LINK_64, &type_link_counters),
    ATTRIBUTE(2, IFLA_STATS_LINK_XSTATS, NESTED(kind_attributes)),
    ATTRIBUTE(3, IFLA_STATS_LINK_XSTATS_SLAVE, NESTED(kind_attributes)),
    ATTRIBUTE(4, IFLA_STATS_LINK_OFFLOAD_XSTATS, NESTED(offload_attributes)),
    NAMED(5, IFLA_STATS_AF_SPEC),
    END("IFLA_STATS_???"),
};
static const struct constant request_attributes[] = {
    NAMED(0, IFLA_STATS_GETSET_UNSPEC),
    NAMED(1, IFLA_STATS_GET_FILTERS),
    ATTRIBUTE(2, IFLA_STATS_SET_OFFLOAD_XSTATS_L3_STATS, &type_u8),
    END("IFLA_STATS_???"),
};
static const struct constant parameters[] = {
    NAMED(0, NDTPA_UNSPEC),
    ATTRIBUTE(1, NDTPA_IFINDEX, &type_uint),
    ATTRIBUTE(2, NDTPA_REFCNT, &type_uint),
    ATTRIBUTE(3, NDTPA_REACHABLE_TIME, &type_u64),
    ATTRIBUTE(4, NDTPA_BASE_REACHABLE_TIME, &type_u64),
    ATTRIBUTE(5, NDTPA_RETRANS_TIME, &type_u64),
    ATTRIBUTE(6, NDTPA_GC_STALETIME, &type_u64),
    ATTRIBUTE(7, NDTPA_DELAY_PROBE_TIME, &type_u64),
    ATTRIBUTE(8, NDTPA_QUEUE_LEN, &type_uint),
    ATTRIBUTE(9, NDTPA_APP_PROBES, &type_uint),
    ATTRIBUTE(10, NDTPA_UCAST_PROBES, &type_uint),
    ATTRIBUTE(11, NDTPA_MCAST_PROBES, &type_uint),
    ATTRIBUTE(12, NDTPA_ANYCAST_DELAY, &type_u64),
    ATTRIBUTE(13, NDTPA_PROXY_DELAY, &type_u64),
    ATTRIBUTE(14, NDTPA_PROXY_QLEN, &type_uint),
    ATTRIBUTE(15, NDTPA_LOCKTIME, &type_u64),
    ATTRIBUTE(16, NDTPA_QUEUE_LENBYTES, &type_uint),
    ATTRIBUTE(17, NDTPA_MCAST_REPROBES, &type_uint),
    NAMED(18, NDTPA_PAD),
    ATTRIBUTE(19, NDTPA_INTERVAL_PROBE_TIME_MS, &type_u64),
    END("NDTPA_???"),
};
static const struct constant table_attributes[] = {
    NAMED(0, NDTA_UNSPEC),
    ATTRIBUTE(1, NDTA_NAME, &type_string),
    ATTRIBUTE(2, NDTA_THRESH1, &type_uint),
    ATTRIBUTE(3, NDTA_THRESH2, &type_uint),
    ATTRIBUTE(4, NDTA_THRESH3, &type_uint),
    ATTRIBUTE(5, NDTA_CONFIG, &table_shape),
    ATTRIBUTE(6, NDTA_PARMS, NESTED(parameters)),
    ATTRIBUTE(7, NDTA_STATS, &table_counters),
    ATTRIBUTE(8, NDTA_GC_INTERVAL, &type_u64),
    NAMED(9, NDTA_PAD),
    END("NDTA_???"),
};

static const struct type if_stats_msg = {STRUCT(FAMILY(family), RESERVED(pad1, 1),
                                                RESERVED(pad2, 2), UINT(ifindex),
                                                FLAGS(filter_mask, parts))};
static const struct type ndtmsg = {
    STRUCT(FAMILY(ndtm_family), RESERVED(ndtm_pad1, 1), RESERVED(ndtm_pad2, 2))};

const struct type type_statistics_answer = {SEQUENCE(&if_stats_msg, NESTED(link_attributes))};
const struct type type_statistics_request = {SEQUENCE(&if_stats_msg, NESTED(request_attributes))};
const struct type type_neighbour_table_message = {SEQUENCE(&ndtmsg, NESTED(table_attributes))};
