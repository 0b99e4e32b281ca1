#include "source/meter/remainder.h"

#include "arch/registers.h"
#include "event/event.h"
#include "os/files.h"
#include "os/socket.h"
#include "source/live/call.h"
#include "source/live/probe.h"

#include <limits.h>
#include <linux/major.h>
#include <sys/socket.h>

/* No call moves more than this. */
#define LARGEST_TRANSFER UINT64_C(0x7ffff000)

enum layout { IN_BUFFER, IN_VECTOR, IN_MESSAGE, IN_FILE };
enum { NO_FLAGS = -1, MESSAGE_VECTOR_WORD = 2, MESSAGE_CONTROL_WORD = 4, MESSAGE_WORDS = 5 };
enum { KERNEL_LOG_MINOR = 11 }; /* among the devices of memory, it alone gives records */

static const struct transfer {
    enum call_id id;
    enum call_id piece; /* the call that moves one stretch of the rest */
    enum layout layout;
    int size; /* the argument that holds it, or the length of the vector; the data's is before it */
    int flags;
} transfers[] = {
    {CALL_write, CALL_write, IN_BUFFER, 2, NO_FLAGS},
    {CALL_writev, CALL_write, IN_VECTOR, 2, NO_FLAGS},
    {CALL_sendto, CALL_sendto, IN_BUFFER, 2, 3},
    {CALL_sendmsg, CALL_sendto, IN_MESSAGE, 2, 2},
    {CALL_read, CALL_read, IN_BUFFER, 2, NO_FLAGS},
    {CALL_pread64, CALL_pread64, IN_BUFFER, 2, NO_FLAGS},
    {CALL_readv, CALL_read, IN_VECTOR, 2, NO_FLAGS},
    {CALL_recvfrom, CALL_recvfrom, IN_BUFFER, 2, 3},
    {CALL_recvmsg, CALL_recvfrom, IN_MESSAGE, 2, 2},
    {CALL_getrandom, CALL_getrandom, IN_BUFFER, 1, NO_FLAGS},
    {CALL_sendfile, CALL_sendfile, IN_FILE, 3, NO_FLAGS},
    {CALL_sendfile64, CALL_sendfile64, IN_FILE, 3, NO_FLAGS},
    {CALL_copy_file_range, CALL_copy_file_range, IN_FILE, 4, NO_FLAGS},
};

struct remainder {
    const struct transfer *transfer;
    struct registers registers; /* as the call returned */
    struct event_call call;
    uint64_t done;
    uint64_t asked; /* of the piece under way */
    bool hurried;
};

struct stretch {
    uint64_t address;
    uint64_t size;
};

static const struct transfer *find_transfer(const struct call_row *row)
{
    for (size_t i = 0; row && i < ARRAY_LENGTH(transfers); i++)
        if (transfers[i].id == row->id)
            return &transfers[i];
    return NULL;
}

bool remainder_may_arise(const struct call_row *row, const struct event_call *call)
{
    const struct transfer *transfer = find_transfer(row);

    if (row->traits & READS_BYTES && call_moves_socket_data(row))
        return !transfer || call->args[transfer->flags] & MSG_WAITALL;
    return row->traits & (WRITES_BYTES | COPIES_BYTES);
}

static bool read_words(const struct tracee *tracee, enum abi abi, uint64_t address, size_t first,
                       size_t count, uint64_t *words)
{
    size_t size = abi == ABI_I386 ? sizeof(uint32_t) : sizeof(uint64_t);

    for (size_t i = 0; i < count; i++) {
        words[i] = 0;
        if (!probe_copy(tracee, address + (first + i) * size, &words[i], size))
            return false;
    }
    return true;
}

/* Of size 0 if nothing is left. */
static struct stretch next_stretch(const struct tracee *tracee, const struct remainder *remainder)
{
    const struct transfer *transfer = remainder->transfer;
    const struct event_call *call = &remainder->call;
    struct stretch whole = {call->args[transfer->size - 1], call->args[transfer->size]};
    uint64_t skipped = remainder->done;
    uint64_t words[MESSAGE_WORDS];

    if (transfer->layout == IN_BUFFER || transfer->layout == IN_FILE)
        return (struct stretch){whole.address + skipped, whole.size - MIN(whole.size, skipped)};
    if (transfer->layout == IN_MESSAGE) {
        /* Descriptors that arrive end a read, and a plain call would drop those that follow. */
        if (!read_words(tracee, call->abi, whole.address, 0, MESSAGE_WORDS, words) ||
            (transfer->id == CALL_recvmsg && words[MESSAGE_CONTROL_WORD]))
            return (struct stretch){0};
        whole = (struct stretch){words[MESSAGE_VECTOR_WORD], words[MESSAGE_VECTOR_WORD + 1]};
    }
    for (size_t i = 0; i < MIN(whole.size, IOV_MAX); i++) {
        if (!read_words(tracee, call->abi, whole.address, 2 * i, 2, words))
            break;
        if (skipped < words[1])
            return (struct stretch){words[0] + skipped, words[1] - skipped};
        skipped -= words[1];
    }
    return (struct stretch){0};
}

