/* Futexes and restartable sequences. */
#include "abi/calls/futex.h"

#include "abi/calls/forms.h"
#include "abi/calls/time.h"
#include "abi/row.h"

enum { FUTEX_COMMAND_BITS = 0x7f };

static const struct constant operations[] = {
    FIELD(0xff, 0x80, FUTEX_WAIT_PRIVATE),
    FIELD(0xff, 0x81, FUTEX_WAKE_PRIVATE),
    FIELD(0xff, 0x83, FUTEX_REQUEUE_PRIVATE),
    FIELD(0xff, 0x84, FUTEX_CMP_REQUEUE_PRIVATE),
    FIELD(0xff, 0x85, FUTEX_WAKE_OP_PRIVATE),
    FIELD(0xff, 0x86, FUTEX_LOCK_PI_PRIVATE),
    FIELD(0xff, 0x87, FUTEX_UNLOCK_PI_PRIVATE),
    FIELD(0xff, 0x88, FUTEX_TRYLOCK_PI_PRIVATE),
    FIELD(0xff, 0x89, FUTEX_WAIT_BITSET_PRIVATE),
    FIELD(0xff, 0x8a, FUTEX_WAKE_BITSET_PRIVATE),
    FIELD(0xff, 0x8b, FUTEX_WAIT_REQUEUE_PI_PRIVATE),
    FIELD(0xff, 0x8c, FUTEX_CMP_REQUEUE_PI_PRIVATE),
    FIELD(0xff, 0x8d, FUTEX_LOCK_PI2_PRIVATE),
    FIELD(0xff, 0x0, FUTEX_WAIT),
    FIELD(0xff, 0x1, FUTEX_WAKE),
    FIELD(0xff, 0x2, FUTEX_FD),
    FIELD(0xff, 0x3, FUTEX_REQUEUE),
    FIELD(0xff, 0x4, FUTEX_CMP_REQUEUE),
    FIELD(0xff, 0x5, FUTEX_WAKE_OP),
    FIELD(0xff, 0x6, FUTEX_LOCK_PI),
    FIELD(0xff, 0x7, FUTEX_UNLOCK_PI),
    FIELD(0xff, 0x8, FUTEX_TRYLOCK_PI),
    FIELD(0xff, 0x9, FUTEX_WAIT_BITSET),
    FIELD(0xff, 0xa, FUTEX_WAKE_BITSET),
    FIELD(0xff, 0xb, FUTEX_WAIT_REQUEUE_PI),
    FIELD(0xff, 0xc, FUTEX_CMP_REQUEUE_PI),
    FIELD(0xff, 0xd, FUTEX_LOCK_PI2),
    NAMED(0x100, FUTEX_CLOCK_REALTIME),
    END("FUTEX_???"),
};
static const struct constant bitsets[] = {
    NAMED(0xffffffff, FUTEX_BITSET_MATCH_ANY),
    END(NULL),
};
const struct constant futex_wake_operations[] = {
    NAMED(0, FUTEX_OP_SET),  NAMED(1, FUTEX_OP_ADD), NAMED(2, FUTEX_OP_OR),
    NAMED(3, FUTEX_OP_ANDN), NAMED(4, FUTEX_OP_XOR), END("FUTEX_OP_???"),
};
const struct constant futex_wake_comparisons[] = {
    NAMED(0, FUTEX_OP_CMP_EQ), NAMED(1, FUTEX_OP_CMP_NE), NAMED(2, FUTEX_OP_CMP_LT),
    NAMED(3, FUTEX_OP_CMP_LE), NAMED(4, FUTEX_OP_CMP_GT), NAMED(5, FUTEX_OP_CMP_GE),
    END("FUTEX_OP_CMP_???"),
};

#define BITSET ENUM(val3, bitsets, AT(5))
#define REQUEUE UINT(val), UINT(val2), ADDRESS(uaddr2)

/* The two calls differ only in their type of time. */
/* clang-format off */
#define FUTEX_COMMANDS(time)                                                                \
    COMMAND(0, FUTEX_WAIT, UINT(val), IN(timeout, time)),                                   \
    COMMAND(1, FUTEX_WAKE, UINT(val)),                                                      \
    COMMAND(2, FUTEX_FD, UINT(val)),                                                        \
    COMMAND(3, FUTEX_REQUEUE, REQUEUE),                                                     \
    COMMAND(4, FUTEX_CMP_REQUEUE, REQUEUE, UINT(val3)),                                     \
    COMMAND(5, FUTEX_WAKE_OP, REQUEUE, VALUE(val3, SHOWN_BY(4, show_futex_wake_operation))), \
    COMMAND(6, FUTEX_LOCK_PI, VALUE(timeout, POINTER(IN, time), AT(3))),                    \
    COMMAND(7, FUTEX_UNLOCK_PI, NO_ARGUMENTS),                                              \
    COMMAND(8, FUTEX_TRYLOCK_PI, NO_ARGUMENTS),                                             \
    COMMAND(9, FUTEX_WAIT_BITSET, UINT(val), IN(timeout, time), BITSET),                    \
    COMMAND(10, FUTEX_WAKE_BITSET, UINT(val), BITSET),                                      \
    COMMAND(11, FUTEX_WAIT_REQUEUE_PI, UINT(val), IN(timeout, time), ADDRESS(uaddr2)),      \
    COMMAND(12, FUTEX_CMP_REQUEUE_PI, REQUEUE, UINT(val3)),                                 \
    COMMAND(13, FUTEX_LOCK_PI2, VALUE(timeout, POINTER(IN, time), AT(3)))
