#include "model/waiting.h"

#include "base/clock.h"
#include "event/event.h"
#include "model/polling.h"
#include "model/timeout.h"

#include <linux/futex.h>
#include <linux/major.h>
#include <sys/wait.h>

enum { FUTEX_OPERATION_MASK = 0x7f };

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

static bool took_long(const struct event_call *call)
{
    /* A call's two ptrace-stops can take a few hundred microseconds by themselves. */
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

static bool timed_out(const struct event_call *call, const struct call_row *row,
                      const struct polling *polling)
{
    if (!row->polls && wait_takes_timeout(&row->wait))
        return call->result == row->wait.result;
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
    if (timed_out(call, row, &polling)) {
        if (timeout_of_call(call, row, evidence, &waiting.limit_ns))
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
