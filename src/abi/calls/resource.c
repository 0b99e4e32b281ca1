/* Limits and usage of resources. */
#include "abi/calls/resource.h"

#include "abi/calls/time.h"
#include "abi/row.h"

static const struct constant resources[] = {
    NAMED(0, RLIMIT_CPU),       NAMED(1, RLIMIT_FSIZE),  NAMED(2, RLIMIT_DATA),
    NAMED(3, RLIMIT_STACK),     NAMED(4, RLIMIT_CORE),   NAMED(5, RLIMIT_RSS),
    NAMED(6, RLIMIT_NPROC),     NAMED(7, RLIMIT_NOFILE), NAMED(8, RLIMIT_MEMLOCK),
    NAMED(9, RLIMIT_AS),        NAMED(10, RLIMIT_LOCKS), NAMED(11, RLIMIT_SIGPENDING),
    NAMED(12, RLIMIT_MSGQUEUE), NAMED(13, RLIMIT_NICE),  NAMED(14, RLIMIT_RTPRIO),
    NAMED(15, RLIMIT_RTTIME),   END("RLIMIT_???"),
};
static const struct constant users[] = {
    NAMED(0, RUSAGE_SELF),
    NAMED(0xffffffff, RUSAGE_CHILDREN),
    NAMED(0xfffffffe, RUSAGE_BOTH),
    NAMED(1, RUSAGE_THREAD),
    END("RUSAGE_???"),
};

static const struct type limit = {.show = show_limit};
static const struct type limit64 = {.size = 8, .show = show_limit};
static const struct type rlimit = {STRUCT(VALUE(rlim_cur, &limit), VALUE(rlim_max, &limit))};
static const struct type rlimit64 = {STRUCT(VALUE(rlim_cur, &limit64), VALUE(rlim_max, &limit64))};
static const struct type tms = {STRUCT(VALUE(tms_utime, &type_ticks), VALUE(tms_stime, &type_ticks),
                                       VALUE(tms_cutime, &type_ticks),
                                       VALUE(tms_cstime, &type_ticks))};
const struct type type_rusage = {
    STRUCT(VALUE(ru_utime, &type_timeval), VALUE(ru_stime, &type_timeval), SIZE(ru_maxrss, VERBOSE),
           SIZE(ru_ixrss, VERBOSE), SIZE(ru_idrss, VERBOSE), SIZE(ru_isrss, VERBOSE),
           SIZE(ru_minflt, VERBOSE), SIZE(ru_majflt, VERBOSE), SIZE(ru_nswap, VERBOSE),
           SIZE(ru_inblock, VERBOSE), SIZE(ru_oublock, VERBOSE), SIZE(ru_msgsnd, VERBOSE),
           SIZE(ru_msgrcv, VERBOSE), SIZE(ru_nsignals, VERBOSE), SIZE(ru_nvcsw, VERBOSE),
           SIZE(ru_nivcsw, VERBOSE))};

CALL(getrlimit, 0, 0, ENUM(resource, resources), OUT(rlim, &rlimit));
CALL(ugetrlimit, 0, 0, ENUM(resource, resources), OUT(rlim, &rlimit));
CALL(setrlimit, 0, 0, ENUM(resource, resources), IN(rlim, &rlimit));
CALL(prlimit64, 0, 0, PID(pid), ENUM(resource, resources), IN(new_limit, &rlimit64),
     OUT(old_limit, &rlimit64));
CALL(getrusage, 0, 0, ENUM(who, users), OUT(usage, &type_rusage));
CALL(times, 0, 0, OUT(buf, &tms));
