#include "filter/call_data.h"

#include "abi/layout.h"
#include "base/array.h"
#include "event/event.h"
#include "model/message.h"

#include <limits.h>

struct visit {
    struct evidence *evidence;
    enum abi abi;
    void (*visit)(void *context, const struct data_piece *piece);
    void *context;
    struct data_piece piece;
    /* Buffers may overlap, so a small event could otherwise give an endless dump. */
    uint64_t allowance;
};

static void visit_buffer(struct visit *visit, uint64_t address, uint64_t size)
{
    if (!size)
        return;
    visit->piece.size = size;
    visit->piece.data =
        evidence_bytes(visit->evidence, PHASE_EXIT, address, MIN(size, visit->allowance));
    if (visit->piece.data.has_gaps)
        visit->piece.data =
            (struct fetched){.bytes = visit->piece.data.bytes, .status = FETCH_MISSING};
    visit->allowance -= visit->piece.data.size;
    if (visit->visit)
        visit->visit(visit->context, &visit->piece);
}

static void visit_vector(struct visit *visit, struct iovecs vector, uint64_t left)
{
    size_t word = abi_word_size(visit->abi);
    struct fetched found = evidence_bytes(visit->evidence, PHASE_EXIT, vector.address,
                                          MIN(vector.count, IOV_MAX) * 2 * word);
    SCOPED_BUFFER copy = {0};

    buffer_add(&copy, found.bytes, found.size);
    for (size_t i = 0; left && i < copy.size / (2 * word); i++) {
        const uint8_t *element = (const uint8_t *)copy.data + i * 2 * word;
        uint64_t size = MIN(layout_load(element + word, word), left);

        visit->piece.buffer = (int)i;
        visit_buffer(visit, layout_load(element, word), size);
        left -= size;
    }
}

static void visit_batch(struct visit *visit, uint64_t address, uint64_t count)
{
    SCOPED struct messages batch = {0};

    if (!message_read_batch(visit->evidence, visit->abi, address, count, &batch))
        return;
    const struct message *messages = batch.items;

    for (size_t i = 0; i < batch.count; i++) {
        visit->piece.message = (int)i;
        visit->piece.message_pieces = messages[i].buffers.count;
        visit_vector(visit, messages[i].buffers, messages[i].length);
    }
}

uint32_t call_data_directions(const struct call_row *row)
{
    /* Which way it goes depends on the end of the pipe. */
    if (row->id == CALL_vmsplice)
        return READS_BYTES | WRITES_BYTES;
    if (row->data.layout == DATA_QUEUED)
        return row->data.to == 0 ? WRITES_BYTES : READS_BYTES;
    return row->traits & (READS_BYTES | WRITES_BYTES);
}

bool call_data_is_read(const struct event_call *call, const struct call_row *row,
                       struct evidence *evidence)
{
    uint32_t directions = call_data_directions(row);
    struct file_facts file;

    if (directions != (READS_BYTES | WRITES_BYTES))
        return directions == READS_BYTES;
    evidence_file(evidence, PHASE_ENTRY, (int)call->args[0], &file);
    return file.flags & FILE_READ_ONLY;
}

void call_data_visit(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence,
                     void (*visitor)(void *context, const struct data_piece *piece), void *context)
{
    struct visit visit = {
        evidence,      call->abi, visitor, context, {.message = NO_INDEX, .buffer = NO_INDEX},
        EVENT_MAX_SIZE};
    uint64_t moved = (uint64_t)call->result;
    struct message message;

    if (!event_call_succeeded(call) || call->head.flags & CALL_INJECTED)
        return;
    switch (row->data.layout) {
    case DATA_IOVECS:
        visit_vector(&visit, (struct iovecs){call->args[1], (uint32_t)call->args[2]}, moved);
        break;
    case DATA_MESSAGE:
        if (message_read(evidence, call->abi, call->args[1], &message))
            visit_vector(&visit, message.buffers, moved);
        break;
    case DATA_QUEUED:
        /* Sending is all or nothing, and its result is 0. */
        visit_buffer(&visit, call->args[1],
                     row->data.to == 0 ? call->args[2] : MIN(moved, call->args[2]));
        break;
    case DATA_BATCH:
        visit_batch(&visit, call->args[1], moved);
        break;
    default:
        visit_buffer(&visit, call->args[1], MIN(moved, call->args[2]));
        break;
    }
}
