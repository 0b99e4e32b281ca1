#include "tracer/core/call_at_attach.h"

#include "event/event.h"
#include "tracer/core/call.h"
#include "tracer/core/sync_step.h"
#include "tracer/core/timeout.h"
#include "tracer/core/tracee_reader.h"

#include <linux/futex.h>

void call_at_attach_date_wait(struct tracee *tracee, bool forbids_restart)
{
    int32_t number = sleeper_call_number(tracee->tid);

    tracee->sleeper.since = 0;
    /* Its ABI is not known yet. */
    for (enum abi abi = 0; number >= 0 && abi < ABI_COUNT; abi++) {
        const struct call_row *row = host_runs(abi) ? call_by_number(abi, number) : NULL;

        if (row && row->id == CALL_restart_syscall)
            tracee->sleeper.kind = sleeper_kind(tracee->tid);
        if (row && !tracee->sleeper.since &&
            (timeout_may_apply(row) ||
             (timeout_is_kept(row) && (forbids_restart || sync_step_has_own_filter(tracee->tid)))))
            sleeper_date(tracee->tid, &tracee->sleeper);
    }
}

static bool is_timespec(const struct tracee *tracee, const struct event_call *call, unsigned index)
{
    int32_t words[4];
    bool narrow = call->abi == ABI_I386;

    return reader_copy(tracee, call->args[index], words,
                       narrow ? sizeof words / 2 : sizeof words) &&
           (uint32_t)words[narrow ? 1 : 2] < SECOND;
}

/* A thread in restart_syscall has lost the original call's number, but its registers still hold the
 * arguments. Only four calls restart that way, and the kernel accepted these arguments for one of
 * the four. */
static enum call_id identify_restarted(const struct tracee *tracee, const struct event_call *call)
{
    enum { MAX_CLOCK = 16, LOWEST_ADDRESS = 4096 };
    const uint64_t *args = call->args;
    uint32_t operation = (uint32_t)args[1] & (uint32_t)FUTEX_CMD_MASK;

    if (tracee->sleeper.kind == SLEEP_POLL)
        return CALL_poll;
    if (tracee->sleeper.kind == SLEEP_FUTEX)
        return CALL_futex;
    if ((int32_t)args[0] < MAX_CLOCK && !is_timespec(tracee, call, 0) &&
        is_timespec(tracee, call, 2))
        return CALL_clock_nanosleep;
    if ((args[1] == 0 || args[1] >= LOWEST_ADDRESS) && is_timespec(tracee, call, 0))
        return CALL_nanosleep;
    if ((operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) && is_timespec(tracee, call, 3))
        return CALL_futex;
    return (uint32_t)args[1] < LOWEST_ADDRESS ? CALL_poll : CALL_restart_syscall;
}

static void name_restarted(const struct tracee *tracee, struct event_call *call)
{
    const struct call_row *row = call_by_id(identify_restarted(tracee, call));

    for (int32_t number = 0; number < call_number_limit(call->abi); number++)
        if (call_by_number(call->abi, number) == row)
            call->number = number;
}

void call_at_attach_warn_of_short_write(const struct tracee *tracee, const struct event_call *call)
{
    const struct call_row *row = call_of_event(call);

    if (row && (row->id == CALL_write || row->id == CALL_sendto) && call->result > 0 &&
        (uint64_t)call->result < call->args[2])
        notice("attaching cut a blocked %s in thread %d short, at %lld of %llu bytes; the program "
               "is left to write the rest",
               row->name, tracee->tid, (long long)call->result, (unsigned long long)call->args[2]);
}

void call_at_attach_warn_of_interruption(struct trace *trace, const struct tracee *tracee,
                                         const struct event_call *seen)
{
    const struct call_row *row = call_of_event(seen);

    if (row && timeout_may_apply(row) && trace_first_notice(trace, NOTICE_CUT_WAIT))
        notice("thread %d began %s just as we attached, and got EINTR: " HOST_NAME
               " does not keep what it takes to restart the call",
               tracee->tid, row->name);
}

bool call_at_attach_begin(struct trace *trace, struct tracee *tracee, const struct event_call *seen)
{
    const struct call_row *row = call_of_event(seen);
    struct event_call call = *seen;

    if (!row || (call.result != -EINTR && !result_is_restart(call.result)))
        return false;
    call.head.flags = CALL_AT_ATTACH;
    if (row->id == CALL_restart_syscall)
        name_restarted(tracee, &call);
    call_begin(trace, tracee, &call);
    tracee->call.was_restarted = row->id == CALL_restart_syscall;
    if (sleeper_slept_through(tracee->tid, &tracee->sleeper))
        tracee->call.wait_began = tracee->sleeper.since;
    return true;
}
