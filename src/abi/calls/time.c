/* Clocks, timers and sleeps. */
#include "abi/row.h"

CALL(stime, 0, 0, UNTYPED(1));
CALL(time, CLASS_CLOCK, 0, UNTYPED(1));
CALL(gettimeofday, CLASS_CLOCK, 0, UNTYPED(2));
CALL(settimeofday, CLASS_CLOCK, 0, UNTYPED(2));
CALL(clock_adjtime, CLASS_CLOCK, 0, UNTYPED(2));
CALL(clock_adjtime64, CLASS_CLOCK, 0, UNTYPED(2));
CALL(clock_getres, CLASS_CLOCK, 0, UNTYPED(2));
CALL(clock_getres_time64, CLASS_CLOCK, 0, UNTYPED(2));
CALL(clock_gettime, CLASS_CLOCK, 0, UNTYPED(2));
CALL(clock_gettime64, CLASS_CLOCK, 0, UNTYPED(2));
CALL(clock_nanosleep, CLASS_POLL, WAITS, UNTYPED(4));
CALL(clock_nanosleep_time64, CLASS_POLL, WAITS, UNTYPED(4));
CALL(clock_settime, CLASS_CLOCK, 0, UNTYPED(2));
CALL(clock_settime64, CLASS_CLOCK, 0, UNTYPED(2));
CALL(nanosleep, CLASS_POLL, WAITS, UNTYPED(2));
CALL(timer_create, 0, 0, UNTYPED(3));
CALL(timer_delete, 0, 0, UNTYPED(1));
CALL(timer_getoverrun, 0, 0, UNTYPED(1));
CALL(timer_gettime, 0, 0, UNTYPED(2));
CALL(timer_gettime64, 0, 0, UNTYPED(2));
CALL(timer_settime, CLASS_POLL, 0, UNTYPED(4));
CALL(timer_settime64, CLASS_POLL, 0, UNTYPED(4));
CALL(timerfd_create, CLASS_DESC, RETURNS_FD, UNTYPED(2));
CALL(timerfd_gettime, CLASS_DESC, 0, UNTYPED(2));
CALL(timerfd_gettime64, CLASS_DESC, 0, UNTYPED(2));
CALL(timerfd_settime, CLASS_DESC | CLASS_POLL, 0, UNTYPED(4));
CALL(timerfd_settime64, CLASS_DESC | CLASS_POLL, 0, UNTYPED(4));
CALL(getitimer, 0, 0, UNTYPED(2));
CALL(setitimer, CLASS_POLL, 0, UNTYPED(3));
CALL(alarm, CLASS_POLL, 0, UNTYPED(1));
CALL(adjtimex, CLASS_CLOCK, 0, UNTYPED(1));
