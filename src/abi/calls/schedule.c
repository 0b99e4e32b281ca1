/* Scheduling. */
#include "abi/calls/schedule.h"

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

static const struct type cpu_set = {
    .kind = TYPE_BLOB, .count = MOST_CPUS / 8, .show = show_cpu_set};

CALL(sched_getaffinity, 0, 0, PID(pid), UINT(cpusetsize), OUT(mask, &cpu_set, LEN_RESULT(1)));
CALL(sched_setaffinity, 0, 0, PID(pid), UINT(cpusetsize), IN(mask, &cpu_set, LEN_INT(1)));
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

CALL(sched_getattr, 0, 0, UNTYPED(4));
CALL(sched_setattr, 0, 0, UNTYPED(3));
CALL(sched_yield, 0, 0, NO_ARGUMENTS);
CALL(ioprio_get, 0, 0, UNTYPED(2));
CALL(ioprio_set, 0, 0, UNTYPED(3));
