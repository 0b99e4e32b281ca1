#include "output/recorder.h"

#include "base/array.h"
#include "base/checksum.h"
#include "base/memory.h"
#include "sctrace/recording.h"

#include <stdlib.h>
#include <zstd.h>

/* Larger blocks gain little, and would not stay in the cache. The first are smaller, so that even
 * a short part of a file opens. */
enum { FIRST_BLOCK = 1 << 10, USUAL_BLOCK = 256 << 10, LEVEL = 1 };

_Static_assert(USUAL_BLOCK <= RECORDING_MAX_BLOCK - EVENT_MAX_SIZE, "any event fits in a block");

struct recorder {
    struct writer *out;
    ZSTD_CCtx *compressor;
    struct buffer events;
    size_t block_size;
    uint64_t time; /* of the last of them, or 0 */
};

struct recorder *recorder_create(struct writer *out)
{
    struct recorder *recorder = memory_zeroed(1, sizeof *recorder);
    struct recording_header header = {.version = RECORDING_VERSION};

    memcpy(header.magic, RECORDING_MAGIC, sizeof header.magic);
    header.checksum = checksum(&header, offsetof(struct recording_header, checksum));
    buffer_add(&out->pending, &header, sizeof header);
    recorder->out = out;
    recorder->block_size = FIRST_BLOCK;
    recorder->compressor = ZSTD_createCCtx();
    if (!recorder->compressor)
        memory_exhausted();
    return recorder;
}

static void end_block(struct recorder *recorder)
{
    struct buffer *pending = &recorder->out->pending;
    struct recording_block block = {.size = (uint32_t)recorder->events.size};
    size_t room = ZSTD_compressBound(block.size);

    if (!block.size)
        return;
    char *start = buffer_reserve(pending, sizeof block + room);
    size_t packed_size = ZSTD_compressCCtx(recorder->compressor, start + sizeof block, room,
                                           recorder->events.data, block.size, LEVEL);

    /* With that much room, nothing else can fail. */
    if (ZSTD_isError(packed_size))
        memory_exhausted();
    block.packed_size = (uint32_t)packed_size;
    block.packed_checksum = checksum(start + sizeof block, packed_size);
    block.checksum = checksum(&block, offsetof(struct recording_block, checksum));
    memcpy(start, &block, sizeof block);
    pending->size += sizeof block + packed_size;
    recorder->events.size = recorder->time = 0;
    writer_commit(recorder->out);
}

void recorder_add(struct recorder *recorder, const struct event *event)
{
    struct event *copy = memcpy(buffer_reserve(&recorder->events, event->size), event, event->size);

    recorder->events.size += event->size;
    copy->time_ns -= recorder->time;
    recorder->time = event->time_ns;
    if (recorder->events.size < recorder->block_size)
        return;
    end_block(recorder);
    recorder->block_size = MIN(2 * recorder->block_size, USUAL_BLOCK);
}

void recorder_flush(struct recorder *recorder)
{
    end_block(recorder);
    writer_flush(recorder->out);
}

void recorder_free(struct recorder *recorder)
{
    end_block(recorder);
    ZSTD_freeCCtx(recorder->compressor);
    buffer_free(&recorder->events);
    free(recorder);
}
