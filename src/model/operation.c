#include "model/operation.h"

#include "abi/calls/aio.h"
#include "abi/type.h"
#include "base/array.h"

#include <inttypes.h>
#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <sys/socket.h>

enum {
    READS = OPERATION_ON_FILE | OPERATION_READS,
    WRITES = OPERATION_ON_FILE | OPERATION_WRITES,
    SYNCS = OPERATION_ON_FILE | OPERATION_SYNCS,
};
/* Older headers lack these. */
enum { READ_MULTISHOT = 49, RECV_ZC = 58, READV_FIXED = 60, WRITEV_FIXED = 61 };

static const uint8_t aio_traits[] = {
    [IOCB_CMD_PREAD] = READS,
    [IOCB_CMD_PREADV] = READS,
    [IOCB_CMD_PWRITE] = WRITES,
    [IOCB_CMD_PWRITEV] = WRITES,
    [IOCB_CMD_FSYNC] = SYNCS,
    [IOCB_CMD_FDSYNC] = SYNCS,
    [IOCB_CMD_POLL] = OPERATION_ON_FILE,
};

static const uint8_t uring_traits[] = {
    [IORING_OP_READ] = READS,
    [IORING_OP_READV] = READS,
    [IORING_OP_READ_FIXED] = READS,
    [READ_MULTISHOT] = READS,
    [READV_FIXED] = READS,
    [IORING_OP_RECV] = READS | OPERATION_RECEIVES,
    [IORING_OP_RECVMSG] = READS | OPERATION_RECEIVES,
    [RECV_ZC] = READS,
    [IORING_OP_WRITE] = WRITES,
    [IORING_OP_WRITEV] = WRITES,
    [IORING_OP_WRITE_FIXED] = WRITES,
    [WRITEV_FIXED] = WRITES,
    [IORING_OP_SEND] = WRITES,
    [IORING_OP_SENDMSG] = WRITES,
    [IORING_OP_SEND_ZC] = WRITES,
    [IORING_OP_SENDMSG_ZC] = WRITES,
    [IORING_OP_SPLICE] = WRITES | OPERATION_COPIES,
    [IORING_OP_TEE] = WRITES,
    [IORING_OP_FSYNC] = SYNCS,
    [IORING_OP_SYNC_FILE_RANGE] = SYNCS,
    [IORING_OP_POLL_ADD] = OPERATION_ON_FILE,
    [IORING_OP_CONNECT] = OPERATION_ON_FILE,
    [IORING_OP_SHUTDOWN] = OPERATION_ON_FILE,
    [IORING_OP_FALLOCATE] = OPERATION_ON_FILE,
    [IORING_OP_FADVISE] = OPERATION_ON_FILE,
    [IORING_OP_URING_CMD] = OPERATION_ON_FILE,
    [IORING_OP_ACCEPT] = OPERATION_ON_FILE | OPERATION_CHANGES_FILES,
    [IORING_OP_CLOSE] = OPERATION_ON_FILE | OPERATION_CHANGES_FILES,
    [IORING_OP_OPENAT] = OPERATION_CHANGES_FILES,
    [IORING_OP_OPENAT2] = OPERATION_CHANGES_FILES,
    [IORING_OP_SOCKET] = OPERATION_CHANGES_FILES,
    [IORING_OP_FILES_UPDATE] = OPERATION_CHANGES_FILES,
};

unsigned operation_traits(const struct event_call *operation)
{
    size_t opcode = (uint32_t)operation->number;

    if (operation->subcall == INTERFACE_AIO)
        return opcode < ARRAY_LENGTH(aio_traits) ? aio_traits[opcode] : 0;
    return operation->subcall == INTERFACE_URING && opcode < ARRAY_LENGTH(uring_traits)
               ? uring_traits[opcode]
               : 0;
}

bool operations_are_alike(const struct event_call *first, const struct event_call *second)
{
    return first->number == second->number &&
           first->args[OPERATION_FD] == second->args[OPERATION_FD];
}

/* The two ends of a copy may be a descriptor and a registered file of one number, so the source's
 * chunk has the other phase. */
bool operation_file(const struct event_call *operation, const struct transfer *end,
                    struct evidence *evidence, struct file_facts *facts)
{
    bool is_source = operation_traits(operation) & OPERATION_COPIES && !end->outward;

    return evidence_file(evidence, is_source ? PHASE_EXIT : PHASE_ENTRY, end->fd, facts);
}

static void add_end(const struct event_call *operation, struct evidence *evidence,
                    struct traffic *traffic, struct transfer end)
{
    struct file_facts file;

    operation_file(operation, &end, evidence, &file);
    traffic->ends[traffic->count++] = traffic_through(&file, end);
}

void operation_measure(const struct event_call *operation, struct evidence *evidence,
                       struct traffic *traffic)
{
    unsigned traits = operation_traits(operation);
    uint64_t flags = traits & OPERATION_RECEIVES ? operation->args[OPERATION_FLAGS] : 0;
    uint64_t bytes =
        traits & OPERATION_SYNCS || flags & (MSG_PEEK | MSG_ERRQUEUE) || operation->result < 0
            ? 0
            : (uint64_t)operation->result;

    *traffic = (struct traffic){0};
    if (flags & MSG_TRUNC && operation->number == IORING_OP_RECV &&
        operation->args[OPERATION_LENGTH])
        bytes = MIN(bytes, operation->args[OPERATION_LENGTH]);
    if (traits & OPERATION_COPIES)
        add_end(operation, evidence, traffic,
                (struct transfer){.fd = (int)operation->args[OPERATION_ADDRESS], .bytes = bytes});
    if (traits & (OPERATION_READS | OPERATION_WRITES | OPERATION_SYNCS))
        add_end(operation, evidence, traffic,
                (struct transfer){.fd = (int)operation->args[OPERATION_FD],
                                  .outward = !(traits & OPERATION_READS),
                                  .bytes = bytes});
}

void operation_add_name(struct buffer *out, const struct event_call *operation)
{
    bool is_aio = operation->subcall == INTERFACE_AIO;
    const struct constant *known = is_aio ? aio_operations : uring_operations;

    while (known->name && known->value != (uint64_t)operation->number)
        known++;
    if (!known->name)
        buffer_add_format(out, "%s%" PRId32, is_aio ? "IOCB_CMD_" : "IORING_OP_",
                          operation->number);
    else
        buffer_add_text(out, known->name);
}
