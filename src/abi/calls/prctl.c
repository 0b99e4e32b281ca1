/* Settings of a process or thread. */
#include "abi/calls/forms.h"
#include "abi/calls/identity.h"
#include "abi/calls/seccomp.h"
#include "abi/row.h"

static const struct constant dump_modes[] = {
    NAMED(0, SUID_DUMP_DISABLE),
    NAMED(1, SUID_DUMP_USER),
    NAMED(2, SUID_DUMP_ROOT),
    END("SUID_DUMP_???"),
};
static const struct constant unaligned_flags[] = {
    NAMED(0x1, PR_UNALIGN_NOPRINT),
    NAMED(0x2, PR_UNALIGN_SIGBUS),
    END("PR_UNALIGN_???"),
};
static const struct constant counter_modes[] = {
    NAMED(1, PR_TSC_ENABLE),
    NAMED(2, PR_TSC_SIGSEGV),
    END("PR_TSC_???"),
};
static const struct constant secure_bits[] = {
    NAMED(0x1, SECBIT_NOROOT),
    NAMED(0x2, SECBIT_NOROOT_LOCKED),
    NAMED(0x4, SECBIT_NO_SETUID_FIXUP),
    NAMED(0x8, SECBIT_NO_SETUID_FIXUP_LOCKED),
    NAMED(0x10, SECBIT_KEEP_CAPS),
    NAMED(0x20, SECBIT_KEEP_CAPS_LOCKED),
    NAMED(0x40, SECBIT_NO_CAP_AMBIENT_RAISE),
    NAMED(0x80, SECBIT_NO_CAP_AMBIENT_RAISE_LOCKED),
    NAMED(0x100, SECBIT_EXEC_RESTRICT_FILE),
    NAMED(0x200, SECBIT_EXEC_RESTRICT_FILE_LOCKED),
    NAMED(0x400, SECBIT_EXEC_DENY_INTERACTIVE),
    NAMED(0x800, SECBIT_EXEC_DENY_INTERACTIVE_LOCKED),
    END("SECBIT_???"),
};
static const struct constant kill_actions[] = {
    NAMED(0, PR_MCE_KILL_CLEAR),
    NAMED(1, PR_MCE_KILL_SET),
    END("PR_MCE_KILL_???"),
};
static const struct constant kill_policies[] = {
    NAMED(0, PR_MCE_KILL_LATE),
    NAMED(1, PR_MCE_KILL_EARLY),
    NAMED(2, PR_MCE_KILL_DEFAULT),
    END("PR_MCE_KILL_???"),
};
static const struct constant map_parts[] = {
    NAMED(1, PR_SET_MM_START_CODE), NAMED(2, PR_SET_MM_END_CODE),    NAMED(3, PR_SET_MM_START_DATA),
    NAMED(4, PR_SET_MM_END_DATA),   NAMED(5, PR_SET_MM_START_STACK), NAMED(6, PR_SET_MM_START_BRK),
    NAMED(7, PR_SET_MM_BRK),        NAMED(8, PR_SET_MM_ARG_START),   NAMED(9, PR_SET_MM_ARG_END),
    NAMED(10, PR_SET_MM_ENV_START), NAMED(11, PR_SET_MM_ENV_END),    NAMED(12, PR_SET_MM_AUXV),
    NAMED(13, PR_SET_MM_EXE_FILE),  NAMED(14, PR_SET_MM_MAP),        NAMED(15, PR_SET_MM_MAP_SIZE),
    END("PR_SET_MM_???"),
};
static const struct constant ambient_actions[] = {
    NAMED(1, PR_CAP_AMBIENT_IS_SET), NAMED(2, PR_CAP_AMBIENT_RAISE),
    NAMED(3, PR_CAP_AMBIENT_LOWER),  NAMED(4, PR_CAP_AMBIENT_CLEAR_ALL),
    END("PR_CAP_AMBIENT_???"),
};
static const struct constant speculations[] = {
    NAMED(0, PR_SPEC_STORE_BYPASS),
    NAMED(1, PR_SPEC_INDIRECT_BRANCH),
    NAMED(2, PR_SPEC_L1D_FLUSH),
    END("PR_SPEC_???"),
};
static const struct constant speculation_states[] = {
    NAMED(0, PR_SPEC_NOT_AFFECTED),
    NAMED(0x1, PR_SPEC_PRCTL),
    NAMED(0x2, PR_SPEC_ENABLE),
    NAMED(0x4, PR_SPEC_DISABLE),
    NAMED(0x8, PR_SPEC_FORCE_DISABLE),
    NAMED(0x10, PR_SPEC_DISABLE_NOEXEC),
    END("PR_SPEC_???"),
};
static const struct constant dispatch_modes[] = {
    NAMED(0, PR_SYS_DISPATCH_OFF),
    NAMED(1, PR_SYS_DISPATCH_ON),
    NAMED(2, PR_SYS_DISPATCH_INCLUSIVE_ON),
    END("PR_SYS_DISPATCH_???"),
};
static const struct constant core_actions[] = {
    NAMED(0, PR_SCHED_CORE_GET),      NAMED(1, PR_SCHED_CORE_CREATE),
    NAMED(2, PR_SCHED_CORE_SHARE_TO), NAMED(3, PR_SCHED_CORE_SHARE_FROM),
    END("PR_SCHED_CORE_???"),
};
static const struct constant core_scopes[] = {
    NAMED(0, PR_SCHED_CORE_SCOPE_THREAD),
    NAMED(1, PR_SCHED_CORE_SCOPE_THREAD_GROUP),
    NAMED(2, PR_SCHED_CORE_SCOPE_PROCESS_GROUP),
    END("PR_SCHED_CORE_SCOPE_???"),
};
static const struct constant write_execute_flags[] = {
    NAMED(0x1, PR_MDWE_REFUSE_EXEC_GAIN),
    NAMED(0x2, PR_MDWE_NO_INHERIT),
    END("PR_MDWE_???"),
};
static const struct constant shadow_stack_flags[] = {
    NAMED(0x1, PR_SHADOW_STACK_ENABLE),
    NAMED(0x2, PR_SHADOW_STACK_WRITE),
    NAMED(0x4, PR_SHADOW_STACK_PUSH),
    END("PR_SHADOW_STACK_???"),
};
static const struct constant tracers[] = {
    NAMED(0xffffffff, PR_SET_PTRACER_ANY),
    END(NULL),
};
static const struct constant restore_modes[] = {
    NAMED(0, PR_TIMER_CREATE_RESTORE_IDS_OFF),
    NAMED(1, PR_TIMER_CREATE_RESTORE_IDS_ON),
    NAMED(2, PR_TIMER_CREATE_RESTORE_IDS_GET),
    END("PR_TIMER_CREATE_RESTORE_IDS_???"),
};
static const struct constant hash_actions[] = {
    NAMED(1, PR_FUTEX_HASH_SET_SLOTS),
    NAMED(2, PR_FUTEX_HASH_GET_SLOTS),
    END("PR_FUTEX_HASH_???"),
};
static const struct constant slice_actions[] = {
    NAMED(1, PR_RSEQ_SLICE_EXTENSION_GET),
    NAMED(2, PR_RSEQ_SLICE_EXTENSION_SET),
    END("PR_RSEQ_SLICE_EXTENSION_???"),
};
static const struct constant slice_flags[] = {
    NAMED(0x1, PR_RSEQ_SLICE_EXT_ENABLE),
    END("PR_RSEQ_SLICE_EXT_???"),
};

