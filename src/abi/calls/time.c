/* Clocks, timers and sleeps. */
#include "abi/calls/time.h"

#include "abi/row.h"

const struct constant clock_ids[] = {
    NAMED(0, CLOCK_REALTIME),
    NAMED(1, CLOCK_MONOTONIC),
    NAMED(2, CLOCK_PROCESS_CPUTIME_ID),
    NAMED(3, CLOCK_THREAD_CPUTIME_ID),
    NAMED(4, CLOCK_MONOTONIC_RAW),
    NAMED(5, CLOCK_REALTIME_COARSE),
    NAMED(6, CLOCK_MONOTONIC_COARSE),
    NAMED(7, CLOCK_BOOTTIME),
    NAMED(8, CLOCK_REALTIME_ALARM),
    NAMED(9, CLOCK_BOOTTIME_ALARM),
    NAMED(10, CLOCK_SGI_CYCLE),
    NAMED(11, CLOCK_TAI),
    END("CLOCK_???"),
};
static const struct constant interval_timers[] = {
    NAMED(0, ITIMER_REAL),
    NAMED(1, ITIMER_VIRTUAL),
    NAMED(2, ITIMER_PROF),
    END("ITIMER_???"),
};
static const struct constant timer_flags[] = {
    NAMED(0x1, TIMER_ABSTIME),
    END("TIMER_???"),
};
static const struct constant timerfd_flags[] = {
    NAMED(0x1, TFD_TIMER_ABSTIME),
    NAMED(0x2, TFD_TIMER_CANCEL_ON_SET),
    NAMED(0x80000, TFD_CLOEXEC),
    NAMED(0x800, TFD_NONBLOCK),
    END("TFD_???"),
};
static const struct constant notifications[] = {
    NAMED(0, SIGEV_SIGNAL),    NAMED(1, SIGEV_NONE), NAMED(2, SIGEV_THREAD),
    NAMED(4, SIGEV_THREAD_ID), END("SIGEV_???"),
};

const struct type type_timespec = {STRUCT(LONG(tv_sec), SIZE(tv_nsec))};
/* The kernel ignores the upper half of a 32-bit program's nanoseconds. */
const struct type type_timespec64 = {STRUCT(OFFSET(tv_sec), SIZE(tv_nsec), PADDING(4, ONLY(I386)))};
const struct type type_timeval = {STRUCT(LONG(tv_sec), SIZE(tv_usec))};
const struct type type_seconds = {.show = show_seconds};
const struct type type_ticks = {.show = show_ticks};

static const struct type timezone = {STRUCT(INT(tz_minuteswest), INT(tz_dsttime))};
static const struct type itimerval = {
    STRUCT(VALUE(it_interval, &type_timeval), VALUE(it_value, &type_timeval))};
static const struct type itimerspec = {
    STRUCT(VALUE(it_interval, &type_timespec), VALUE(it_value, &type_timespec))};
static const struct type itimerspec64 = {
    STRUCT(VALUE(it_interval, &type_timespec64), VALUE(it_value, &type_timespec64))};
static const struct type sigval = {STRUCT(INT(sival_int), ADDRESS(sival_ptr)), .is_union = true};
static const struct type sigevent_target = {
    STRUCT(PID(sigev_notify_thread_id), ADDRESS(sigev_notify_function)), .is_union = true};
const struct type type_sigevent = {
    STRUCT(VALUE(sigev_value, &sigval), SIGNAL(sigev_signo), ENUM(sigev_notify, notifications),
           VALUE(target, &sigevent_target), ADDRESS(sigev_notify_attributes)),
    .show = show_sigevent};

#define REMAINING(type) VALUE(rem, POINTER(OUT_INTERRUPTED, type))

CALL(time, CLASS_CLOCK, 0, OUT(tloc, &type_seconds),
     NOTE(date, SHOWN_BY(WORD, show_date), IF_RESULT));
