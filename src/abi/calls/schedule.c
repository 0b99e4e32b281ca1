/* Scheduling. */
#include "abi/row.h"

CALL(sched_get_priority_max, 0, 0, UNTYPED(1));
CALL(sched_get_priority_min, 0, 0, UNTYPED(1));
CALL(sched_getaffinity, 0, 0, UNTYPED(3));
CALL(sched_getattr, 0, 0, UNTYPED(4));
CALL(sched_getparam, 0, 0, UNTYPED(2));
CALL(sched_getscheduler, 0, 0, UNTYPED(1));
CALL(sched_rr_get_interval, 0, 0, UNTYPED(2));
CALL(sched_rr_get_interval_time64, 0, 0, UNTYPED(2));
CALL(sched_setaffinity, 0, 0, UNTYPED(3));
CALL(sched_setattr, 0, 0, UNTYPED(3));
CALL(sched_setparam, 0, 0, UNTYPED(2));
CALL(sched_setscheduler, 0, 0, UNTYPED(3));
CALL(sched_yield, 0, 0, NO_ARGUMENTS);
CALL(getpriority, 0, 0, UNTYPED(2));
CALL(setpriority, 0, 0, UNTYPED(3));
CALL(nice, 0, 0, UNTYPED(1));
CALL(ioprio_get, 0, 0, UNTYPED(2));
CALL(ioprio_set, 0, 0, UNTYPED(3));
CALL(getcpu, 0, 0, UNTYPED(3));
