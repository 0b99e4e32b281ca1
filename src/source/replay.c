#include "source/replay.h"

#include "base/array.h"
#include "base/checksum.h"
#include "base/memory.h"
#include "event/event.h"
#include "event/evidence.h"
#include "sctrace/recording.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 128 << 10 };

struct replay {
    char *path;
    int fd;
    int read_error;
    struct buffer window; /* the part of the file that is in memory */
    size_t used;          /* of the window: a multiple of EVENT_ALIGNMENT */
    uint64_t offset;      /* in the file, of the first byte that is not used */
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

static size_t least_size(enum event_kind kind)
{
    static const size_t sizes[] = {
        [EVENT_START] = sizeof(struct event_start),
        [EVENT_TASK] = sizeof(struct event_task),
        [EVENT_NAME] = sizeof(struct event_name),
        [EVENT_EXEC] = sizeof(struct event_exec),
        [EVENT_EXIT] = sizeof(struct event_exit),
        [EVENT_CALL] = sizeof(struct event_call),
        [EVENT_BLOCKED] = sizeof(struct event_call),
        [EVENT_SIGNAL] = sizeof(struct event_signal),
        [EVENT_STOP] = sizeof(struct event_stop),
        [EVENT_CPU] = sizeof(struct event_cpu),
        [EVENT_WAIT] = sizeof(struct event_wait),
        [EVENT_GAP] = sizeof(struct event_gap),
        [EVENT_SCHEDULE] = sizeof(struct event_schedule),
        [EVENT_PENDING] = sizeof(struct event_call),
        [EVENT_FRAME] = sizeof(struct event_frame),
        [EVENT_STACK] = sizeof(struct event_stack),
        [EVENT_FUNCTION] = sizeof(struct event_function),
        [EVENT_PROBE] = sizeof(struct event_probe),
        [EVENT_HOLD] = sizeof(struct event_hold),
        [EVENT_COMMAND] = sizeof(struct event_command),
        [EVENT_CPU_TIME] = sizeof(struct event_cpu_time),
        [EVENT_SAMPLER] = sizeof(struct event_sampler),
        [EVENT_SAMPLE] = sizeof(struct event_sample),
        [EVENT_LOSS] = sizeof(struct event_loss),
        [EVENT_COUNTER] = sizeof(struct event_counter),
        [EVENT_FAMILY_CPU] = sizeof(struct event_cpu),
        [EVENT_READING] = sizeof(struct event_reading),
    };

    return (size_t)kind < ARRAY_LENGTH(sizes) ? sizes[kind] : 0;
}

static const char *find_call_fault(const struct event_call *call)
{
    if (call->abi >= ABI_COUNT)
        return "a call has an unknown ABI";
    if (call->duration_ns > call->head.time_ns)
        return "a call began before the trace";
    return evidence_is_sound(call) ? NULL : "a call's data does not fit in it";
}

static const char *find_signal_fault(int32_t number)
{
    return number > 0 && number < NSIG ? NULL : "a signal has an impossible number";
}

static const char *find_schedule_fault(const struct event_schedule *sample)
{
    uint64_t bits = sample->running_ns | sample->queued_ns | sample->held_ns | sample->asleep_ns;

    return bits > INT64_MAX / 4 ? "a thread has spent an impossible time" : NULL;
}

/* Two texts, each ended by a NUL, follow the fixed part. */
static const char *find_texts_fault(const struct event *event)
{
    size_t ends = 0;

    for (size_t at = least_size(event->kind); at < event->size; at++)
        ends += ((const char *)event)[at] == '\0';
    return ends < 2 ? "a name does not fit in its event" : NULL;
}

static const char *find_sample_fault(const struct event_sample *sample)
{
    if (sample->abi >= ABI_COUNT)
        return "a sample has an unknown ABI";
    return sample->weight > INT64_MAX / 4 ? "a sample has an impossible weight" : NULL;
}

/* A checksum shows only that the event is as it was written, and anyone can write one. */
static const char *find_fault(const struct event *event, bool first)
{
    if (event->size < least_size(event->kind))
        return "an event is too short for its kind";
    if (event->time_ns > INT64_MAX)
        return "an event has an impossible time";
    if (first != (event->kind == EVENT_START))
        return first ? "the trace has no start" : "the trace starts twice";
    switch (event->kind) {
    case EVENT_START:
        if (EVENT_AS(event_start, event)->epoch_ns > INT64_MAX ||
            EVENT_AS(event_start, event)->ticks_per_second == 0)
            return "the trace has an impossible clock";
        return event->task ? "the trace's start belongs to a task" : NULL;
    case EVENT_CALL:
    case EVENT_BLOCKED:
    case EVENT_PENDING:
        return find_call_fault(EVENT_AS(event_call, event));
    case EVENT_SCHEDULE:
        return find_schedule_fault(EVENT_AS(event_schedule, event));
    case EVENT_SIGNAL:
        return find_signal_fault(EVENT_AS(event_signal, event)->number);
    case EVENT_COMMAND:
        if (EVENT_AS(event_command, event)->size > event->size - sizeof(struct event_command))
            return "a command line does not fit in its event";
        return NULL;
    case EVENT_SAMPLER:
    case EVENT_COUNTER:
        return find_texts_fault(event);
    case EVENT_SAMPLE:
        return find_sample_fault(EVENT_AS(event_sample, event));
    case EVENT_HOLD:
        return EVENT_AS(event_hold, event)->kind < HOLD_KINDS ? NULL : "a lock has an unknown kind";
    case EVENT_STOP:
        return find_signal_fault(EVENT_AS(event_stop, event)->signal);
    default:
        return NULL;
    }
}

static enum replay_status damaged(const struct replay *replay, const char *fault,
                                  struct error *error)
{
    error_set(error, "'%s' is damaged at byte %" PRIu64 ": %s", replay->path, replay->offset,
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

/* Checks the next event, and leaves it unused. */
static enum replay_status peek(struct replay *replay, const struct event **next,
                               struct error *error)
{
    const struct recording_frame *frame;
    const struct event *event;

    if (!fill(replay, sizeof *frame + sizeof *event))
        return ran_out(replay, error);
    frame = unused_bytes(replay);
    uint32_t size = ((const struct event *)(const void *)(frame + 1))->size;

    if (size != ~frame->inverted_size || size < sizeof *event || size > EVENT_MAX_SIZE ||
        size % EVENT_ALIGNMENT)
        return damaged(replay, "an event has a wrong size", error);
    if (!fill(replay, sizeof *frame + size))
        return ran_out(replay, error);
    frame = unused_bytes(replay);
    event = (const void *)(frame + 1);
    if (checksum(event, size) != frame->checksum)
        return damaged(replay, "an event does not match its checksum", error);
    const char *fault = find_fault(event, replay->events == 0);

    if (fault)
        return damaged(replay, fault, error);
    *next = event;
    return REPLAY_EVENT;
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
    use(replay, sizeof *header);
    return true;
}

struct replay *replay_open(const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    const struct event *start;

    if (fd < 0) {
        error_set(error, "cannot open '%s': %s", path, strerror(errno));
        return NULL;
    }
    struct replay *replay = memory_zeroed(1, sizeof *replay);

    replay->path = memory_copy_text(path, strlen(path));
    replay->fd = fd;
    if (read_header(replay, error) && peek(replay, &start, error) == REPLAY_EVENT)
        return replay;
    replay_close(replay);
    return NULL;
}

enum replay_status replay_next(struct replay *replay, const struct event **event,
                               struct error *error)
{
    if (replay->ended)
        return fill(replay, 1) ? damaged(replay, "data follows the end of the trace", error)
                               : REPLAY_DONE;
    enum replay_status status = peek(replay, event, error);

    if (status == REPLAY_EVENT) {
        use(replay, sizeof(struct recording_frame) + (*event)->size);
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
    buffer_free(&replay->window);
    free(replay->path);
    free(replay);
}
