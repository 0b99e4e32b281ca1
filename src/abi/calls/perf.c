/* Performance events. */
#include "abi/calls/perf.h"

#include "abi/calls/forms.h"
#include "abi/calls/time.h"
#include "abi/row.h"

enum { IN_CGROUP = 0x4 };

static const struct constant sources[] = {
    NAMED(0, PERF_TYPE_HARDWARE), NAMED(1, PERF_TYPE_SOFTWARE), NAMED(2, PERF_TYPE_TRACEPOINT),
    NAMED(3, PERF_TYPE_HW_CACHE), NAMED(4, PERF_TYPE_RAW),      NAMED(5, PERF_TYPE_BREAKPOINT),
    END("PERF_TYPE_???"),
};
static const struct constant sizes[] = {
    NAMED(64, PERF_ATTR_SIZE_VER0),  NAMED(72, PERF_ATTR_SIZE_VER1),
    NAMED(80, PERF_ATTR_SIZE_VER2),  NAMED(96, PERF_ATTR_SIZE_VER3),
    NAMED(104, PERF_ATTR_SIZE_VER4), NAMED(112, PERF_ATTR_SIZE_VER5),
    NAMED(120, PERF_ATTR_SIZE_VER6), NAMED(128, PERF_ATTR_SIZE_VER7),
    NAMED(136, PERF_ATTR_SIZE_VER8), NAMED(144, PERF_ATTR_SIZE_VER9),
    END("PERF_ATTR_SIZE_???"),
};
const struct constant perf_hardware_events[] = {
    NAMED(0, PERF_COUNT_HW_CPU_CYCLES),
    NAMED(1, PERF_COUNT_HW_INSTRUCTIONS),
    NAMED(2, PERF_COUNT_HW_CACHE_REFERENCES),
    NAMED(3, PERF_COUNT_HW_CACHE_MISSES),
    NAMED(4, PERF_COUNT_HW_BRANCH_INSTRUCTIONS),
    NAMED(5, PERF_COUNT_HW_BRANCH_MISSES),
    NAMED(6, PERF_COUNT_HW_BUS_CYCLES),
    NAMED(7, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND),
    NAMED(8, PERF_COUNT_HW_STALLED_CYCLES_BACKEND),
    NAMED(9, PERF_COUNT_HW_REF_CPU_CYCLES),
    END("PERF_COUNT_HW_???"),
};
const struct constant perf_software_events[] = {
    NAMED(0, PERF_COUNT_SW_CPU_CLOCK),
    NAMED(1, PERF_COUNT_SW_TASK_CLOCK),
    NAMED(2, PERF_COUNT_SW_PAGE_FAULTS),
    NAMED(3, PERF_COUNT_SW_CONTEXT_SWITCHES),
    NAMED(4, PERF_COUNT_SW_CPU_MIGRATIONS),
    NAMED(5, PERF_COUNT_SW_PAGE_FAULTS_MIN),
    NAMED(6, PERF_COUNT_SW_PAGE_FAULTS_MAJ),
    NAMED(7, PERF_COUNT_SW_ALIGNMENT_FAULTS),
    NAMED(8, PERF_COUNT_SW_EMULATION_FAULTS),
    NAMED(9, PERF_COUNT_SW_DUMMY),
    NAMED(10, PERF_COUNT_SW_BPF_OUTPUT),
    NAMED(11, PERF_COUNT_SW_CGROUP_SWITCHES),
    END("PERF_COUNT_SW_???"),
};
const struct constant perf_caches[] = {
    NAMED(0, PERF_COUNT_HW_CACHE_L1D),  NAMED(1, PERF_COUNT_HW_CACHE_L1I),
    NAMED(2, PERF_COUNT_HW_CACHE_LL),   NAMED(3, PERF_COUNT_HW_CACHE_DTLB),
    NAMED(4, PERF_COUNT_HW_CACHE_ITLB), NAMED(5, PERF_COUNT_HW_CACHE_BPU),
    NAMED(6, PERF_COUNT_HW_CACHE_NODE), END("PERF_COUNT_HW_CACHE_???"),
};
const struct constant perf_cache_operations[] = {
    NAMED(0, PERF_COUNT_HW_CACHE_OP_READ),
    NAMED(1, PERF_COUNT_HW_CACHE_OP_WRITE),
    NAMED(2, PERF_COUNT_HW_CACHE_OP_PREFETCH),
    END("PERF_COUNT_HW_CACHE_OP_???"),
};
const struct constant perf_cache_results[] = {
    NAMED(0, PERF_COUNT_HW_CACHE_RESULT_ACCESS),
    NAMED(1, PERF_COUNT_HW_CACHE_RESULT_MISS),
    END("PERF_COUNT_HW_CACHE_RESULT_???"),
};
static const struct constant sample_parts[] = {
    NAMED(0x1, PERF_SAMPLE_IP),
    NAMED(0x2, PERF_SAMPLE_TID),
    NAMED(0x4, PERF_SAMPLE_TIME),
    NAMED(0x8, PERF_SAMPLE_ADDR),
    NAMED(0x10, PERF_SAMPLE_READ),
    NAMED(0x20, PERF_SAMPLE_CALLCHAIN),
    NAMED(0x40, PERF_SAMPLE_ID),
    NAMED(0x80, PERF_SAMPLE_CPU),
    NAMED(0x100, PERF_SAMPLE_PERIOD),
    NAMED(0x200, PERF_SAMPLE_STREAM_ID),
    NAMED(0x400, PERF_SAMPLE_RAW),
    NAMED(0x800, PERF_SAMPLE_BRANCH_STACK),
    NAMED(0x1000, PERF_SAMPLE_REGS_USER),
    NAMED(0x2000, PERF_SAMPLE_STACK_USER),
    NAMED(0x4000, PERF_SAMPLE_WEIGHT),
    NAMED(0x8000, PERF_SAMPLE_DATA_SRC),
    NAMED(0x10000, PERF_SAMPLE_IDENTIFIER),
    NAMED(0x20000, PERF_SAMPLE_TRANSACTION),
    NAMED(0x40000, PERF_SAMPLE_REGS_INTR),
    NAMED(0x80000, PERF_SAMPLE_PHYS_ADDR),
    NAMED(0x100000, PERF_SAMPLE_AUX),
    NAMED(0x200000, PERF_SAMPLE_CGROUP),
    NAMED(0x400000, PERF_SAMPLE_DATA_PAGE_SIZE),
    NAMED(0x800000, PERF_SAMPLE_CODE_PAGE_SIZE),
    NAMED(0x1000000, PERF_SAMPLE_WEIGHT_STRUCT),
    END("PERF_SAMPLE_???"),
};
static const struct constant read_parts[] = {
    NAMED(0x1, PERF_FORMAT_TOTAL_TIME_ENABLED),
    NAMED(0x2, PERF_FORMAT_TOTAL_TIME_RUNNING),
    NAMED(0x4, PERF_FORMAT_ID),
    NAMED(0x8, PERF_FORMAT_GROUP),
    NAMED(0x10, PERF_FORMAT_LOST),
    END("PERF_FORMAT_???"),
};
static const struct constant branch_kinds[] = {
    NAMED(0x1, PERF_SAMPLE_BRANCH_USER),
    NAMED(0x2, PERF_SAMPLE_BRANCH_KERNEL),
    NAMED(0x4, PERF_SAMPLE_BRANCH_HV),
    NAMED(0x8, PERF_SAMPLE_BRANCH_ANY),
    NAMED(0x10, PERF_SAMPLE_BRANCH_ANY_CALL),
    NAMED(0x20, PERF_SAMPLE_BRANCH_ANY_RETURN),
    NAMED(0x40, PERF_SAMPLE_BRANCH_IND_CALL),
    NAMED(0x80, PERF_SAMPLE_BRANCH_ABORT_TX),
    NAMED(0x100, PERF_SAMPLE_BRANCH_IN_TX),
    NAMED(0x200, PERF_SAMPLE_BRANCH_NO_TX),
    NAMED(0x400, PERF_SAMPLE_BRANCH_COND),
    NAMED(0x800, PERF_SAMPLE_BRANCH_CALL_STACK),
    NAMED(0x1000, PERF_SAMPLE_BRANCH_IND_JUMP),
    NAMED(0x2000, PERF_SAMPLE_BRANCH_CALL),
    NAMED(0x4000, PERF_SAMPLE_BRANCH_NO_FLAGS),
    NAMED(0x8000, PERF_SAMPLE_BRANCH_NO_CYCLES),
    NAMED(0x10000, PERF_SAMPLE_BRANCH_TYPE_SAVE),
    NAMED(0x20000, PERF_SAMPLE_BRANCH_HW_INDEX),
    NAMED(0x40000, PERF_SAMPLE_BRANCH_PRIV_SAVE),
    NAMED(0x80000, PERF_SAMPLE_BRANCH_COUNTERS),
    END("PERF_SAMPLE_BRANCH_???"),
};
static const struct constant breakpoints[] = {
    NAMED(0, HW_BREAKPOINT_EMPTY), NAMED(1, HW_BREAKPOINT_R), NAMED(2, HW_BREAKPOINT_W),
    NAMED(3, HW_BREAKPOINT_RW),    NAMED(4, HW_BREAKPOINT_X), END("HW_BREAKPOINT_INVALID"),
};
static const struct constant open_flags[] = {
    NAMED(0x1, PERF_FLAG_FD_NO_GROUP),
    NAMED(0x2, PERF_FLAG_FD_OUTPUT),
    NAMED(0x4, PERF_FLAG_PID_CGROUP),
    NAMED(0x8, PERF_FLAG_FD_CLOEXEC),
    END("PERF_FLAG_???"),
};
static const struct constant options[] = {
    FIELD(0x1, 0, disabled),
    FIELD(0x2, 0, inherit),
    FIELD(0x4, 0, pinned),
    FIELD(0x8, 0, exclusive),
    FIELD(0x10, 0, exclude_user),
    FIELD(0x20, 0, exclude_kernel),
    FIELD(0x40, 0, exclude_hv),
    FIELD(0x80, 0, exclude_idle),
    FIELD(0x100, 0, mmap),
    FIELD(0x200, 0, comm),
    FIELD(0x400, 0, freq),
    FIELD(0x800, 0, inherit_stat),
    FIELD(0x1000, 0, enable_on_exec),
    FIELD(0x2000, 0, task),
    FIELD(0x4000, 0, watermark),
    FIELD(0x18000, 0, precise_ip),
    FIELD(0x20000, 0, mmap_data),
    FIELD(0x40000, 0, sample_id_all),
    FIELD(0x80000, 0, exclude_host),
    FIELD(0x100000, 0, exclude_guest),
    FIELD(0x200000, 0, exclude_callchain_kernel),
    FIELD(0x400000, 0, exclude_callchain_user),
    FIELD(0x800000, 0, mmap2),
    FIELD(0x1000000, 0, comm_exec),
    FIELD(0x2000000, 0, use_clockid),
    FIELD(0x4000000, 0, context_switch),
    FIELD(0x8000000, 0, write_backward),
    FIELD(0x10000000, 0, namespaces),
    FIELD(0x20000000, 0, ksymbol),
    FIELD(0x40000000, 0, bpf_event),
    FIELD(0x80000000, 0, aux_output),
    FIELD(0x100000000, 0, cgroup),
    FIELD(0x200000000, 0, text_poke),
    FIELD(0x400000000, 0, build_id),
    FIELD(0x800000000, 0, inherit_thread),
    FIELD(0x1000000000, 0, remove_on_exec),
    FIELD(0x2000000000, 0, sigtrap),
    FIELD(0x4000000000, 0, defer_callchain),
    FIELD(0x8000000000, 0, defer_output),
    END(NULL),
};

