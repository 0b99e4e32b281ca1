#include "tracer/core/transfer.h"

#include "event/event.h"
#include "os/net/socket.h"
#include "os/proc/files.h"
#include "os/ptrace/tracee_memory.h"
#include "tracer/core/tracee_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/io_uring.h>
#include <linux/major.h>
#include <sys/random.h>

/* No call moves more than this. */
#define LARGEST_TRANSFER UINT64_C(0x7ffff000)

enum { RECEIVING_TIMEOUT_ARGUMENT = 4, SPLICE_FLAGS_ARGUMENT = 5 };
/* The words of a msghdr, and of the mmsghdr that adds a length to it. */
enum { MESSAGE_VECTOR = 2, MESSAGE_CONTROL = 4, MESSAGE_LENGTH = 7, BATCH_ITEM_WORDS = 8 };
enum { VECTOR_OFFSET_ARGUMENT = 3, VECTOR_FLAGS_ARGUMENT = 5 };
enum { ZERO_MINOR = 5, FULL_MINOR = 7, RANDOM_MINOR = 8, URANDOM_MINOR = 9 };
/* Before Linux 5.6, the source that waits for entropy gave no more than this at once. */
enum { LARGEST_ENTROPY = 512 };

struct stretch {
    uint64_t address;
    uint64_t size;
};

/* The next stretch to move, and the iovecs after the one that it is in. */
struct rest {
    struct stretch stretch;
    uint64_t next_iovec;
    uint64_t iovecs_end;
};

static bool receives_batch(const struct call_row *row)
{
    return row->data.layout == DATA_BATCH && row->id != CALL_sendmmsg;
}

bool transfer_may_be_cut(const struct call_row *row, const struct event_call *call)
{
    if (row->traits & READS_BYTES && call_moves_socket_data(row))
        return !row->data.can_be_finished || receives_batch(row) ||
               call->args[row->data.socket_flags] & MSG_WAITALL;
    return row->traits & (WRITES_BYTES | COPIES_BYTES);
}

/* Having submitted, io_uring_enter returns that count however its wait ends. A call with a timeout
 * is not continued, since its callers must look at the ring anyway. */
static bool awaits_completions(const struct event_call *call)
{
    return call->args[2] &&
           (call->args[3] & ~(uint64_t)IORING_ENTER_REGISTERED_RING) == IORING_ENTER_GETEVENTS &&
           !call->args[4] && (uint32_t)call->args[1] == call->result;
}

bool transfer_may_be_short(const struct event_call *call)
{
    const struct call_row *row = call->result > 0 ? call_of_event(call) : NULL;

    if (!row || !row->data.can_be_finished)
        return false;
    if (row->data.layout == DATA_RING)
        return awaits_completions(call);
    if (row->data.finisher == CALL_recvfrom && !(call->args[row->data.socket_flags] & MSG_WAITALL))
        return false;
    return (row->data.layout != DATA_BUFFER && row->data.layout != DATA_FILE) ||
           (uint64_t)call->result < call->args[row->data.size];
}

static size_t word_size(enum abi abi)
{
    return abi == ABI_I386 ? sizeof(uint32_t) : sizeof(uint64_t);
}

/* 0 if it cannot be read. */
static uint64_t read_word(const struct tracee *tracee, enum abi abi, uint64_t address, size_t index)
{
    uint64_t word = 0;

    return reader_copy(tracee, address + index * word_size(abi), &word, word_size(abi)) ? word : 0;
}

/* These three give a size of 0 if nothing is left. */
static struct rest rest_of_vector(const struct tracee *tracee, enum abi abi, struct stretch vector,
                                  uint64_t skipped)
{
    size_t count = MIN(vector.size, IOV_MAX);
    size_t stride = 2 * word_size(abi);

    for (size_t i = 0; i < count; i++) {
        uint64_t size = read_word(tracee, abi, vector.address, 2 * i + 1);

        if (skipped < size)
            return (struct rest){
                {read_word(tracee, abi, vector.address, 2 * i) + skipped, size - skipped},
                vector.address + (i + 1) * stride,
                vector.address + count * stride};
        skipped -= size;
    }
    return (struct rest){0};
}

static struct rest rest_of_message(const struct tracee *tracee, enum abi abi, uint64_t message,
                                   uint64_t skipped)
{
    struct stretch vector = {read_word(tracee, abi, message, MESSAGE_VECTOR),
                             read_word(tracee, abi, message, MESSAGE_VECTOR + 1)};

    return rest_of_vector(tracee, abi, vector, skipped);
}

static struct rest next_stretch(const struct tracee *tracee, const struct transfer *transfer)
{
    const struct call_row *row = transfer->row;
    enum abi abi = transfer->call.abi;
    struct stretch whole = {transfer->call.args[row->data.size - 1],
                            transfer->call.args[row->data.size]};
    uint64_t unit = 1;

