/* The messages of NETLINK_ROUTE about traffic control: queues, classes, filters and actions. */
#include "abi/calls/forms.h"
#include "abi/calls/netlink.h"
#include "abi/calls/seccomp.h"
#include "abi/calls/socket.h"
#include "abi/row.h"

static const struct constant handles[] = {
    NAMED(0xffffffff, TC_H_ROOT),
    NAMED(0xfffffff1, TC_H_INGRESS),
    END(NULL),
};
static const struct constant verdicts[] = {
    NAMED(0xffffffff, TC_ACT_UNSPEC),
    NAMED(0, TC_ACT_OK),
    NAMED(1, TC_ACT_RECLASSIFY),
    NAMED(2, TC_ACT_SHOT),
    NAMED(3, TC_ACT_PIPE),
    NAMED(4, TC_ACT_STOLEN),
    NAMED(5, TC_ACT_QUEUED),
    NAMED(6, TC_ACT_REPEAT),
    NAMED(7, TC_ACT_REDIRECT),
    NAMED(8, TC_ACT_TRAP),
    END("TC_ACT_???"),
};
static const struct constant directions[] = {
    NAMED(1, TCA_EGRESS_REDIR),
    NAMED(2, TCA_EGRESS_MIRROR),
    NAMED(3, TCA_INGRESS_REDIR),
    NAMED(4, TCA_INGRESS_MIRROR),
    END("TCA_???"),
};
static const struct constant filter_flags[] = {
    NAMED(0x1, TCA_CLS_FLAGS_SKIP_HW),  NAMED(0x2, TCA_CLS_FLAGS_SKIP_SW),
    NAMED(0x4, TCA_CLS_FLAGS_IN_HW),    NAMED(0x8, TCA_CLS_FLAGS_NOT_IN_HW),
    NAMED(0x10, TCA_CLS_FLAGS_VERBOSE), END("TCA_CLS_FLAGS_???"),
};
static const struct constant selector_flags[] = {
    NAMED(0x1, TC_U32_TERMINAL), NAMED(0x2, TC_U32_OFFSET), NAMED(0x4, TC_U32_VAROFFSET),
    NAMED(0x8, TC_U32_EAT),      END("TC_U32_???"),
};

#define ACTION UINT(index), UINT(capab), ENUM(action, verdicts), INT(refcnt), INT(bindcnt)

static const struct type rate = {
    STRUCT(U8(cell_log), U8(linklayer), U16(overhead), SHORT(cell_align), U16(mpu), UINT(rate))};
static const struct type rate_table = {.kind = TYPE_ARRAY, .target = &type_uint};
static const struct type estimator = {
    STRUCT(VALUE(interval, TYPE(.format = FORMAT_SIGNED, .size = 1)), U8(ewma_log))};
static const struct type old_counters = {STRUCT(U64(bytes), UINT(packets), UINT(drops),
                                                UINT(overlimits), UINT(bps), UINT(pps), UINT(qlen),
                                                UINT(backlog))};
static const struct type traffic = {STRUCT(U64(bytes), UINT(packets))};
static const struct type speed = {STRUCT(UINT(bps), UINT(pps))};
static const struct type speed64 = {STRUCT(U64(bps), U64(pps))};
static const struct type queue = {
    STRUCT(UINT(qlen), UINT(backlog), UINT(drops), UINT(requeues), UINT(overlimits))};
static const struct type sizes = {STRUCT(U8(cell_log), U8(size_log), SHORT(cell_align),
                                         INT(overhead), UINT(linklayer), UINT(mpu), UINT(mtu),
                                         UINT(tsize))};
static const struct type chosen_bits = {STRUCT(HEX(value), HEX(selector))};
static const struct type times = {STRUCT(U64(install), U64(lastuse), U64(expires), U64(firstuse))};

static const struct type fifo = {STRUCT(UINT(limit))};
static const struct type bands = {STRUCT(INT(bands), VALUE(priomap, ARRAY_OF(&type_u8, 16)))};
static const struct type bucket = {
    STRUCT(VALUE(rate, &rate), VALUE(peakrate, &rate), UINT(limit), UINT(buffer), UINT(mtu))};