/* The show function picks the names of the members that have two. */
static const struct type attributes = {
    GROWING(
        ENUM(type, sources), ENUM(size, sizes), HEX64(config), U64(sample_period),
        VALUE(sample_type, FLAGS_OF(8, sample_parts)), VALUE(read_format, FLAGS_OF(8, read_parts)),
        VALUE(options, TYPE(.size = 8, .constants = options, .show = show_perf_options)),
        UINT(wakeup_events), ENUM(bp_type, breakpoints), HEX64(config1), HEX64(config2),
        VALUE(branch_sample_type, FLAGS_OF(8, branch_kinds)), HEX64(sample_regs_user),
        HEX(sample_stack_user), ENUM(clockid, clock_ids), HEX64(sample_regs_intr),
        UINT(aux_watermark), U16(sample_max_stack), RESERVED(__reserved_2, 2),
        UINT(aux_sample_size), HEX(aux_action), HEX64(sig_data), HEX64(config3), HEX64(config4)),
    .show = show_perf_attributes};

CALL(perf_event_open, CLASS_DESC, RETURNS_FD, VALUE(attr, SELF_SIZED(&attributes, 64)),
     PID(pid, IF_EQUAL(4, IN_CGROUP, 0)), FD(pid, AT(1), IF_SET(4, IN_CGROUP)), INT(cpu),
     FD(group_fd), VALUE(flags, FLAGS_OF(WORD, open_flags)));