static const struct type thread_name = {.kind = TYPE_STRING, .count = 15};

/* The kernel refuses some options unless the arguments that they do not use are 0. */
#define FROM_4 RAW(arg4), RAW(arg5)
#define FROM_3 RAW(arg3), FROM_4
#define FROM_2 RAW(arg2), FROM_3
#define UNUSED(id, position) RAW(id, LABELED, IF_NONZERO(position))
#define CHOICE(id, table, ...) VALUE(id, ENUM_OF(WORD, table), __VA_ARGS__)
#define BITS(id, table) VALUE(id, FLAGS_OF(WORD, table))

static const struct constant seccomp_modes[] = {
    NAMED(0, SECCOMP_MODE_DISABLED),
    COMMAND(1, SECCOMP_MODE_STRICT, NO_ARGUMENTS),
    COMMAND(2, SECCOMP_MODE_FILTER, IN(filter, &type_seccomp_program)),
    END("SECCOMP_MODE_???"),
};
static const struct constant area_settings[] = {
    COMMAND(0, PR_SET_VMA_ANON_NAME, ADDRESS(addr), SIZE(size), STRING(name)),
    END("PR_SET_VMA_???"),
};

static const struct constant options[] = {
    COMMAND(1, PR_SET_PDEATHSIG, VALUE(signal, TYPE(.format = FORMAT_SIGNAL))),
    COMMAND(2, PR_GET_PDEATHSIG, OUT(signal, &type_signal)),
    COMMAND(3, PR_GET_DUMPABLE, NOTE(mode, ENUM_OF(4, dump_modes))),
    COMMAND(4, PR_SET_DUMPABLE, CHOICE(mode, dump_modes)),
    COMMAND(5, PR_GET_UNALIGN, OUT(flags, FLAGS_OF(4, unaligned_flags))),
    COMMAND(6, PR_SET_UNALIGN, FLAGS(flags, unaligned_flags)),
    COMMAND(7, PR_GET_KEEPCAPS, NO_ARGUMENTS),
    COMMAND(8, PR_SET_KEEPCAPS, SIZE(value)),
    COMMAND(9, PR_GET_FPEMU, OUT(value, &type_uint)),
    COMMAND(10, PR_SET_FPEMU, SIZE(value)),
    COMMAND(11, PR_GET_FPEXC, OUT(value, &type_uint)),
    COMMAND(12, PR_SET_FPEXC, SIZE(value)),
    COMMAND(13, PR_GET_TIMING, NO_ARGUMENTS),
    COMMAND(14, PR_SET_TIMING, SIZE(value)),
    COMMAND(15, PR_SET_NAME, IN(name, &thread_name)),
    COMMAND(16, PR_GET_NAME, OUT(name, &thread_name)),
    COMMAND(19, PR_GET_ENDIAN, OUT(value, &type_uint)),
    COMMAND(20, PR_SET_ENDIAN, SIZE(value)),
    COMMAND(21, PR_GET_SECCOMP, NO_ARGUMENTS),
    COMMAND(22, PR_SET_SECCOMP, CHOICE(mode, seccomp_modes), SWITCH(1, seccomp_modes), FROM_3),
    COMMAND(23, PR_CAPBSET_READ, CHOICE(cap, capabilities)),
    COMMAND(24, PR_CAPBSET_DROP, CHOICE(cap, capabilities)),
    COMMAND(25, PR_GET_TSC, OUT(mode, ENUM_OF(4, counter_modes))),
    COMMAND(26, PR_SET_TSC, ENUM(mode, counter_modes)),
    COMMAND(27, PR_GET_SECUREBITS, RESULT(&type_raw),
            NOTE(bits, FLAGS_OF(4, secure_bits), IF_RESULT)),
    COMMAND(28, PR_SET_SECUREBITS, BITS(bits, secure_bits)),
    COMMAND(29, PR_SET_TIMERSLACK, SIZE(value)),
    COMMAND(30, PR_GET_TIMERSLACK, NO_ARGUMENTS),
    COMMAND(31, PR_TASK_PERF_EVENTS_DISABLE, NO_ARGUMENTS),
    COMMAND(32, PR_TASK_PERF_EVENTS_ENABLE, NO_ARGUMENTS),
    COMMAND(33, PR_MCE_KILL, CHOICE(action, kill_actions),
            CHOICE(policy, kill_policies, IF_EQUAL(1, UINT64_MAX, 1)),
            RAW(arg3, AT(2), IF_DIFFERENT(1, UINT64_MAX, 1)), FROM_4),
    COMMAND(34, PR_MCE_KILL_GET, FROM_2, NOTE(policy, ENUM_OF(4, kill_policies))),
    COMMAND(35, PR_SET_MM, ENUM(part, map_parts), FROM_3),
    COMMAND(36, PR_SET_CHILD_SUBREAPER, SIZE(value)),
    COMMAND(37, PR_GET_CHILD_SUBREAPER, OUT(value, &type_int)),
    COMMAND(38, PR_SET_NO_NEW_PRIVS, SIZE(value), FROM_3),
    NAMED(39, PR_GET_NO_NEW_PRIVS),
    COMMAND(40, PR_GET_TID_ADDRESS, OUT(address, &type_address)),
    COMMAND(41, PR_SET_THP_DISABLE, SIZE(value), FROM_3),
    NAMED(42, PR_GET_THP_DISABLE),
    COMMAND(47, PR_CAP_AMBIENT, CHOICE(action, ambient_actions),
            CHOICE(cap, capabilities, IF_DIFFERENT(1, UINT64_MAX, 4)),
            RAW(arg3, AT(2), IF_EQUAL(1, UINT64_MAX, 4)), FROM_4),
    COMMAND(52, PR_GET_SPECULATION_CTRL, CHOICE(feature, speculations), UNUSED(arg3, 2),
            UNUSED(arg4, 3), UNUSED(arg5, 4), RESULT(&type_raw),
            NOTE(state, FLAGS_OF(4, speculation_states))),
    COMMAND(53, PR_SET_SPECULATION_CTRL, CHOICE(feature, speculations),
            CHOICE(state, speculation_states), UNUSED(arg4, 3), UNUSED(arg5, 4)),
    COMMAND(57, PR_SET_IO_FLUSHER, SIZE(value), FROM_3),
    NAMED(58, PR_GET_IO_FLUSHER),
    COMMAND(59, PR_SET_SYSCALL_USER_DISPATCH, CHOICE(mode, dispatch_modes), RAW(offset),
            RAW(length), ADDRESS(selector)),
    COMMAND(62, PR_SCHED_CORE, ENUM(action, core_actions), PID(pid), ENUM(scope, core_scopes),
            VALUE(cookie, POINTER(OUT, &type_hex64), IF_EQUAL(1, UINT32_MAX, 0)),
            ADDRESS(cookie, AT(4), IF_DIFFERENT(1, UINT32_MAX, 0))),
    COMMAND(65, PR_SET_MDWE, BITS(flags, write_execute_flags), FROM_3),
    COMMAND(66, PR_GET_MDWE, FROM_2, NOTE(flags, FLAGS_OF(4, write_execute_flags), IF_RESULT)),
    COMMAND(67, PR_SET_MEMORY_MERGE, SIZE(value), FROM_3),
    NAMED(68, PR_GET_MEMORY_MERGE),
    COMMAND(74, PR_GET_SHADOW_STACK_STATUS, OUT(flags, FLAGS_OF(WORD, shadow_stack_flags)), FROM_3),
    COMMAND(75, PR_SET_SHADOW_STACK_STATUS, BITS(flags, shadow_stack_flags), FROM_3),
    COMMAND(76, PR_LOCK_SHADOW_STACK_STATUS, BITS(flags, shadow_stack_flags), FROM_3),
    COMMAND(77, PR_TIMER_CREATE_RESTORE_IDS, CHOICE(mode, restore_modes), FROM_3),
    COMMAND(78, PR_FUTEX_HASH, CHOICE(action, hash_actions), SIZE(slots), RAW(flags)),
    COMMAND(79, PR_RSEQ_SLICE_EXTENSION, CHOICE(action, slice_actions), BITS(flags, slice_flags),
            FROM_4),
    COMMAND(0x41555856, PR_GET_AUXV, OUT(auxv, &type_hex_bytes, LEN_RESULT(2)), SIZE(size), FROM_4),
    COMMAND(0x53564d41, PR_SET_VMA, CHOICE(setting, area_settings), SWITCH(1, area_settings),
            FROM_3),
    COMMAND(0x59616d61, PR_SET_PTRACER, VALUE(pid, NAMED_OR_SIGNED(4, tracers))),
    /* The rest belong to other processors than x86, and their arguments are shown raw. */
    NAMED(43, PR_MPX_ENABLE_MANAGEMENT),
    NAMED(44, PR_MPX_DISABLE_MANAGEMENT),
    NAMED(45, PR_SET_FP_MODE),
    NAMED(46, PR_GET_FP_MODE),
    NAMED(50, PR_SVE_SET_VL),
    NAMED(51, PR_SVE_GET_VL),
    NAMED(54, PR_PAC_RESET_KEYS),
    NAMED(55, PR_SET_TAGGED_ADDR_CTRL),
    NAMED(56, PR_GET_TAGGED_ADDR_CTRL),
    NAMED(60, PR_PAC_SET_ENABLED_KEYS),
    NAMED(61, PR_PAC_GET_ENABLED_KEYS),
    NAMED(63, PR_SME_SET_VL),
    NAMED(64, PR_SME_GET_VL),
    NAMED(69, PR_RISCV_V_SET_CONTROL),
    NAMED(70, PR_RISCV_V_GET_CONTROL),
    NAMED(71, PR_RISCV_SET_ICACHE_FLUSH_CTX),
    NAMED(72, PR_PPC_GET_DEXCR),
    NAMED(73, PR_PPC_SET_DEXCR),
    NAMED(80, PR_GET_CFI),
    NAMED(81, PR_SET_CFI),
    END("PR_???"),
};

CALL(prctl, CLASS_CREDS, 0, ENUM(option, options), SWITCH(0, options), FROM_2);
