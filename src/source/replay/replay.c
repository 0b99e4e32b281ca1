#include "source/replay/replay.h"

#include "base/array.h"
#include "base/buffer.h"
#include "base/checksum.h"
#include "base/memory.h"
#include "event/soundness.h"
#include "sctrace/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { READ_SIZE = 128 << 10 };

struct replay {
    char *path;
    int fd;
    int read_error;
    struct buffer window; /* the part of the file that is in memory */
    size_t used;          /* of the window */
    uint64_t offset;      /* in the file, of the first byte that is not used */
    uint32_t version;
    ZSTD_DCtx *decompressor;
    struct buffer block; /* the events of the latest */
    size_t block_used;
    uint64_t block_offset;
    uint64_t time;            /* of the latest event in it */
    const struct event *next; /* the latest that was read */
    uint64_t events;
    bool ended;
};

static const void *unused_bytes(const struct replay *replay)
{
    return replay->window.data + replay->used;
}

static void use(struct replay *replay, size_t size)
{
    replay->used += size;
    replay->offset += size;
}

/* Returns whether the window now has this many unused bytes. It grows only as bytes arrive. */
static bool fill(struct replay *replay, size_t size)
{
    struct buffer *window = &replay->window;

    if (window->size - replay->used >= size)
        return true;
    window->size -= replay->used;
    if (window->size)
        memmove(window->data, unused_bytes(replay), window->size);
    replay->used = 0;
    while (window->size < size) {
        ssize_t got = read(replay->fd, buffer_reserve(window, READ_SIZE), READ_SIZE);

        if (got > 0) {
            window->size += (size_t)got;
        } else if (got == 0 || errno != EINTR) {
            replay->read_error = got ? errno : 0;
            return false;
        }
    }
    return true;
}

static enum replay_status damaged(const struct replay *replay, const char *fault,
                                  struct error *error)
{
    error_set(error, "'%s' is damaged at byte %" PRIu64 ": %s", replay->path, replay->block_offset,
              fault);
    return REPLAY_DAMAGED;
}

static enum replay_status ran_out(const struct replay *replay, struct error *error)
{
    if (replay->read_error) {
        error_set(error, "cannot read '%s': %s", replay->path, strerror(replay->read_error));
        return REPLAY_DAMAGED;
    }
    if (replay->events == 0)
        error_set(error, "'%s' was cut off before its first event", replay->path);
    else
        error_set(error, "'%s' was cut off: it ends after event %" PRIu64 ", before the trace did",
                  replay->path, replay->events);
    return REPLAY_CUT_OFF;
}

static bool is_event_size(uint32_t size)
{
    return size >= sizeof(struct event) && size <= EVENT_MAX_SIZE && size % EVENT_ALIGNMENT == 0;
}

static enum replay_status read_framed(struct replay *replay, struct error *error)
{
    const struct recording_frame *frame;
    const struct event *event;

    replay->block_offset = replay->offset;
    if (!fill(replay, sizeof *frame + sizeof *event))
        return ran_out(replay, error);
    frame = unused_bytes(replay);
    uint32_t size = ((const struct event *)(const void *)(frame + 1))->size;

    if (size != ~frame->inverted_size || !is_event_size(size))
        return damaged(replay, "an event has a wrong size", error);
    if (!fill(replay, sizeof *frame + size))
        return ran_out(replay, error);
    frame = unused_bytes(replay);
    event = (const void *)(frame + 1);
    if (checksum(event, size) != frame->checksum)
        return damaged(replay, "an event does not match its checksum", error);
    use(replay, sizeof *frame + size);
    replay->next = event;
    return REPLAY_EVENT;
}

static enum replay_status read_block(struct replay *replay, struct error *error)
{
    struct recording_block block;

    replay->block_offset = replay->offset;
    if (!fill(replay, sizeof block))
        return ran_out(replay, error);
    memcpy(&block, unused_bytes(replay), sizeof block);
    if (block.checksum != checksum(&block, offsetof(struct recording_block, checksum)))
        return damaged(replay, "a block's sizes do not match their checksum", error);
    if (!block.size || block.size > RECORDING_MAX_BLOCK ||
        block.packed_size > ZSTD_compressBound(block.size))
        return damaged(replay, "a block has an impossible size", error);
    if (!fill(replay, sizeof block + block.packed_size))
        return ran_out(replay, error);
    const char *packed = (const char *)unused_bytes(replay) + sizeof block;

