#include "model/waiting.h"

#include "base/clock.h"
#include "event/event.h"
#include "model/polling.h"

#include <linux/futex.h>
#include <linux/major.h>
#include <sys/wait.h>

enum { FUTEX_OPERATION_MASK = 0x7f };

enum unit { UNIT_NONE, UNIT_MILLISECONDS, UNIT_TIMEVAL, UNIT_TIMESPEC, UNIT_TIMESPEC64 };

struct timeout_place {
    unsigned argument;
    enum unit unit;
};

static struct timeout_place place_of_timeout(const struct event_call *call, enum call_id id)
{
    static const struct timeout_place places[CALL_COUNT] = {
        [CALL_poll] = {2, UNIT_MILLISECONDS},
        [CALL_epoll_wait] = {3, UNIT_MILLISECONDS},
        [CALL_epoll_pwait] = {3, UNIT_MILLISECONDS},
        [CALL_epoll_pwait2] = {3, UNIT_TIMESPEC64},
        [CALL_ppoll] = {2, UNIT_TIMESPEC},
        [CALL_ppoll_time64] = {2, UNIT_TIMESPEC64},
        [CALL_select] = {4, UNIT_TIMEVAL},
        [CALL__newselect] = {4, UNIT_TIMEVAL},
        [CALL_pselect6] = {4, UNIT_TIMESPEC},
        [CALL_pselect6_time64] = {4, UNIT_TIMESPEC64},
        [CALL_nanosleep] = {0, UNIT_TIMESPEC},
        [CALL_clock_nanosleep] = {2, UNIT_TIMESPEC},
        [CALL_clock_nanosleep_time64] = {2, UNIT_TIMESPEC64},
        [CALL_futex] = {3, UNIT_TIMESPEC},
        [CALL_futex_time64] = {3, UNIT_TIMESPEC64},
        [CALL_futex_wait] = {4, UNIT_TIMESPEC64},
        [CALL_futex_waitv] = {3, UNIT_TIMESPEC64},
        [CALL_rt_sigtimedwait] = {2, UNIT_TIMESPEC},
        [CALL_rt_sigtimedwait_time64] = {2, UNIT_TIMESPEC64},
        [CALL_semtimedop] = {3, UNIT_TIMESPEC},
        [CALL_semtimedop_time64] = {3, UNIT_TIMESPEC64},
        [CALL_io_getevents] = {4, UNIT_TIMESPEC},
        [CALL_io_pgetevents] = {4, UNIT_TIMESPEC},
        [CALL_io_pgetevents_time64] = {4, UNIT_TIMESPEC64},
    };

    /* i386's first select keeps its arguments in a block. */
    return id == CALL_select && call->abi == ABI_I386 ? (struct timeout_place){0} : places[id];
}

static bool is_futex(enum call_id id)
{
    return id == CALL_futex || id == CALL_futex_time64;
}

static bool takes_deadline(const struct event_call *call, enum call_id id)
{
    if (id == CALL_clock_nanosleep || id == CALL_clock_nanosleep_time64)
        return call->args[1] & TIMER_ABSTIME;
    if (is_futex(id))
        return (call->args[1] & FUTEX_OPERATION_MASK) != FUTEX_WAIT;
    return id == CALL_futex_wait || id == CALL_futex_waitv;
}

static bool read_limit(const struct event_call *call, enum call_id id, struct evidence *evidence,
                       uint64_t *limit)
{
    struct timeout_place place = place_of_timeout(call, id);
    uint64_t value = call->args[place.argument];
    uint64_t wide[2];
    uint32_t narrow[2];

    if (place.unit == UNIT_NONE)
        return false;
    if (place.unit == UNIT_MILLISECONDS) {
        *limit = (uint32_t)value * MILLISECOND;
        return (int32_t)value >= 0;
    }
    if (call->abi == ABI_I386 && place.unit != UNIT_TIMESPEC64) {
        if (!evidence_copy(evidence, PHASE_ENTRY, value, narrow, sizeof narrow))
            return false;
        wide[0] = narrow[0];
        wide[1] = narrow[1];
    } else if (!evidence_copy(evidence, PHASE_ENTRY, value, wide, sizeof wide)) {
        return false;
    }
    *limit = wide[0] * SECOND + (uint32_t)wide[1] * (place.unit == UNIT_TIMEVAL ? MICROSECOND : 1);
    return true;
}

