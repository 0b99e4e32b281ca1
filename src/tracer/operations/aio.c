#include "tracer/operations/aio.h"

#include "tracer/core/tracee_reader.h"

#include <linux/aio_abi.h>

/* As in the kernel's fs/aio.c, and as libaio knows it. The completions follow. */
struct aio_ring {
    uint32_t id, size, head, tail, magic, compatible_features, incompatible_features, header_size;
};

#define AIO_RING_MAGIC 0xa10a10a1
/* The default of fs.aio-max-nr. */
enum { MOST_REQUESTS = 65536 };

static bool read_ring(const struct tracee *tracee, uint64_t address, struct aio_ring *ring)
{
    return reader_copy(tracee, address, ring, sizeof *ring) && ring->magic == AIO_RING_MAGIC &&
           ring->tail < ring->size;
}

bool aio_open(const struct tracee *tracee, uint64_t id, struct aio_context *context)
{
    struct aio_ring ring;

    if (!read_ring(tracee, id, &ring))
        return false;
    *context = (struct aio_context){.ring = id, .seen = ring.tail};
    return true;
}

/* The address of one of io_submit's requests, or 0. */
static uint64_t find_request(const struct tracee *tracee, int64_t index)
{
    const struct event_call *call = &tracee->call.event;
    size_t word = call->abi == ABI_I386 ? sizeof(uint32_t) : sizeof(uint64_t);
    uint64_t address = 0;

    if (index >= MIN((int64_t)call->args[1], MOST_REQUESTS) ||
        !reader_copy(tracee, call->args[2] + (uint64_t)index * word, &address, word))
        return 0;
    return address;
}

void aio_submit(struct trace *trace, struct tracee *tracee, struct aio_context *context)
{
    struct iocb request;
    uint64_t address;

    for (int64_t i = 0; (address = find_request(tracee, i)) &&
                        reader_copy(tracee, address, &request, sizeof request);
         i++) {
        struct event_call event = {.number = request.aio_lio_opcode, .subcall = INTERFACE_AIO};
        struct file_facts file;
        bool has_file = reader_describe(trace, tracee, (int)request.aio_fildes, &file);

        event.args[OPERATION_FD] = request.aio_fildes;
        event.args[OPERATION_ADDRESS] = request.aio_buf;
        event.args[OPERATION_LENGTH] = request.aio_nbytes;
        event.args[OPERATION_OFFSET] = (uint64_t)request.aio_offset;
        event.args[OPERATION_USER_DATA] = request.aio_data;
        pending_add(trace, &context->pending, address,
                    operation_create(trace, tracee, &event, has_file ? &file : NULL));
    }
}

void aio_drop_refused(const struct tracee *tracee, struct aio_context *context)
{
    uint64_t address;

    for (int64_t i = MAX(tracee->call.event.result, 0); (address = find_request(tracee, i)); i++) {
        struct operation *operation = pending_find(&context->pending, address);

        if (operation)
            pending_remove(&context->pending, operation);
    }
}

void aio_harvest(struct trace *trace, const struct tracee *tracee, struct aio_context *context)
{
    struct aio_ring ring;
    struct io_event completion;

    if (!read_ring(tracee, context->ring, &ring))
        return;
    for (; context->pending.count && context->seen != ring.tail &&
           reader_copy(tracee, context->ring + sizeof ring + context->seen * sizeof completion,
                       &completion, sizeof completion);
         context->seen = (context->seen + 1) % ring.size) {
        struct operation *operation = pending_find(&context->pending, completion.obj);

        if (!operation)
            continue;
        operation_report(trace, tracee, operation, completion.res);
        pending_remove(&context->pending, operation);
    }
    context->seen = ring.tail;
}