static const struct type htb_class = {STRUCT(VALUE(rate, &rate), VALUE(ceil, &rate), UINT(buffer),
                                             UINT(cbuffer), UINT(quantum), UINT(level),
                                             UINT(prio))};
static const struct type htb_queue = {
    STRUCT(UINT(version), UINT(rate2quantum), HEX(defcls), UINT(debug), UINT(direct_pkts))};
static const struct type htb_counters = {
    STRUCT(UINT(lends), UINT(borrows), UINT(giants), INT(tokens), INT(ctokens))};
static const struct type emulation = {
    STRUCT(UINT(latency), UINT(limit), UINT(loss), UINT(gap), UINT(duplicate), UINT(jitter))};
static const struct type correlations = {STRUCT(UINT(delay_corr), UINT(loss_corr), UINT(dup_corr))};
static const struct type chance = {STRUCT(UINT(probability), UINT(correlation))};
static const struct type emulated_rate = {
    STRUCT(UINT(rate), INT(packet_overhead), UINT(cell_size), INT(cell_overhead))};

static const struct type selector_head = {
    STRUCT(VALUE(flags, FLAGS_OF(1, selector_flags)), U8(offshift), U8(nkeys),
           VALUE(offmask, NETWORK_ORDER(2, &type_hex16)), U16(off), SHORT(offoff), SHORT(hoff),
           VALUE(hmask, NETWORK_ORDER(4, &type_hex)))};
static const struct type selector_key = {STRUCT(VALUE(mask, NETWORK_ORDER(4, &type_hex)),
                                                VALUE(val, NETWORK_ORDER(4, &type_hex)), INT(off),
                                                INT(offmask))};
static const struct type selector = {SEQUENCE(&selector_head, ARRAY_OF(&selector_key, 0))};
static const struct type plain_action = {STRUCT(ACTION)};
static const struct type mirroring = {STRUCT(ACTION, ENUM(eaction, directions), UINT(ifindex))};
static const struct type policing = {
    STRUCT(UINT(index), ENUM(action, verdicts), UINT(limit), UINT(burst), UINT(mtu),
           VALUE(rate, &rate), VALUE(peakrate, &rate), INT(refcnt), INT(bindcnt), UINT(capab))};

static const struct constant counter_attributes[] = {
    NAMED(0, TCA_STATS_UNSPEC),
    ATTRIBUTE(1, TCA_STATS_BASIC, &traffic),
    ATTRIBUTE(2, TCA_STATS_RATE_EST, &speed),
    ATTRIBUTE(3, TCA_STATS_QUEUE, &queue),
    NAMED(4, TCA_STATS_APP),
    ATTRIBUTE(5, TCA_STATS_RATE_EST64, &speed64),
    NAMED(6, TCA_STATS_PAD),
    ATTRIBUTE(7, TCA_STATS_BASIC_HW, &traffic),
    ATTRIBUTE(8, TCA_STATS_PKT64, &type_u64),
    END("TCA_STATS_???"),
};
static const struct constant size_attributes[] = {
    NAMED(0, TCA_STAB_UNSPEC),
    ATTRIBUTE(1, TCA_STAB_BASE, &sizes),
    ATTRIBUTE(2, TCA_STAB_DATA, ARRAY_OF(&type_u16, 0)),
    END("TCA_STAB_???"),
};
static const struct constant gact_attributes[] = {
    NAMED(0, TCA_GACT_UNSPEC),
    ATTRIBUTE(1, TCA_GACT_TM, &times),
    ATTRIBUTE(2, TCA_GACT_PARMS, &plain_action),
    NAMED(3, TCA_GACT_PROB),
    NAMED(4, TCA_GACT_PAD),
    END("TCA_GACT_???"),
};
static const struct constant mirred_attributes[] = {
    NAMED(0, TCA_MIRRED_UNSPEC),
    ATTRIBUTE(1, TCA_MIRRED_TM, &times),
    ATTRIBUTE(2, TCA_MIRRED_PARMS, &mirroring),
    NAMED(3, TCA_MIRRED_PAD),
    ATTRIBUTE(4, TCA_MIRRED_BLOCKID, &type_uint),
    END("TCA_MIRRED_???"),
};
static const struct constant police_attributes[] = {
    NAMED(0, TCA_POLICE_UNSPEC),
    ATTRIBUTE(1, TCA_POLICE_TBF, &policing),
    ATTRIBUTE(2, TCA_POLICE_RATE, &rate_table),
    ATTRIBUTE(3, TCA_POLICE_PEAKRATE, &rate_table),
    ATTRIBUTE(4, TCA_POLICE_AVRATE, &type_uint),
    ATTRIBUTE(5, TCA_POLICE_RESULT, ENUM_OF(4, verdicts)),
    ATTRIBUTE(6, TCA_POLICE_TM, &times),
    NAMED(7, TCA_POLICE_PAD),
    ATTRIBUTE(8, TCA_POLICE_RATE64, &type_u64),
    ATTRIBUTE(9, TCA_POLICE_PEAKRATE64, &type_u64),
    ATTRIBUTE(10, TCA_POLICE_PKTRATE64, &type_u64),
    ATTRIBUTE(11, TCA_POLICE_PKTBURST64, &type_u64),
    END("TCA_POLICE_???"),
};
static const struct constant action_kinds[] = {
    KIND(gact, NESTED(gact_attributes)),
    KIND(mirred, NESTED(mirred_attributes)),
    KIND(police, NESTED(police_attributes)),
    END(NULL),
};

