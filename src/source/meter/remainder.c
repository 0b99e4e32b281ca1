#include "source/meter/remainder.h"

#include "arch/registers.h"
#include "event/event.h"
#include "os/files.h"
#include "source/live/call.h"
#include "source/live/gate.h"
#include "source/live/steer.h"
#include "source/meter/transfer.h"

#include <errno.h>

struct remainder {
    struct transfer transfer;
    struct piece piece;         /* the one under way */
    struct registers registers; /* as the call returned */
    bool hurried;
};

static int32_t number_of(enum abi abi, enum call_id id)
{
    int32_t number = call_number_limit(abi) - 1;

    while (number >= 0 && call_by_number(abi, number) != call_by_id(id))
        number--;
    return number;
}

static bool send_for_piece(const struct tracee *tracee, struct remainder *remainder)
{
    enum abi abi = remainder->transfer.call.abi;
    struct registers registers = remainder->registers;
    struct piece *piece = &remainder->piece;

    if (remainder->hurried || !transfer_next_piece(tracee, &remainder->transfer, piece))
        return false;
    /* A filter that allows writev may well kill for write. */
    if (call_by_id(piece->id) != call_of_event(&remainder->transfer.call) &&
        steer_has_own_filter(tracee->tid))
        return false;
    registers_set_number(&registers, number_of(abi, piece->id));
    registers_rewind_call(&registers);
    for (unsigned i = 0; i < CALL_MAX_ARGS; i++)
        registers_set_argument(&registers, abi, i, piece->args[i]);
    return registers_set(tracee->tid, &registers);
}

static struct remainder *begin(const struct tracee *tracee)
{
    struct remainder found = {0};
    struct event_call call = {0};

    /* There the descriptor is lost by now, and nothing tells a call's end from other code. */
    if (HOST_RESULT_IN_ARGUMENT)
        return NULL;
    if (!call_reader_recall(tracee->tid, &call) ||
        !transfer_begin(tracee, &call, &found.transfer) ||
        !registers_get(tracee->tid, &found.registers) || !send_for_piece(tracee, &found))
        return NULL;
    return memcpy(memory_zeroed(1, sizeof found), &found, sizeof found);
}

static void end(const struct tracee *tracee, struct watched *watched)
{
    struct remainder *remainder = watched->remainder;

    registers_set_result(&remainder->registers,
                         remainder->transfer.error ?: (int64_t)remainder->transfer.done);
    registers_set(tracee->tid, &remainder->registers);
    free(remainder);
    watched->remainder = NULL;
}

/* A write raises these two itself, and would do so again. */
static bool is_idle_signal(const struct tracee *tracee, const struct stop *stop)
{
    return stop->kind == STOP_SIGNAL && stop->status != SIGPIPE && stop->status != SIGXFSZ &&
           procfs_ignores_signal(tracee->tid, stop->status);
}

/* Only a pipe raises a signal for a write that has moved something, as the program's own has. */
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

static bool drops_stray_signal(struct trace *trace, struct tracee *tracee, struct watched *watched,
                               const struct stop *stop)
{
    bool is_stray = stop->kind == STOP_SIGNAL && stop->status == watched->stray_signal;

    if (stop->kind != STOP_TRAP)
        watched->stray_signal = 0;
    if (is_stray)
        gate_resume(trace, tracee, 0);
    return is_stray;
}

/* Returns whether there is more to do. */
static bool carry_on(struct trace *trace, struct tracee *tracee, struct watched *watched,
                     const struct stop *stop)
{
    struct remainder *remainder = watched->remainder;
    struct event_call seen = {0};

    if (stop->kind == STOP_CALL) {
        if (!tracee->reader.at_exit)
            return true;
        call_reader_recall(tracee->tid, &seen);
        if (transfer_advance(tracee, &remainder->transfer, &remainder->piece, seen.result) &&
            send_for_piece(tracee, remainder))
            return true;
        watched->stray_signal = find_stray_signal(tracee, &remainder->piece, seen.result);
        end(tracee, watched);
        return false;
    }
    if (!remainder->hurried && !tracee->job_stopped &&
        (stop->kind == STOP_TRAP || is_idle_signal(tracee, stop)))
        return true;
    /* A signal that the program acts on would have cut the call short in any case. */
    tracee->call.event.result = (int64_t)remainder->transfer.done;
    end(tracee, watched);
    if (tracee->call.state == IN_CALL)
        call_finish(trace, tracee, trace->now);
    return false;
}

static bool may_be_cut_short(const struct trace *trace, const struct tracee *tracee,
                             struct watched *watched, const struct stop *stop)
{
    bool shaken = watched->shaken;

    /* At the entry of a call, the interruption has yet to take effect. */
    if (stop->kind == STOP_CALL && !tracee->reader.at_exit)
        return false;
    watched->shaken = false;
    if (stop->kind == STOP_CALL || stop->kind == STOP_TRAP)
        return shaken && (stop->kind == STOP_CALL || trace->spares_calls);
    return trace->spares_calls && is_idle_signal(tracee, stop);
}

bool remainder_takes_stop(struct trace *trace, struct tracee *tracee, struct watched *watched,
                          const struct stop *stop)
{
    if (drops_stray_signal(trace, tracee, watched, stop))
        return true;
    if (watched->remainder) {
        if (!carry_on(trace, tracee, watched, stop))
            return false;
    } else {
        if (!may_be_cut_short(trace, tracee, watched, stop) || watched->stray_signal ||
            !(watched->remainder = begin(tracee)))
            return false;
        tracee->awaits_first_stop = false;
    }
    ptrace_resume(tracee->tid, true, 0);
    return true;
}

void remainder_hurry(const struct tracee *tracee, struct remainder *remainder)
{
    remainder->hurried = true;
    ptrace_interrupt(tracee->tid);
}
