#include "source/replay/merge.h"

#include "base/array.h"
#include "base/memory.h"
#include "event/event.h"
#include "event/start.h"
#include "source/replay/merge_ids.h"
#include "source/replay/merge_start.h"

#include <stdlib.h>
#include <sys/resource.h>

struct input {
    const char *path;
    struct replay *replay;     /* null once it has ended */
    const struct event *event; /* the next to give, unless it is `given` */
    uint64_t offset_ns;        /* from the start of the merged stream to its own */
    uint64_t due_ns;
    struct id_map ids;
};

struct merge {
    struct input *inputs;
    size_t count;
    struct input **heap; /* those that have not ended, the earliest first */
    size_t open;
    bool given; /* the first of the heap must be read on */
    bool started;
    bool ended;
    const char *current_path;
    const char *partial_path;
    uint64_t total_size;
    uint64_t closed_size;
    uint64_t latest_ns;
    struct merged_ids ids;
    struct buffer event;   /* the one that was given last */
    struct buffer sampled; /* what the samples are of, as the first to say so has it */
};

static void allow_many_files(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static bool is_earlier(const struct input *one, const struct input *other)
{
    return one->due_ns != other->due_ns ? one->due_ns < other->due_ns : one < other;
}

static void sift_down(struct merge *merge, size_t at)
{
    struct input **heap = merge->heap;

    for (size_t child; (child = 2 * at + 1) < merge->open; at = child) {
        child += child + 1 < merge->open && is_earlier(heap[child + 1], heap[child]);
        if (!is_earlier(heap[child], heap[at]))
            return;
        struct input *later = heap[at];

        heap[at] = heap[child];
        heap[child] = later;
    }
}

static bool open_inputs(struct merge *merge, const char *const *paths,
                        const struct event_start **starts, struct error *error)
{
    bool sizes_known = true;

    for (size_t i = 0; i < merge->count; i++) {
        struct input *input = merge->heap[merge->open++] = &merge->inputs[i];

        input->path = paths[i];
        input->replay = replay_open(paths[i], error);
        if (!input->replay || replay_next(input->replay, &input->event, error) != REPLAY_EVENT)
            return false;
        starts[i] = EVENT_AS(event_start, input->event);
        if (!merge->partial_path && start_property(starts[i], PROPERTY_EXCERPT))
            merge->partial_path = paths[i];
        uint64_t size = replay_size(input->replay);

        sizes_known &= size != 0;
        merge->total_size = sizes_known ? merge->total_size + size : 0;
    }
    return true;
}

static bool line_up(struct merge *merge, const char *const *paths,
                    const struct event_start *const *starts, struct error *error)
{
    if (!merge_start(starts, paths, merge->count, &merge->event, error))
        return false;
    for (size_t i = 0; i < merge->count; i++)
        merge->inputs[i].due_ns = merge->inputs[i].offset_ns =
            starts[i]->epoch_ns - EVENT_AS(event_start, merge->event.data)->epoch_ns;
    for (size_t i = merge->count; i-- > 0;)
        sift_down(merge, i);
    return true;
}

struct merge *merge_open(const char *const *paths, size_t count, struct error *error)
{
    if (count > MOST_RUNS) {
        error_set(error, "%zu recordings are too many: at most %d can be merged", count, MOST_RUNS);
        return NULL;
    }
    struct merge *merge = memory_zeroed(1, sizeof *merge);
    const struct event_start **starts = memory_zeroed(count, sizeof(struct event_start *));

    merge->inputs = memory_zeroed(count, sizeof *merge->inputs);
    merge->heap = memory_zeroed(count, sizeof(struct input *));
    merge->count = count;
    merge->current_path = paths[0];
    if (count > 1)
        allow_many_files();
    bool good = open_inputs(merge, paths, starts, error) &&
                (count == 1 || line_up(merge, paths, starts, error));

    free(starts);
    if (good)
        return merge;
    merge_close(merge);
    return NULL;
}

static void close_input(struct merge *merge, struct input *input)
{
    if (input->replay)
        merge->closed_size += replay_offset(input->replay);
    replay_close(input->replay);
    input->replay = NULL;
    id_map_free(&input->ids);
}

static enum replay_status read_on(struct merge *merge, struct error *error)
{
    struct input *input = merge->heap[0];
    enum replay_status status = replay_next(input->replay, &input->event, error);

    merge->given = false;
    if (status == REPLAY_EVENT) {
        input->due_ns = input->offset_ns + input->event->time_ns;
    } else {
        if (status == REPLAY_CUT_OFF)
            merge->partial_path = input->path;
        close_input(merge, input);
        merge->heap[0] = merge->heap[--merge->open];
    }
    sift_down(merge, 0);
    return status;
}

/* Weights in nanoseconds cannot be added to those in cache misses. */
static bool samples_agree(struct merge *merge, const struct event_sampler *sampler)
{
    SCOPED_BUFFER unit = {0};

    buffer_add_char(&unit, sampler->head.flags & SAMPLER_TIMED ? 't' : 'e');
    if (!(sampler->head.flags & SAMPLER_TIMED))
        buffer_add(&unit, sampler->text,
                   strnlen(sampler->text, sampler->head.size - sizeof *sampler));
    if (!merge->sampled.size)
        buffer_add(&merge->sampled, unit.data, unit.size);
    return strcmp(buffer_text(&merge->sampled), buffer_text(&unit)) == 0;
}

/* Makes the input's event one of the merged stream, or leaves merge->event empty. */
static bool translate(struct merge *merge, struct input *input, struct error *error)
{
    merge->event.size = 0;
    merge->current_path = input->path;
    merge->latest_ns = MAX(merge->latest_ns, input->due_ns);
    if (input->event->kind == EVENT_START || input->event->kind == EVENT_END)
        return true;
    if (input->event->kind == EVENT_SAMPLER &&
        !samples_agree(merge, EVENT_AS(event_sampler, input->event)))
        return error_set(error, "'%s' has samples of another event than the recordings before it",
                         input->path);
    buffer_add(&merge->event, input->event, input->event->size);
    struct event *event = (void *)merge->event.data;
    enum id_outcome outcome = merge_ids_rewrite(&merge->ids, &input->ids, event);

    event->time_ns = input->due_ns;
    if (outcome == IDS_WRONG || event->time_ns > INT64_MAX ||
        !references_move_to_run(event, (uint32_t)(input - merge->inputs)))
        return error_set(error, "'%s' is damaged: an event contradicts those before it",
                         input->path);
    if (outcome == IDS_REPEATED)
        merge->event.size = 0;
    return true;
}

static enum replay_status next_of_many(struct merge *merge, struct error *error)
{
    for (merge->event.size = 0; !merge->event.size; merge->given = true) {
        enum replay_status status = merge->given ? read_on(merge, error) : REPLAY_EVENT;

        if (status == REPLAY_CUT_OFF || status == REPLAY_DAMAGED)
            return status;
        if (!merge->open) {
            struct event end = {.size = sizeof end, .kind = EVENT_END};

            end.time_ns = MIN(merge->latest_ns, INT64_MAX);
            buffer_add(&merge->event, &end, sizeof end);
            merge->ended = true;
        } else if (!translate(merge, merge->heap[0], error)) {
            return REPLAY_DAMAGED;
        }
    }
    return REPLAY_EVENT;
}

/* A recording that is read alone needs no change, and is not copied. */
static enum replay_status next_of_one(struct merge *merge, const struct event **event,
                                      struct error *error)
{
    enum replay_status status = replay_next(merge->inputs->replay, event, error);

    merge->ended = status != REPLAY_EVENT;
    if (status == REPLAY_CUT_OFF)
        merge->partial_path = merge->current_path;
    return status;
}

enum replay_status merge_next(struct merge *merge, const struct event **event, struct error *error)
{
    enum replay_status status = REPLAY_EVENT;

    if (merge->ended)
        return REPLAY_DONE;
    if (merge->started && merge->count == 1)
        return next_of_one(merge, event, error);
    if (merge->started)
        status = next_of_many(merge, error);
    merge->started = true;
    *event = merge->count == 1 ? merge->inputs->event : (const void *)merge->event.data;
    return status;
}

const char *merge_current_path(const struct merge *merge)
{
    return merge->current_path;
}

const char *merge_partial_path(const struct merge *merge)
{
    return merge->partial_path;
}

void merge_progress(const struct merge *merge, uint64_t *done, uint64_t *total)
{
    *done = merge->closed_size;
    *total = merge->total_size;
    for (size_t i = 0; i < merge->open; i++)
        *done += replay_offset(merge->heap[i]->replay);
}

void merge_close(struct merge *merge)
{
    if (!merge)
        return;
    for (size_t i = 0; i < merge->count; i++)
        close_input(merge, &merge->inputs[i]);
    merge_ids_free(&merge->ids);
    buffer_free(&merge->event);
    buffer_free(&merge->sampled);
    free(merge->inputs);
    free(merge->heap);
    free(merge);
}