static const struct type action_options = {BY_KIND(1, action_kinds)};

static const struct constant action_attributes[] = {
    NAMED(0, TCA_ACT_UNSPEC),
    ATTRIBUTE(1, TCA_ACT_KIND, &type_string),
    ATTRIBUTE(2, TCA_ACT_OPTIONS, &action_options),
    ATTRIBUTE(3, TCA_ACT_INDEX, &type_uint),
    ATTRIBUTE(4, TCA_ACT_STATS, NESTED(counter_attributes)),
    NAMED(5, TCA_ACT_PAD),
    NAMED(6, TCA_ACT_COOKIE),
    ATTRIBUTE(7, TCA_ACT_FLAGS, &chosen_bits),
    ATTRIBUTE(8, TCA_ACT_HW_STATS, &chosen_bits),
    ATTRIBUTE(9, TCA_ACT_USED_HW_STATS, &chosen_bits),
    ATTRIBUTE(10, TCA_ACT_IN_HW_COUNT, &type_uint),
    END("TCA_ACT_???"),
};

static const struct type actions = {NUMBERED(NESTED(action_attributes))};

static const struct constant tbf_attributes[] = {
    NAMED(0, TCA_TBF_UNSPEC),
    ATTRIBUTE(1, TCA_TBF_PARMS, &bucket),
    ATTRIBUTE(2, TCA_TBF_RTAB, &rate_table),
    ATTRIBUTE(3, TCA_TBF_PTAB, &rate_table),
    ATTRIBUTE(4, TCA_TBF_RATE64, &type_u64),
    ATTRIBUTE(5, TCA_TBF_PRATE64, &type_u64),
    ATTRIBUTE(6, TCA_TBF_BURST, &type_uint),
    ATTRIBUTE(7, TCA_TBF_PBURST, &type_uint),
    NAMED(8, TCA_TBF_PAD),
    END("TCA_TBF_???"),
};
static const struct constant htb_attributes[] = {
    NAMED(0, TCA_HTB_UNSPEC),
    ATTRIBUTE(1, TCA_HTB_PARMS, &htb_class),
    ATTRIBUTE(2, TCA_HTB_INIT, &htb_queue),
    ATTRIBUTE(3, TCA_HTB_CTAB, &rate_table),
    ATTRIBUTE(4, TCA_HTB_RTAB, &rate_table),
    ATTRIBUTE(5, TCA_HTB_DIRECT_QLEN, &type_uint),
    ATTRIBUTE(6, TCA_HTB_RATE64, &type_u64),
    ATTRIBUTE(7, TCA_HTB_CEIL64, &type_u64),
    NAMED(8, TCA_HTB_PAD),
    NAMED(9, TCA_HTB_OFFLOAD),
    END("TCA_HTB_???"),
};
static const struct constant fq_codel_attributes[] = {
    NAMED(0, TCA_FQ_CODEL_UNSPEC),
    ATTRIBUTE(1, TCA_FQ_CODEL_TARGET, &type_uint),
    ATTRIBUTE(2, TCA_FQ_CODEL_LIMIT, &type_uint),
    ATTRIBUTE(3, TCA_FQ_CODEL_INTERVAL, &type_uint),
    ATTRIBUTE(4, TCA_FQ_CODEL_ECN, &type_uint),
    ATTRIBUTE(5, TCA_FQ_CODEL_FLOWS, &type_uint),
    ATTRIBUTE(6, TCA_FQ_CODEL_QUANTUM, &type_uint),
    ATTRIBUTE(7, TCA_FQ_CODEL_CE_THRESHOLD, &type_uint),
    ATTRIBUTE(8, TCA_FQ_CODEL_DROP_BATCH_SIZE, &type_uint),
    ATTRIBUTE(9, TCA_FQ_CODEL_MEMORY_LIMIT, &type_uint),
    ATTRIBUTE(10, TCA_FQ_CODEL_CE_THRESHOLD_SELECTOR, &type_u8),
    ATTRIBUTE(11, TCA_FQ_CODEL_CE_THRESHOLD_MASK, &type_u8),
    END("TCA_FQ_CODEL_???"),
};
static const struct constant netem_attributes[] = {
    NAMED(0, TCA_NETEM_UNSPEC),
    ATTRIBUTE(1, TCA_NETEM_CORR, &correlations),
    NAMED(2, TCA_NETEM_DELAY_DIST),
    ATTRIBUTE(3, TCA_NETEM_REORDER, &chance),
    ATTRIBUTE(4, TCA_NETEM_CORRUPT, &chance),
    NAMED(5, TCA_NETEM_LOSS),
    ATTRIBUTE(6, TCA_NETEM_RATE, &emulated_rate),
    ATTRIBUTE(7, TCA_NETEM_ECN, &type_uint),
    ATTRIBUTE(8, TCA_NETEM_RATE64, &type_u64),
    NAMED(9, TCA_NETEM_PAD),
    ATTRIBUTE(10, TCA_NETEM_LATENCY64, &type_s64),
    ATTRIBUTE(11, TCA_NETEM_JITTER64, &type_s64),
    NAMED(12, TCA_NETEM_SLOT),
    NAMED(13, TCA_NETEM_SLOT_DIST),
    ATTRIBUTE(14, TCA_NETEM_PRNG_SEED, &type_u64),
    END("TCA_NETEM_???"),
};
static const struct constant u32_attributes[] = {
    NAMED(0, TCA_U32_UNSPEC),
    ATTRIBUTE(1, TCA_U32_CLASSID, &type_hex),
    ATTRIBUTE(2, TCA_U32_HASH, &type_hex),
    ATTRIBUTE(3, TCA_U32_LINK, &type_hex),
    ATTRIBUTE(4, TCA_U32_DIVISOR, &type_uint),
    ATTRIBUTE(5, TCA_U32_SEL, &selector),
    ATTRIBUTE(6, TCA_U32_POLICE, NESTED(police_attributes)),
    ATTRIBUTE(7, TCA_U32_ACT, &actions),
    ATTRIBUTE(8, TCA_U32_INDEV, &type_string),
    NAMED(9, TCA_U32_PCNT),
    NAMED(10, TCA_U32_MARK),
    ATTRIBUTE(11, TCA_U32_FLAGS, FLAGS_OF(4, filter_flags)),
    NAMED(12, TCA_U32_PAD),
    END("TCA_U32_???"),
};
static const struct constant bpf_attributes[] = {
    NAMED(0, TCA_BPF_UNSPEC),
    ATTRIBUTE(1, TCA_BPF_ACT, &actions),
    ATTRIBUTE(2, TCA_BPF_POLICE, NESTED(police_attributes)),
    ATTRIBUTE(3, TCA_BPF_CLASSID, &type_hex),
    ATTRIBUTE(4, TCA_BPF_OPS_LEN, &type_u16),
    ATTRIBUTE(5, TCA_BPF_OPS, &type_socket_instructions),
    ATTRIBUTE(6, TCA_BPF_FD, &type_int),
    ATTRIBUTE(7, TCA_BPF_NAME, &type_string),
    ATTRIBUTE(8, TCA_BPF_FLAGS, &type_hex),
    ATTRIBUTE(9, TCA_BPF_FLAGS_GEN, FLAGS_OF(4, filter_flags)),
    NAMED(10, TCA_BPF_TAG),
    ATTRIBUTE(11, TCA_BPF_ID, &type_uint),
    END("TCA_BPF_???"),
};
static const struct constant matchall_attributes[] = {
    NAMED(0, TCA_MATCHALL_UNSPEC),
    ATTRIBUTE(1, TCA_MATCHALL_CLASSID, &type_hex),
    ATTRIBUTE(2, TCA_MATCHALL_ACT, &actions),
    ATTRIBUTE(3, TCA_MATCHALL_FLAGS, FLAGS_OF(4, filter_flags)),
    ATTRIBUTE(4, TCA_MATCHALL_PCNT, &type_u64),
    NAMED(5, TCA_MATCHALL_PAD),
    END("TCA_MATCHALL_???"),
};
static const struct constant kinds[] = {
    KIND(bfifo, &fifo),
    KIND(bpf, NESTED(bpf_attributes)),
    KIND(fq_codel, NESTED(fq_codel_attributes)),
    KIND(htb, NESTED(htb_attributes)),
    KIND(matchall, NESTED(matchall_attributes)),
    KIND(netem, TYPE(SEQUENCE(&emulation, NESTED(netem_attributes)))),
    KIND(pfifo, &fifo),
    KIND(pfifo_fast, &bands),
    KIND(pfifo_head_drop, &fifo),
    KIND(prio, &bands),
    KIND(tbf, NESTED(tbf_attributes)),
    KIND(u32, NESTED(u32_attributes)),
    END(NULL),
};
static const struct constant counting_kinds[] = {
    KIND(htb, &htb_counters),
    END(NULL),
};

