/* Tuning a clock. */
#include "abi/calls/time.h"
#include "abi/row.h"

static const struct constant modes[] = {
    NAMED(0xa001, ADJ_OFFSET_SS_READ),
    NAMED(0x8001, ADJ_OFFSET_SINGLESHOT),
    NAMED(0x1, ADJ_OFFSET),
    NAMED(0x2, ADJ_FREQUENCY),
    NAMED(0x4, ADJ_MAXERROR),
    NAMED(0x8, ADJ_ESTERROR),
    NAMED(0x10, ADJ_STATUS),
    NAMED(0x20, ADJ_TIMECONST),
    NAMED(0x80, ADJ_TAI),
    NAMED(0x100, ADJ_SETOFFSET),
    NAMED(0x1000, ADJ_MICRO),
    NAMED(0x2000, ADJ_NANO),
    NAMED(0x4000, ADJ_TICK),
    END("ADJ_???"),
};
static const struct constant status_flags[] = {
    NAMED(0x1, STA_PLL),
    NAMED(0x2, STA_PPSFREQ),
    NAMED(0x4, STA_PPSTIME),
    NAMED(0x8, STA_FLL),
    NAMED(0x10, STA_INS),
    NAMED(0x20, STA_DEL),
    NAMED(0x40, STA_UNSYNC),
    NAMED(0x80, STA_FREQHOLD),
    NAMED(0x100, STA_PPSSIGNAL),
    NAMED(0x200, STA_PPSJITTER),
    NAMED(0x400, STA_PPSWANDER),
    NAMED(0x800, STA_PPSERROR),
    NAMED(0x1000, STA_CLOCKERR),
    NAMED(0x2000, STA_NANO),
    NAMED(0x4000, STA_MODE),
    NAMED(0x8000, STA_CLK),
    END("STA_???"),
};
static const struct constant states[] = {
    NAMED(0, TIME_OK),   NAMED(1, TIME_INS),   NAMED(2, TIME_DEL), NAMED(3, TIME_OOP),
    NAMED(4, TIME_WAIT), NAMED(5, TIME_ERROR), END(NULL),
};

#define TIMEX(number, moment)                                                                 \
    FLAGS(modes, modes), VALUE(offset, number), VALUE(freq, number), VALUE(maxerror, number), \
        VALUE(esterror, number), FLAGS(status, status_flags), VALUE(constant, number),        \
        VALUE(precision, number), VALUE(tolerance, number), VALUE(time, moment),              \
        VALUE(tick, number), VALUE(ppsfreq, number), VALUE(jitter, number), INT(shift),       \
        VALUE(stabil, number), VALUE(jitcnt, number), VALUE(calcnt, number),                  \
        VALUE(errcnt, number), VALUE(stbcnt, number), INT(tai), PADDING(44)

static const struct type aligned_number = {.format = FORMAT_SIGNED, .size = 8, .alignment = 8};
static const struct type timeval64 = {STRUCT(OFFSET(tv_sec), U64(tv_usec))};
static const struct type timex = {STRUCT(TIMEX(&type_long, &type_timeval))};
static const struct type timex64 = {STRUCT(TIMEX(&aligned_number, &timeval64))};

#define STATE NOTE(state, ENUM_OF(4, states))

CALL(adjtimex, CLASS_CLOCK, 0, OUT(buf, &timex), STATE);
CALL(clock_adjtime, CLASS_CLOCK, 0, ENUM(clockid, clock_ids), OUT(buf, &timex), STATE);
CALL(clock_adjtime64, CLASS_CLOCK, 0, ENUM(clockid, clock_ids), OUT(buf, &timex64), STATE);