static bool took_long(const struct event_call *call)
{
    /* Two stops can take a few hundred microseconds by themselves. */
    return call->duration_ns >= (call->head.flags & CALL_FAST ? 50 : 500) * MICROSECOND;
}

static bool can_wait(const struct event_call *call, const struct call_row *row,
                     const struct polling *polling, struct evidence *evidence)
{
    struct file_facts file;

    if (is_futex(row->id))
        return polling->calls[POLLING_FUTEX];
    if (row->id == CALL_wait4 || row->id == CALL_waitpid || row->id == CALL_waitid)
        return !(call->args[row->id == CALL_waitid ? 3 : 2] & WNOHANG);
    if (!(row->traits & READS_BYTES))
        return row->traits & WAITS || row->id == CALL_accept || row->id == CALL_accept4;
    /* A read from a disk or from /dev/zero is work, however long it takes. */
    return evidence_file(evidence, PHASE_ENTRY, (int)call->args[0], &file) &&
           file.kind != FILE_REGULAR && file.kind != FILE_BLOCK_DEVICE &&
           (file.kind != FILE_CHARACTER_DEVICE || file.device_major != MEM_MAJOR);
}

static bool timed_out(const struct event_call *call, enum call_id id, const struct polling *polling)
{
    if (id == CALL_semtimedop || id == CALL_semtimedop_time64)
        return call->result == -EAGAIN;
    if (id == CALL_io_getevents || id == CALL_io_pgetevents || id == CALL_io_pgetevents_time64)
        return call->result == 0;
    return polling_timeouts(polling) > polling->timeouts[POLLING_ITIMER];
}

static enum waker waker_of_result(const struct event_call *call, const struct polling *polling)
{
    if (polling->timeouts[POLLING_ITIMER])
        return WAKER_TIMER;
    if (call->result == -EINTR || result_is_restart(call->result))
        return WAKER_SIGNAL;
    return call->result >= 0 ? WAKER_EVENT : WAKER_NONE;
}

struct waiting waiting_of(const struct event_call *call, const struct call_row *row,
                          struct evidence *evidence)
{
    struct waiting waiting = {0};
    struct polling polling = {0};

    if (!row || call->head.flags & (CALL_UNFINISHED | CALL_INJECTED))
        return waiting;
    polling_add_call(&polling, call, row, evidence);
    if (!can_wait(call, row, &polling, evidence))
        return waiting;
    if (timed_out(call, row->id, &polling)) {
        if (read_limit(call, row->id, evidence, &waiting.limit_ns))
            waiting.limit = takes_deadline(call, row->id) ? LIMIT_ABSOLUTE : LIMIT_RELATIVE;
        waiting.instant = waiting.limit == LIMIT_RELATIVE && waiting.limit_ns == 0 &&
                          !(call->head.flags & CALL_AT_ATTACH);
        waiting.waker = waiting.instant ? WAKER_NONE : WAKER_TIMEOUT;
    } else if (took_long(call) || (polling.calls[POLLING_FUTEX] && call->result >= 0)) {
        /* A futex that did not sleep gives EAGAIN. */
        waiting.waker = waker_of_result(call, &polling);
    }
    return waiting;
}

const char *waker_name(enum waker waker)
{
    static const char *const names[] = {[WAKER_TIMEOUT] = "timeout",
                                        [WAKER_TIMER] = "timer",
                                        [WAKER_EVENT] = "event",
                                        [WAKER_SIGNAL] = "signal"};

    return names[waker];
}