static const struct type options = {BY_KIND(1, kinds)};
static const struct type own_counters = {BY_KIND(1, counting_kinds)};

static const struct constant attributes[] = {
    NAMED(0, TCA_UNSPEC),
    ATTRIBUTE(1, TCA_KIND, &type_string),
    ATTRIBUTE(2, TCA_OPTIONS, &options),
    ATTRIBUTE(3, TCA_STATS, &old_counters),
    ATTRIBUTE(4, TCA_XSTATS, &own_counters),
    ATTRIBUTE(5, TCA_RATE, &estimator),
    ATTRIBUTE(6, TCA_FCNT, &type_uint),
    ATTRIBUTE(7, TCA_STATS2, NESTED(counter_attributes)),
    ATTRIBUTE(8, TCA_STAB, NESTED(size_attributes)),
    NAMED(9, TCA_PAD),
    NAMED(10, TCA_DUMP_INVISIBLE),
    ATTRIBUTE(11, TCA_CHAIN, &type_uint),
    ATTRIBUTE(12, TCA_HW_OFFLOAD, &type_u8),
    ATTRIBUTE(13, TCA_INGRESS_BLOCK, &type_uint),
    ATTRIBUTE(14, TCA_EGRESS_BLOCK, &type_uint),
    ATTRIBUTE(15, TCA_DUMP_FLAGS, &chosen_bits),
    ATTRIBUTE(16, TCA_EXT_WARN_MSG, &type_string),
    END("TCA_???"),
};
static const struct constant root_attributes[] = {
    NAMED(0, TCA_ROOT_UNSPEC),
    ATTRIBUTE(1, TCA_ROOT_TAB, &actions),
    ATTRIBUTE(2, TCA_ROOT_FLAGS, &chosen_bits),
    ATTRIBUTE(3, TCA_ROOT_COUNT, &type_uint),
    ATTRIBUTE(4, TCA_ROOT_TIME_DELTA, &type_uint),
    ATTRIBUTE(5, TCA_ROOT_EXT_WARN_MSG, &type_string),
    END("TCA_ROOT_???"),
};

static const struct type tcmsg = {STRUCT(FAMILY(tcm_family), INT(tcm_ifindex), HEX(tcm_handle),
                                         ENUM(tcm_parent, handles), HEX(tcm_info))};
const struct type type_traffic_message = {SEQUENCE(&tcmsg, NESTED(attributes))};
const struct type type_action_message = {
    SEQUENCE(TYPE(STRUCT(FAMILY(tca_family), PADDING(3))), NESTED(root_attributes))};
