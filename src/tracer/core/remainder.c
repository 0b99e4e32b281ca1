#include "tracer/core/remainder.h"

#include "event/event.h"
#include "os/proc/files.h"
#include "os/ptrace/sandbox.h"
#include "os/ptrace/slack.h"
#include "os/ptrace/tracee_memory.h"
#include "tracer/core/call.h"
#include "tracer/core/emit.h"
#include "tracer/core/snippet_slot.h"
#include "tracer/core/timeout.h"
#include "tracer/core/transfer.h"

#include <errno.h>
#include <limits.h>

struct remainder {
    struct transfer transfer;
    struct piece piece;         /* the one under way */
    struct registers registers; /* as the call returned */
    uint64_t snippet;
};

/* Returns the address of the snippet, or 0. */
static uint64_t place_sum(const struct tracee *tracee, const struct registers *own,
                          const struct snippet_piece *first)
{
    struct snippet snippet = {.name = SNIPPET_NAME, .kind = SNIPPET_SUM, .owner = tracee->tid};

    if (!snippet_suits(tracee->tid, own, true) || !ptrace_read_mask(tracee->tid, &snippet.mask))
        return 0;
    uint64_t slot = snippet_slot_find(tracee, own, snippet.mask);

    snippet_encode_sum(&snippet, own, first);
    return slot && tracee_memory_write(tracee->tid, slot, &snippet, sizeof snippet) ? slot : 0;
}

static int32_t number_of(enum abi abi, enum call_id id)
{
    int32_t number = call_number_limit(abi) - 1;

    while (number >= 0 && call_by_number(abi, number) != call_by_id(id))
        number--;
    return number;
}

/* Whether the program ignores all of the signals. SIGPIPE and SIGXFSZ never count: a write raises
 * them itself, and would do so again. */
static bool are_ignored(const struct tracee *tracee, uint64_t signals)
{
    for (int signal = 1; signal < NSIG; signal++)
        if (signals & SIGNAL_BIT(signal) &&
            (signal == SIGPIPE || signal == SIGXFSZ || !procfs_ignores_signal(tracee->tid, signal)))
            return false;
    return true;
}

/* Unlike a read, a large write is seldom short unless it was interrupted. */
static bool is_large_write(const struct event_call *call)
{
    const struct call_row *row = call_of_event(call);

    return row && row->traits & WRITES_BYTES &&
           (call->result >= PIPE_BUF || call->args[2] > PIPE_BUF);
}

static bool was_woken_by_tracing(const struct tracee *tracee, const struct event_call *call)
{
    if (tracee->job_stopped || tracee->reader.kind == STOP_GROUP)
        return false;
    uint64_t signals =
        tracee->stop_signal ? SIGNAL_BIT(tracee->stop_signal) : ptrace_waking_signals(tracee->tid);

    /* The signal that woke it may have been taken by another thread. */
    return signals
               ? are_ignored(tracee, signals)
               : tracee->maybe_cut_short || (tracee->process->tracees > 1 && is_large_write(call));
}

bool remainder_is_owed(const struct tracee *tracee, const struct event_call *call)
{
    struct transfer transfer;

    /* With HOST_RESULT_IN_ARGUMENT the descriptor is overwritten by now, and nothing tells a call's
     * end from other code. */
    return !HOST_RESULT_IN_ARGUMENT && transfer_may_be_short(call) &&
           was_woken_by_tracing(tracee, call) && transfer_begin(tracee, call, &transfer);
}

static bool send_for_piece(struct trace *trace, struct tracee *tracee, struct remainder *remainder)
{
    const struct transfer *transfer = &remainder->transfer;
    struct registers registers = remainder->registers;
    struct piece *piece = &remainder->piece;

    if (!transfer_next_piece(tracee, transfer, piece))
        return false;
    int32_t number = number_of(ABI_NATIVE, piece->id);
    struct error ignored;

    /* A seccomp filter that allows writev may well kill for write. */
    if (number != transfer->call.number &&
        !sandbox_allows(tracee->tid, &(struct sample_call){number, {UINT32_MAX}}, 1, &ignored))
        return false;
    struct snippet_piece call = {
        number,           piece->args, transfer->done, piece->length_address, piece->next_iovec,
        piece->iovecs_end};

    remainder->snippet = remainder->snippet ?: place_sum(tracee, &remainder->registers, &call);
    if (!remainder->snippet)
        return false;
    snippet_prepare_piece(&registers, remainder->snippet, &call);
    if (!registers_set(tracee->tid, &registers))
        return false;
    tracee->call.event.result = (int64_t)transfer->done;
    call_hold(trace, tracee);
    return true;
}