    if (row->data.layout == DATA_IOVECS)
        return rest_of_vector(tracee, abi, whole, transfer->done);
    if (row->data.layout == DATA_MESSAGE)
        return rest_of_message(tracee, abi, whole.address, transfer->done);
    if (row->data.layout == DATA_BATCH) {
        unit = BATCH_ITEM_WORDS * word_size(abi);
        whole.size = MIN((uint32_t)whole.size, receives_batch(row) ? UINT32_MAX : IOV_MAX);
    }
    return (struct rest){.stretch = {whole.address + transfer->done * unit,
                                     whole.size - MIN(whole.size, transfer->done)}};
}

static bool is_kind_of_file(const struct tracee *tracee, uint64_t fd, enum file_kind kind)
{
    struct file_facts file = {0};

    return files_identify(tracee->tid, (int)fd, &file) && file.kind == kind;
}

/* recvmmsg writes the time that is left back to its timeout, and is over if that is zero. */
static bool batch_would_wait(const struct tracee *tracee, const struct transfer *transfer)
{
    const struct event_call *call = &transfer->call;
    uint64_t timeout = call->args[RECEIVING_TIMEOUT_ARGUMENT];
    enum abi abi = transfer->row->id == CALL_recvmmsg_time64 ? ABI_NATIVE : call->abi;

    return !((uint32_t)call->args[transfer->row->data.socket_flags] &
             ~(uint32_t)(MSG_CMSG_CLOEXEC | MSG_TRUNC)) &&
           (!timeout || read_word(tracee, abi, timeout, 0) ||
            (uint32_t)read_word(tracee, abi, timeout, 1));
}

/* Devices that always have more to read, and that ignore the offset. */
static bool is_endless(const struct file_facts *file, uint64_t done)
{
    uint32_t minor = file->device_minor;

    return file->kind == FILE_CHARACTER_DEVICE && file->device_major == MEM_MAJOR &&
           (minor == ZERO_MINOR || minor == FULL_MINOR || minor == URANDOM_MINOR ||
            (minor == RANDOM_MINOR && done > LARGEST_ENTROPY));
}

static bool asks_more_than_plain_call(const struct transfer *transfer)
{
    enum call_id id = transfer->row->id;
    const uint64_t *args = transfer->call.args;

    return ((id == CALL_preadv2 || id == CALL_pwritev2) && (int)args[VECTOR_FLAGS_ARGUMENT]) ||
           (id == CALL_pwritev2 && (int)args[VECTOR_OFFSET_ARGUMENT] != -1);
}

/* Other calls return short by their nature, and asking for more might wait for ever. */
static bool would_have_gone_on(const struct tracee *tracee, struct transfer *transfer)
{
    const struct call_row *row = transfer->row;
    const uint64_t *args = transfer->call.args;
    uint32_t flags =
        row->data.socket_flags == NO_ARGUMENT ? 0 : (uint32_t)args[row->data.socket_flags];
    struct file_facts file = {0};

    if (row->data.layout == DATA_RING)
        return awaits_completions(&transfer->call);
    if (row->id == CALL_getrandom)
        return !(args[2] & GRND_RANDOM) || transfer->done > LARGEST_ENTROPY;
    if (receives_batch(row))
        return batch_would_wait(tracee, transfer);
    if (row->id == CALL_splice)
        return is_kind_of_file(tracee, args[0], FILE_PIPE) &&
               !is_kind_of_file(tracee, args[2], FILE_PIPE);
    /* Descriptors that arrive end a read, and a plain call would drop those that follow. The room
     * for them cannot be offered again, since the kernel has written over its size. */
    if (row->id == CALL_recvmsg && read_word(tracee, transfer->call.abi, args[1], MESSAGE_CONTROL))
        return false;
    if (flags & ~(uint32_t)(MSG_WAITALL | MSG_NOSIGNAL | MSG_MORE | MSG_CMSG_CLOEXEC) ||
        asks_more_than_plain_call(transfer) || !files_identify(tracee->tid, (int)args[0], &file))
        return false;
    if (file.kind != FILE_REGULAR && !is_endless(&file, transfer->done) &&
        procfs_is_nonblocking(tracee->tid, (int)args[0]))
        return false;
    if (row->data.layout == DATA_FILE)
        return file.kind == FILE_SOCKET || file.kind == FILE_REGULAR;
    if (row->data.finisher == CALL_recvfrom)
        return flags & MSG_WAITALL && socket_is_stream(tracee->tid, (int)args[0], file.inode);
    if (row->data.finisher == CALL_read && file.kind == FILE_CHARACTER_DEVICE &&
        !is_endless(&file, UINT64_MAX))
        transfer->wanted =
            terminal_least_read(tracee->process->pid, tracee->tid, (int)args[0], file.inode);
    if (row->data.finisher == CALL_read || row->data.finisher == CALL_pread64)
        return is_endless(&file, transfer->done) || transfer->done < transfer->wanted;
    return file.kind == FILE_PIPE || file.kind == FILE_SOCKET || file.kind == FILE_CHARACTER_DEVICE;
}

bool transfer_begin(const struct tracee *tracee, const struct event_call *call,
                    struct transfer *transfer)
{
    *transfer = (struct transfer){call_of_event(call), *call, .done = (uint64_t)call->result};
    return transfer->row && transfer->row->data.can_be_finished && call->result > 0 &&
           transfer_next_piece(tracee, transfer, &(struct piece){0}) &&
           would_have_gone_on(tracee, transfer);
}