CALL(stime, 0, 0, IN(t, &type_seconds));
CALL(gettimeofday, CLASS_CLOCK, 0, OUT(tv, &type_timeval), OUT(tz, &timezone));
CALL(settimeofday, CLASS_CLOCK, 0, IN(tv, &type_timeval), IN(tz, &timezone));
CALL(clock_gettime, CLASS_CLOCK, 0, ENUM(clockid, clock_ids), OUT(tp, &type_timespec));
CALL(clock_gettime64, CLASS_CLOCK, 0, ENUM(clockid, clock_ids), OUT(tp, &type_timespec64));
CALL(clock_getres, CLASS_CLOCK, 0, ENUM(clockid, clock_ids), OUT(res, &type_timespec));
CALL(clock_getres_time64, CLASS_CLOCK, 0, ENUM(clockid, clock_ids), OUT(res, &type_timespec64));
CALL(clock_settime, CLASS_CLOCK, 0, ENUM(clockid, clock_ids), IN(tp, &type_timespec));
CALL(clock_settime64, CLASS_CLOCK, 0, ENUM(clockid, clock_ids), IN(tp, &type_timespec64));

CALL_WITH(nanosleep, CLASS_POLL, WAITS,
          (INTERRUPTED(RESTART_BLOCK), TIMED(TIMESPEC, 0, 0), POLLS(NANOSLEEP)),
          IN(req, &type_timespec), REMAINING(&type_timespec));
CALL_WITH(clock_nanosleep, CLASS_POLL, WAITS,
          (INTERRUPTED(RESTART_BLOCK), TIMED(TIMESPEC, 2, 0), POLLS(NANOSLEEP)),
          ENUM(clockid, clock_ids), FLAGS(flags, timer_flags), IN(req, &type_timespec),
          REMAINING(&type_timespec));
CALL_WITH(clock_nanosleep_time64, CLASS_POLL, WAITS,
          (INTERRUPTED(RESTART_BLOCK), TIMED(TIMESPEC64, 2, 0), POLLS(NANOSLEEP)),
          ENUM(clockid, clock_ids), FLAGS(flags, timer_flags), IN(req, &type_timespec64),
          REMAINING(&type_timespec64));

CALL_WITH(alarm, CLASS_POLL, 0, (POLLS(ITIMER)), UINT(seconds));
CALL(getitimer, 0, 0, ENUM(which, interval_timers), OUT(curr_value, &itimerval));
CALL_WITH(setitimer, CLASS_POLL, 0, (POLLS(ITIMER)), ENUM(which, interval_timers),
          IN(new_value, &itimerval), OUT(old_value, &itimerval));
CALL(timer_create, 0, 0, ENUM(clockid, clock_ids), IN(sevp, &type_sigevent),
     OUT(timerid, &type_int));
CALL(timer_delete, 0, 0, INT(timerid));
CALL(timer_getoverrun, 0, 0, INT(timerid));
CALL(timer_gettime, 0, 0, INT(timerid), OUT(curr_value, &itimerspec));
CALL(timer_gettime64, 0, 0, INT(timerid), OUT(curr_value, &itimerspec64));
CALL_WITH(timer_settime, CLASS_POLL, 0, (POLLS(ITIMER)), INT(timerid), FLAGS(flags, timer_flags),
          IN(new_value, &itimerspec), OUT(old_value, &itimerspec));
CALL_WITH(timer_settime64, CLASS_POLL, 0, (POLLS(ITIMER)), INT(timerid), FLAGS(flags, timer_flags),
          IN(new_value, &itimerspec64), OUT(old_value, &itimerspec64));
CALL(timerfd_create, CLASS_DESC, RETURNS_FD, ENUM(clockid, clock_ids), FLAGS(flags, timerfd_flags));
CALL(timerfd_gettime, CLASS_DESC, 0, FD(fd), OUT(curr_value, &itimerspec));
CALL(timerfd_gettime64, CLASS_DESC, 0, FD(fd), OUT(curr_value, &itimerspec64));
CALL_WITH(timerfd_settime, CLASS_DESC | CLASS_POLL, 0, (POLLS(ITIMER)), FD(fd),
          FLAGS(flags, timerfd_flags), IN(new_value, &itimerspec), OUT(old_value, &itimerspec));
CALL_WITH(timerfd_settime64, CLASS_DESC | CLASS_POLL, 0, (POLLS(ITIMER)), FD(fd),
          FLAGS(flags, timerfd_flags), IN(new_value, &itimerspec64), OUT(old_value, &itimerspec64));
