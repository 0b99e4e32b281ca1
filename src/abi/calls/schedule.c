/* Scheduling. */
#include "abi/calls/schedule.h"

#include "abi/calls/forms.h"
#include "abi/calls/time.h"
#include "abi/row.h"

enum { MOST_CPUS = 8192 };

static const struct constant policies[] = {
    NAMED(0x40000000, SCHED_RESET_ON_FORK),
    FIELD(0xff, 0, SCHED_OTHER),
    FIELD(0xff, 0x1, SCHED_FIFO),
    FIELD(0xff, 0x2, SCHED_RR),
    FIELD(0xff, 0x3, SCHED_BATCH),
    FIELD(0xff, 0x5, SCHED_IDLE),
    FIELD(0xff, 0x6, SCHED_DEADLINE),
    FIELD(0xff, 0x7, SCHED_EXT),
    END("SCHED_???"),
};
static const struct constant priority_targets[] = {
    NAMED(0, PRIO_PROCESS),
    NAMED(1, PRIO_PGRP),
    NAMED(2, PRIO_USER),
    END("PRIO_???"),
};

static const struct constant attribute_flags[] = {
    NAMED(0x1, SCHED_FLAG_RESET_ON_FORK),   NAMED(0x2, SCHED_FLAG_RECLAIM),
    NAMED(0x4, SCHED_FLAG_DL_OVERRUN),      NAMED(0x8, SCHED_FLAG_KEEP_POLICY),
    NAMED(0x10, SCHED_FLAG_KEEP_PARAMS),    NAMED(0x20, SCHED_FLAG_UTIL_CLAMP_MIN),
    NAMED(0x40, SCHED_FLAG_UTIL_CLAMP_MAX), END("SCHED_FLAG_???"),
};
static const struct constant io_priority_targets[] = {
    NAMED(1, IOPRIO_WHO_PROCESS),
    NAMED(2, IOPRIO_WHO_PGRP),
    NAMED(3, IOPRIO_WHO_USER),
    END("IOPRIO_WHO_???"),
};
const struct constant io_priority_classes[] = {
    NAMED(0, IOPRIO_CLASS_NONE), NAMED(1, IOPRIO_CLASS_RT),      NAMED(2, IOPRIO_CLASS_BE),
    NAMED(3, IOPRIO_CLASS_IDLE), NAMED(7, IOPRIO_CLASS_INVALID), END("IOPRIO_CLASS_???"),
};

static const struct constant query_flags[] = {
    NAMED(0x1, SCHED_GETATTR_FLAG_DL_DYNAMIC),
    END("SCHED_GETATTR_FLAG_???"),
};

static const struct type io_priority = {.size = 4, .show = show_io_priority};

#define ATTRIBUTES                                                                               \
    UINT(size), FLAGS(sched_policy, policies), VALUE(sched_flags, FLAGS_OF(8, attribute_flags)), \
        INT(sched_nice), UINT(sched_priority), U64(sched_runtime), U64(sched_deadline),          \
        U64(sched_period), UINT(sched_util_min), UINT(sched_util_max)

static const struct type attributes = {GROWING(ATTRIBUTES)};
static const struct type taken_attributes = {STRUCT(ATTRIBUTES)};
const struct type type_cpu_set = {.kind = TYPE_BLOB, .count = MOST_CPUS / 8, .show = show_cpu_set};

CALL(sched_getaffinity, 0, 0, PID(pid), UINT(cpusetsize), OUT(mask, &type_cpu_set, LEN_RESULT(1)));
CALL(sched_setaffinity, 0, 0, PID(pid), UINT(cpusetsize), IN(mask, &type_cpu_set, LEN_INT(1)));
CALL(sched_getparam, 0, 0, PID(pid), OUT(param, &type_int));
CALL(sched_setparam, 0, 0, PID(pid), IN(param, &type_int));
CALL(sched_getscheduler, 0, 0, PID(pid), NOTE(policy, FLAGS_OF(4, policies)));
CALL(sched_setscheduler, 0, 0, PID(pid), FLAGS(policy, policies), IN(param, &type_int));
CALL(sched_get_priority_max, 0, 0, FLAGS(policy, policies));
CALL(sched_get_priority_min, 0, 0, FLAGS(policy, policies));
CALL(sched_rr_get_interval, 0, 0, PID(pid), OUT(tp, &type_timespec));
CALL(sched_rr_get_interval_time64, 0, 0, PID(pid), OUT(tp, &type_timespec64));
CALL(getpriority, 0, 0, ENUM(which, priority_targets), INT(who));
CALL(setpriority, 0, 0, ENUM(which, priority_targets), INT(who), INT(prio));
CALL(nice, 0, 0, INT(inc));
CALL(getcpu, 0, 0, OUT(cpu, &type_uint), OUT(node, &type_uint), ADDRESS(tcache));

CALL(sched_yield, 0, 0, NO_ARGUMENTS);
CALL(sched_getattr, 0, 0, PID(pid), OUT(attr, &taken_attributes, LEN_INT(2)), UINT(size),
     FLAGS(flags, query_flags));
CALL(sched_setattr, 0, 0, PID(pid), VALUE(attr, SELF_SIZED(&attributes, 48)), UINT(flags));

CALL(ioprio_get, 0, 0, ENUM(which, io_priority_targets), INT(who), NOTE(ioprio, &io_priority));
CALL(ioprio_set, 0, 0, ENUM(which, io_priority_targets), INT(who), VALUE(ioprio, &io_priority));