static struct piece piece_of_socket(const struct transfer *transfer, enum call_id id,
                                    struct stretch stretch)
{
    const uint64_t *args = transfer->call.args;

    return (struct piece){
        .id = id,
        .args = {args[0], stretch.address, stretch.size, args[transfer->row->data.socket_flags]},
        .size = stretch.size,
    };
}

static struct piece piece_like_call(const struct transfer *transfer, struct stretch stretch)
{
    const struct call_data *data = &transfer->row->data;
    struct piece piece = {.id = data->finisher, .size = stretch.size};

    memcpy(piece.args, transfer->call.args, sizeof piece.args);
    piece.args[data->size] = stretch.size;
    if (data->layout != DATA_FILE)
        piece.args[data->size - 1] = stretch.address;
    /* Once splice has moved anything, it does not wait for more to come into the pipe. */
    if (transfer->row->id == CALL_splice)
        piece.args[SPLICE_FLAGS_ARGUMENT] |= SPLICE_F_NONBLOCK;
    return piece;
}

/* On a stream, the last message that a batch has counted may itself be unfinished. */
static bool continue_message(const struct tracee *tracee, const struct transfer *transfer,
                             uint64_t next_message, struct piece *piece)
{
    enum abi abi = transfer->call.abi;
    uint64_t message = next_message - BATCH_ITEM_WORDS * word_size(abi);
    uint32_t sent = (uint32_t)read_word(tracee, abi, message, MESSAGE_LENGTH);
    struct stretch rest = rest_of_message(tracee, abi, message, sent).stretch;

    rest.size = MIN(rest.size, LARGEST_TRANSFER - MIN(sent, LARGEST_TRANSFER));
    *piece = piece_of_socket(transfer, CALL_sendto, rest);
    piece->length_address = message + MESSAGE_LENGTH * word_size(abi);
    return rest.size != 0;
}

bool transfer_next_piece(const struct tracee *tracee, const struct transfer *transfer,
                         struct piece *piece)
{
    const struct call_row *row = transfer->row;

    if (row->data.layout == DATA_RING) {
        *piece = (struct piece){
            row->data.finisher,
            {transfer->call.args[0], 0, transfer->call.args[2], transfer->call.args[3]},
            .size = 0};
        return true;
    }
    struct rest rest = next_stretch(tracee, transfer);
    struct stretch stretch = rest.stretch;

    if (transfer->wanted)
        stretch.size = MIN(stretch.size, transfer->wanted - transfer->done);
    if (row->id == CALL_sendmmsg && continue_message(tracee, transfer, stretch.address, piece))
        return true;
    stretch.size = MIN(stretch.size, LARGEST_TRANSFER - MIN(transfer->done, LARGEST_TRANSFER));
    *piece = row->data.socket_flags != NO_ARGUMENT && row->data.layout != DATA_BATCH
                 ? piece_of_socket(transfer, row->data.finisher, stretch)
                 : piece_like_call(transfer, stretch);
    piece->iovecs_end = rest.iovecs_end;
    piece->next_iovec =
        transfer->wanted || stretch.size < rest.stretch.size ? rest.iovecs_end : rest.next_iovec;
    return stretch.size != 0;
}

/* TCP would have kept the error for the next call, but our piece has taken it. Unless the program
 * gets it now, its next write raises SIGPIPE instead. */
static bool took_last_error(const struct tracee *tracee, const struct transfer *transfer,
                            int64_t result)
{
    const struct call_row *row = transfer->row;

    return (result == -ECONNRESET || result == -ECONNABORTED || result == -ETIMEDOUT ||
            result == -EHOSTUNREACH || result == -ENETUNREACH) &&
           row->data.finisher != CALL_recvfrom && !receives_batch(row) &&
           socket_is_tcp(tracee->tid, (int)transfer->call.args[MAX(row->data.to, 0)]);
}

bool transfer_advance(const struct tracee *tracee, struct transfer *transfer,
                      const struct piece *piece, int64_t result)
{
    uint32_t length;

    if (took_last_error(tracee, transfer, result))
        transfer->error = result;
    /* The kernel keeps the interruption of a recvmmsg as the socket's pending error, so the next
     * piece gets that error and must be tried again. */
    if (result <= 0)
        return receives_batch(transfer->row) && (result == -ERESTARTSYS || result == -EINTR);
    if (!piece->length_address) {
        transfer->done += (uint64_t)result;
    } else {
        if (!reader_copy(tracee, piece->length_address, &length, sizeof length))
            return false;
        length += (uint32_t)result;
        if (!tracee_memory_store(tracee->tid, piece->length_address, &length, sizeof length))
            return false;
    }
    return (uint64_t)result == piece->size;
}

/* EINTR means that a socket has a timeout, which would begin again. */
bool transfer_was_cut(const struct transfer *transfer, int64_t result)
{
    return result > 0 || result_is_restart(result) ||
           (result == -EINTR && transfer->row->data.layout == DATA_RING);
}
