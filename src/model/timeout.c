#include "model/timeout.h"

#include "base/clock.h"

bool timeout_of_call(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence, uint64_t *nanoseconds)
{
    enum timeout_form form = row->wait.timeout;
    uint64_t value = call->args[row->wait.argument];
    uint64_t wide[2];
    uint32_t narrow[2];

    /* i386's first select keeps its arguments in a block. */
    if (!wait_takes_timeout(&row->wait) || (row->id == CALL_select && call->abi == ABI_I386))
        return false;
    if (form == TIMEOUT_MILLISECONDS) {
        *nanoseconds = (uint32_t)value * MILLISECOND;
        return (int32_t)value >= 0;
    }
    if (!value)
        return false;
    if (call->abi == ABI_I386 && form != TIMEOUT_TIMESPEC64) {
        if (!evidence_copy(evidence, PHASE_ENTRY, value, narrow, sizeof narrow))
            return false;
        wide[0] = narrow[0];
        wide[1] = narrow[1];
    } else if (!evidence_copy(evidence, PHASE_ENTRY, value, wide, sizeof wide)) {
        return false;
    }
    *nanoseconds =
        wide[0] * SECOND + (uint32_t)wide[1] * (form == TIMEOUT_TIMEVAL ? MICROSECOND : 1);
    return true;
}