    if (checksum(packed, block.packed_size) != block.packed_checksum)
        return damaged(replay, "a block does not match its checksum", error);
    replay->block.size = replay->block_used = replay->time = 0;
    if (ZSTD_getFrameContentSize(packed, block.packed_size) != block.size ||
        ZSTD_decompressDCtx(replay->decompressor, buffer_reserve(&replay->block, block.size),
                            block.size, packed, block.packed_size) != block.size)
        return damaged(replay, "a block cannot be decompressed", error);
    replay->block.size = block.size;
    use(replay, sizeof block + block.packed_size);
    return REPLAY_EVENT;
}

static enum replay_status read_from_block(struct replay *replay, struct error *error)
{
    enum replay_status status =
        replay->block_used < replay->block.size ? REPLAY_EVENT : read_block(replay, error);

    if (status != REPLAY_EVENT)
        return status;
    struct event *event = (void *)(replay->block.data + replay->block_used);
    size_t left = replay->block.size - replay->block_used;

    if (left < sizeof *event || !is_event_size(event->size) || event->size > left)
        return damaged(replay, "an event has a wrong size", error);
    replay->time = event->time_ns += replay->time;
    replay->block_used += event->size;
    replay->next = event;
    return REPLAY_EVENT;
}

static enum replay_status read_next(struct replay *replay, struct error *error)
{
    enum replay_status status =
        replay->version == 1 ? read_framed(replay, error) : read_from_block(replay, error);
    const char *fault =
        status == REPLAY_EVENT ? event_find_fault(replay->next, replay->events == 0) : NULL;

    return fault ? damaged(replay, fault, error) : status;
}

static bool read_header(struct replay *replay, struct error *error)
{
    bool whole = fill(replay, sizeof(struct recording_header));
    const struct recording_header *header = unused_bytes(replay);

    if (replay->read_error == EISDIR)
        return error_set(error, "'%s' is a directory, not a recording", replay->path);
    if (!replay->read_error && replay->window.size == 0)
        return error_set(error, "'%s' is empty", replay->path);
    if (memcmp(header, RECORDING_MAGIC, MIN(replay->window.size, RECORDING_MAGIC_SIZE)) != 0)
        return error_set(error, "'%s' is not an sctrace recording (--record makes one)",
                         replay->path);
    if (!whole) {
        ran_out(replay, error);
        return false;
    }
    if (header->version == 0 ||
        header->checksum != checksum(header, offsetof(struct recording_header, checksum))) {
        damaged(replay, "the header is wrong", error);
        return false;
    }
    if (header->version > RECORDING_VERSION)
        return error_set(error,
                         "'%s' needs a later sctrace: it has format version %" PRIu32
                         ", and this one reads up to %d",
                         replay->path, header->version, RECORDING_VERSION);
    replay->version = header->version;
    use(replay, sizeof *header);
    return true;
}

struct replay *replay_open(const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

    if (fd < 0) {
        error_set(error, "cannot open '%s': %s", path, strerror(errno));
        return NULL;
    }
    struct replay *replay = memory_zeroed(1, sizeof *replay);

    replay->path = memory_copy_text(path, strlen(path));
    replay->fd = fd;
    replay->decompressor = ZSTD_createDCtx();
    if (!replay->decompressor)
        memory_exhausted();
    if (read_header(replay, error) && read_next(replay, error) == REPLAY_EVENT)
        return replay;
    replay_close(replay);
    return NULL;
}

enum replay_status replay_next(struct replay *replay, const struct event **event,
                               struct error *error)
{
    if (replay->ended) {
        replay->block_offset = replay->offset;
        return replay->block_used < replay->block.size || fill(replay, 1)
                   ? damaged(replay, "data follows the end of the trace", error)
                   : REPLAY_DONE;
    }
    /* The first was read on opening. */
    enum replay_status status = replay->events ? read_next(replay, error) : REPLAY_EVENT;

    if (status == REPLAY_EVENT) {
        *event = replay->next;
        replay->events++;
        replay->ended = (*event)->kind == EVENT_END;
    }
    return status;
}

uint64_t replay_offset(const struct replay *replay)
{
    return replay->offset;
}

uint64_t replay_size(const struct replay *replay)
{
    struct stat file;

    return fstat(replay->fd, &file) == 0 && S_ISREG(file.st_mode) ? (uint64_t)file.st_size : 0;
}

void replay_close(struct replay *replay)
{
    if (!replay)
        return;
    close(replay->fd);
    ZSTD_freeDCtx(replay->decompressor);
    buffer_free(&replay->block);
    buffer_free(&replay->window);
    free(replay->path);
    free(replay);
}