static bool has_timed_out(struct trace *trace, struct tracee *tracee)
{
    if (!timeout_is_fragile(tracee))
        return false;
    timeout_find_deadline(trace, tracee);
    uint64_t deadline = tracee->call.deadline;

    tracee->call.deadline = 0;
    /* The kernel counts a socket's timeout in ticks. */
    return deadline && trace->now + 10 * MILLISECOND >= deadline;
}

bool remainder_begin(struct trace *trace, struct tracee *tracee)
{
    struct remainder remainder = {0};
    struct event_call seen = {0};

    /* Only if the thread is still on its way out of the call. */
    if (tracee->call.event.abi != ABI_NATIVE || tracee->call.event.head.flags & CALL_INJECTED ||
        !call_reader_recall(tracee->tid, &seen) || seen.result != tracee->call.event.result ||
        !transfer_begin(tracee, &seen, &remainder.transfer) ||
        !registers_get(tracee->tid, &remainder.registers))
        return false;
    if (has_timed_out(trace, tracee))
        return false;
    if (!send_for_piece(trace, tracee, &remainder)) {
        if (remainder.snippet)
            slack_wipe(tracee->tid, remainder.snippet);
        return false;
    }
    tracee->remainder = memcpy(memory_zeroed(1, sizeof remainder), &remainder, sizeof remainder);
    return true;
}

uint64_t remainder_return_address(const struct tracee *tracee)
{
    return registers_instruction(&tracee->remainder->registers);
}

static enum remainder_step end(struct tracee *tracee)
{
    struct remainder *remainder = tracee->remainder;

    if (tracee->call.state == IN_INTERRUPTED_CALL)
        call_resume(tracee);
    tracee->call.event.result = remainder->transfer.error ?: (int64_t)remainder->transfer.done;
    registers_set_result(&remainder->registers, tracee->call.event.result);
    /* Wipe the snippet only once the thread is out of it: if we are killed before, the thread still
     * needs it. */
    if (registers_set(tracee->tid, &remainder->registers))
        slack_wipe(tracee->tid, remainder->snippet);
    free(remainder);
    tracee->remainder = NULL;
    return REMAINDER_DONE;
}

/* The program's call has moved some bytes, and such a write raises a signal only on a pipe. On any
 * other file, the SIGPIPE or SIGXFSZ of our piece must be dropped. */
static int find_stray_signal(const struct tracee *tracee, const struct piece *piece, int64_t result)
{
    int signal = result == -EPIPE ? SIGPIPE : result == -EFBIG ? SIGXFSZ : 0;
    struct file_facts file = {0};
    struct procfs_status status;
    uint64_t blocked;

    if (!signal || !procfs_status(tracee->tid, &status) ||
        !ptrace_read_mask(tracee->tid, &blocked) ||
        !(status.pending & ~blocked & SIGNAL_BIT(signal)))
        return 0;
    if (piece->id == CALL_write)
        files_identify(tracee->tid, (int)piece->args[0], &file);
    return file.kind == FILE_PIPE ? 0 : signal;
}

bool remainder_drops_signal(struct tracee *tracee, const struct stop *stop)
{
    bool is_stray = tracee->stray_signal && tracee->stop_signal == tracee->stray_signal;

    if (stop->kind != STOP_TRAP)
        tracee->stray_signal = 0;
    return is_stray;
}

static enum remainder_step leave_piece(struct trace *trace, struct tracee *tracee)
{
    struct remainder *remainder = tracee->remainder;
    struct event_call seen = {0};

    call_reader_recall(tracee->tid, &seen);
    bool goes_on = transfer_advance(tracee, &remainder->transfer, &remainder->piece, seen.result) ||
                   (transfer_was_cut(&remainder->transfer, seen.result) &&
                    was_woken_by_tracing(tracee, &remainder->transfer.call));

    if (goes_on && !has_timed_out(trace, tracee) && send_for_piece(trace, tracee, remainder))
        return REMAINDER_GOES_ON;
    tracee->stray_signal = find_stray_signal(tracee, &remainder->piece, seen.result);
    return end(tracee);
}

enum remainder_step remainder_advance(struct trace *trace, struct tracee *tracee,
                                      const struct stop *stop)
{
    if (tracee->reader.at_exit)
        return leave_piece(trace, tracee);
    if (tracee->reader.inside) {
        if (tracee->call.state == IN_INTERRUPTED_CALL)
            call_resume(tracee);
        emit_held_signal(trace, tracee);
        return REMAINDER_GOES_ON;
    }
    /* Any other ptrace-stop is for something that would have cut the call short untraced too. */
    return stop->kind == STOP_TRAP ||
                   (tracee->stop_signal && are_ignored(tracee, SIGNAL_BIT(tracee->stop_signal)))
               ? REMAINDER_GOES_ON
               : end(tracee);
}
