#include "output/recorder.h"

#include "base/checksum.h"
#include "base/memory.h"
#include "sctrace/recording.h"

#include <stdlib.h>

struct recorder {
    struct writer *out;
};

struct recorder *recorder_create(struct writer *out)
{
    struct recorder *recorder = memory_zeroed(1, sizeof *recorder);
    struct recording_header header = {.version = RECORDING_VERSION};

    memcpy(header.magic, RECORDING_MAGIC, sizeof header.magic);
    header.checksum = checksum(&header, offsetof(struct recording_header, checksum));
    buffer_add(&out->pending, &header, sizeof header);
    recorder->out = out;
    return recorder;
}

void recorder_add(struct recorder *recorder, const struct event *event)
{
    struct recording_frame frame = {~event->size, checksum(event, event->size)};

    buffer_add(&recorder->out->pending, &frame, sizeof frame);
    buffer_add(&recorder->out->pending, event, event->size);
    writer_commit(recorder->out);
}

void recorder_flush(struct recorder *recorder)
{
    writer_flush(recorder->out);
}

void recorder_free(struct recorder *recorder)
{
    free(recorder);
}