/* Other calls return short by their nature, and asking for more might wait for ever. */
static bool would_have_gone_on(const struct tracee *tracee, const struct remainder *remainder)
{
    const struct transfer *transfer = remainder->transfer;
    const uint64_t *args = remainder->call.args;
    uint32_t flags = transfer->flags == NO_FLAGS ? 0 : (uint32_t)args[transfer->flags];
    struct file_facts file = {0};

    if (transfer->id == CALL_getrandom)
        return true;
    if (flags & ~(uint32_t)(MSG_WAITALL | MSG_NOSIGNAL | MSG_MORE) ||
        !files_identify(tracee->tid, (int)args[0], &file))
        return false;
    if (transfer->layout == IN_FILE)
        return file.kind == FILE_SOCKET || file.kind == FILE_REGULAR;
    if (transfer->piece == CALL_recvfrom)
        return flags & MSG_WAITALL && socket_is_stream(tracee->tid, (int)args[0]);
    if (transfer->piece == CALL_read || transfer->piece == CALL_pread64)
        return file.kind == FILE_CHARACTER_DEVICE && file.device_major == MEM_MAJOR &&
               file.device_minor != KERNEL_LOG_MINOR;
    return file.kind == FILE_PIPE || file.kind == FILE_SOCKET || file.kind == FILE_CHARACTER_DEVICE;
}

static int32_t number_of(enum abi abi, enum call_id id)
{
    int32_t number = call_number_limit(abi) - 1;

    while (number >= 0 && call_by_number(abi, number) != call_by_id(id))
        number--;
    return number;
}

static bool send_for_piece(const struct tracee *tracee, struct remainder *remainder)
{
    enum { PIECE_FLAGS = 3, PIECE_ADDRESS = 4 };
    const struct transfer *transfer = remainder->transfer;
    enum abi abi = remainder->call.abi;
    struct registers registers = remainder->registers;
    struct stretch stretch = next_stretch(tracee, remainder);

    remainder->asked = MIN(stretch.size, LARGEST_TRANSFER - MIN(remainder->done, LARGEST_TRANSFER));
    if (!remainder->asked || remainder->hurried)
        return false;
    registers_set_number(&registers, number_of(abi, transfer->piece));
    registers_rewind_call(&registers);
    registers_set_argument(&registers, abi, 0, remainder->call.args[0]);
    registers_set_argument(&registers, abi, (unsigned)transfer->size, remainder->asked);
    if (transfer->layout != IN_FILE)
        registers_set_argument(&registers, abi, (unsigned)transfer->size - 1, stretch.address);
    if (transfer->flags != NO_FLAGS) {
        registers_set_argument(&registers, abi, PIECE_FLAGS, remainder->call.args[transfer->flags]);
        registers_set_argument(&registers, abi, PIECE_ADDRESS, 0);
        registers_set_argument(&registers, abi, PIECE_ADDRESS + 1, 0);
    }
    return registers_set(tracee->tid, &registers);
}

static struct remainder *begin(const struct tracee *tracee)
{
    struct remainder found = {0};

    /* There the descriptor is lost by now, and nothing tells a call's end from other code. */
    if (HOST_RESULT_IN_ARGUMENT)
        return NULL;
    if (!call_reader_recall(tracee->tid, &found.call) || found.call.result <= 0 ||
        !registers_get(tracee->tid, &found.registers))
        return NULL;
    found.transfer = find_transfer(call_by_number(found.call.abi, found.call.number));
    found.done = (uint64_t)found.call.result;
    if (!found.transfer || !next_stretch(tracee, &found).size ||
        !would_have_gone_on(tracee, &found) || !send_for_piece(tracee, &found))
        return NULL;
    return memcpy(memory_zeroed(1, sizeof found), &found, sizeof found);
}

static void end(const struct tracee *tracee, struct watched *watched)
{
    struct remainder *remainder = watched->remainder;

    registers_set_result(&remainder->registers, (int64_t)remainder->done);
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
        remainder->done += (uint64_t)MAX(seen.result, 0);
        if (seen.result == (int64_t)remainder->asked && send_for_piece(tracee, remainder))
            return true;
        end(tracee, watched);
        return false;
    }
    if (!remainder->hurried && !tracee->job_stopped &&
        (stop->kind == STOP_TRAP || is_idle_signal(tracee, stop)))
        return true;
    /* A signal that the program acts on would have cut the call short in any case. */
    tracee->call.event.result = (int64_t)remainder->done;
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
    if (watched->remainder) {
        if (!carry_on(trace, tracee, watched, stop))
            return false;
    } else {
        if (!may_be_cut_short(trace, tracee, watched, stop) ||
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