/* clang-format on */

static const struct constant commands[] = {
    FUTEX_COMMANDS(&type_timespec),
    END(NULL),
};
static const struct constant commands64[] = {
    FUTEX_COMMANDS(&type_timespec64),
    END(NULL),
};

static const struct constant futex2_flags[] = {
    FIELD(0x3, 0, FUTEX2_SIZE_U8),    FIELD(0x3, 0x1, FUTEX2_SIZE_U16),
    FIELD(0x3, 0x2, FUTEX2_SIZE_U32), FIELD(0x3, 0x3, FUTEX2_SIZE_U64),
    NAMED(0x4, FUTEX2_NUMA),          NAMED(0x8, FUTEX2_MPOL),
    NAMED(0x80, FUTEX2_PRIVATE),      END(NULL),
};

static const struct constant registration_flags[] = {
    NAMED(0x1, RSEQ_FLAG_UNREGISTER),
    NAMED(0x2, RSEQ_FLAG_SLICE_EXT_DEFAULT_ON),
    END("RSEQ_FLAG_???"),
};
static const struct constant section_flags[] = {
    NAMED(0x1, RSEQ_CS_FLAG_NO_RESTART_ON_PREEMPT), NAMED(0x2, RSEQ_CS_FLAG_NO_RESTART_ON_SIGNAL),
    NAMED(0x4, RSEQ_CS_FLAG_NO_RESTART_ON_MIGRATE), NAMED(0x10, RSEQ_CS_FLAG_SLICE_EXT_AVAILABLE),
    NAMED(0x20, RSEQ_CS_FLAG_SLICE_EXT_ENABLED),    END("RSEQ_CS_FLAG_???"),
};
static const struct constant processors[] = {
    NAMED(0xffffffff, RSEQ_CPU_ID_UNINITIALIZED),
    NAMED(0xfffffffe, RSEQ_CPU_ID_REGISTRATION_FAILED),
    END(NULL),
};

static const struct type sequence_area = {
    STRUCT(UINT(cpu_id_start), VALUE(cpu_id, NAMED_OR_SIGNED(4, processors)),
           VALUE(rseq_cs, &type_address64), FLAGS(flags, section_flags), UINT(node_id),
           UINT(mm_cid), VALUE(slice_ctrl, TYPE(STRUCT(U8(request), U8(granted), PADDING(2)))))};
static const struct type waiter = {STRUCT(HEX64(val), VALUE(uaddr, &type_address64),
                                          FLAGS(flags, futex2_flags),
                                          HEX(__reserved, UNLESS_ZERO))};

#define MASK VALUE(mask, ENUM_OF(WORD, bitsets))
#define DEADLINE IN(timeout, &type_timespec64), ENUM(clockid, clock_ids)
#define FUTEX(table)                                                                        \
    ADDRESS(uaddr), FLAGS(futex_op, operations), SWITCH_BITS(1, FUTEX_COMMAND_BITS, table), \
        UINT(val), ADDRESS(timeout), ADDRESS(uaddr2), HEX(val3)

CALL_WITH(futex, CLASS_POLL, WAITS,
          (INTERRUPTED(RESTART_BLOCK), TIMED(TIMESPEC, 3, -ETIMEDOUT), POLLS(FUTEX)),
          FUTEX(commands));
CALL_WITH(futex_time64, CLASS_POLL, WAITS,
          (INTERRUPTED(RESTART_BLOCK), TIMED(TIMESPEC64, 3, -ETIMEDOUT), POLLS(FUTEX)),
          FUTEX(commands64));
CALL(set_robust_list, 0, 0, ADDRESS(head), SIZE(len));
CALL(get_robust_list, 0, 0, PID(pid), OUT(head_ptr, &type_address), OUT(len_ptr, &type_size));
CALL(rseq, 0, 0, IN(rseq, &sequence_area, LEN(1)), UINT(rseq_len), FLAGS(flags, registration_flags),
     HEX(sig));
CALL(rseq_slice_yield, 0, 0, NO_ARGUMENTS);

CALL(futex_wake, 0, 0, ADDRESS(uaddr), MASK, INT(nr), FLAGS(flags, futex2_flags));
CALL_WITH(futex_wait, CLASS_POLL, WAITS,
          (INTERRUPTED(RESTARTS), TIMED(TIMESPEC64, 4, -ETIMEDOUT), POLLS(FUTEX)), ADDRESS(uaddr),
          SIZE(val), MASK, FLAGS(flags, futex2_flags), DEADLINE);
CALL_WITH(futex_waitv, CLASS_POLL, WAITS,
          (INTERRUPTED(RESTARTS), TIMED(TIMESPEC64, 3, -ETIMEDOUT), POLLS(FUTEX)),
          IN(waiters, ARRAY_OF(&waiter, 0), LEN_INT(1)), UINT(nr_futexes), HEX(flags), DEADLINE);
CALL(futex_requeue, 0, 0, IN(waiters, ARRAY_OF(&waiter, 2)), HEX(flags), INT(nr_wake),
     INT(nr_requeue));
