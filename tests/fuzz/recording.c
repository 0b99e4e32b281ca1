/* A recording, through the reader and each view of it. An input is a recording whose checksums need
 * not be right, and whose header has the choice of a view where its checksum would be. */
#include "sctrace/recording.h"
#include "base/checksum.h"
#include "cli/parser.h"
#include "cli/run.h"
#include "fuzz.h"
#include "source/replay/replay.h"
#include "stream.h"

#include <zstd.h>

enum { LEAVE_FRAMES = 0xff, MOST_EVENTS = 1024 };

/* IN is the input, OUT the output, and SOUND a recording that is in order. */
static const char *const views[] = {
    "--from IN -v -yy -f -Y -ttt -T -r -n -i -kk",
    "--from IN --json -y -k -C",
    "--from IN -P /a -t %desc,%file --read=all --write=all --slower-than 1us --timestamps",
    "--from IN -c --by thread -k --interval 20ms",
    "--from IN --score --formula=tuned --latency --by command --rows 2",
    "--from IN --io --cache --states --wakeups",
    "--from IN --io --cache --states --wakeups --latency --json --by process --interval 20ms",
    "--from IN --procs --failures --findings -k",
    "--from IN --procs --failures --findings --locks --json --interval 20ms",
    "--from IN --locks -k",
    "--from IN --net --files --stalls=1ms -k --by process",
    "--from IN --leaks --by process --interval 20ms",
    "--from IN --profile -k --counters cycles,instructions",
    "--from IN --profile --counters cycles --json --by thread --interval 20ms",
    "--from IN --funcs * -C --locks=hold",
    "--from IN --folded OUT --weight time",
    "--from IN --html OUT",
    "--from IN --perfetto OUT",
    "--from SOUND --from IN -c --io --locks --procs",
    "--compare SOUND IN",
    "--compare IN SOUND --json",
    "--compare SOUND IN --html OUT",
    "--from IN --funcs * --perfetto OUT",
};

static struct memory_file input, output, shown, sound;

enum replay_status __real_replay_next(struct replay *replay, const struct event **event,
                                      struct error *error);
enum replay_status __wrap_replay_next(struct replay *replay, const struct event **event,
                                      struct error *error);
void __real_replay_close(struct replay *replay);
void __wrap_replay_close(struct replay *replay);

/* The latest event of each open reader. */
static struct copy {
    const struct replay *replay;
    struct event *event;
} copies[2];

static struct copy *drop_copy(const struct replay *replay)
{
    struct copy *copy =
        &copies[copies[1].replay == replay || (copies[0].replay && copies[0].replay != replay)];

    REQUIRE(!copy->replay || copy->replay == replay);
    free(copy->event);
    *copy = (struct copy){0};
    return copy;
}

/* In the reader's window, reading beyond an event or keeping it would go unnoticed. */
enum replay_status __wrap_replay_next(struct replay *replay, const struct event **event,
                                      struct error *error)
{
    enum replay_status status = __real_replay_next(replay, event, error);

    if (status == REPLAY_EVENT) {
        struct event *exact = memcpy(memory_zeroed(1, (*event)->size), *event, (*event)->size);

        *drop_copy(replay) = (struct copy){replay, exact};
        *event = exact;
    }
    return status;
}

void __wrap_replay_close(struct replay *replay)
{
    if (replay)
        drop_copy(replay);
    __real_replay_close(replay);
}

/* Finds where each frame starts, and then where the last whole event ends. Returns their count. */
static size_t find_frames(const uint8_t *data, size_t size, size_t starts[MOST_EVENTS + 1])
{
    enum { FRAME = sizeof(struct recording_frame) };
    size_t count = 0;

    starts[0] = sizeof(struct recording_header);
    while (count < MOST_EVENTS && starts[count] + FRAME + sizeof(struct event) <= size) {
        uint32_t length;

        memcpy(&length, data + starts[count] + FRAME, sizeof length);
        if (length < sizeof(struct event) || length % EVENT_ALIGNMENT ||
            length > size - starts[count] - FRAME)
            break;
        starts[count + 1] = starts[count] + FRAME + length;
        count++;
    }
    return count;
}

static void mend_checksums(struct buffer *file, bool frames_too)
{
    struct recording_header *header = (void *)file->data;
    size_t starts[MOST_EVENTS + 1];
    size_t count = frames_too ? find_frames((const void *)file->data, file->size, starts) : 0;

    header->checksum = checksum(header, offsetof(struct recording_header, checksum));
    for (size_t i = 0; i < count; i++) {
        struct recording_frame *frame = (void *)(file->data + starts[i]);
        const struct event *event = (const void *)(frame + 1);

        *frame = (struct recording_frame){~event->size, checksum(event, event->size)};
    }
}

static void make_recording(struct buffer *file)
{
    struct stream stream = {0};

    stream_add_start(&stream);
    stream_add_calls(&stream, 1);
    stream_add_process(&stream);
    stream_add_waits(&stream);
    stream_add_samples(&stream);
    stream_add_functions(&stream);
    stream_add_end(&stream);
    buffer_add(file, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
    buffer_add(file, (uint32_t[]){1, 0}, 2 * sizeof(uint32_t));
    FOR_EACH_EVENT(event, &stream.events)
    {
        buffer_add_repeated(file, 0, sizeof(struct recording_frame));
        buffer_add(file, event, event->size);
    }
    mend_checksums(file, true);
    buffer_free(&stream.events);
}

static int show(const char *view, const struct memory_file *recording)
{
    SCOPED_BUFFER text = {0};
    SCOPED_BUFFER list = {0};
    struct options options;
    struct error error;

    buffer_add_format(&text, "%s -o %s", view, output.path);
    char **words = fuzz_split(&text, ' ', &list);

    for (char **word = words; *word; word++)
        *word = strcmp(*word, "IN") == 0      ? (char *)recording->path
                : strcmp(*word, "SOUND") == 0 ? sound.path
                : strcmp(*word, "OUT") == 0   ? shown.path
                                              : *word;
    options_init(&options);
    if (!parse_command_line(words, &options, &error))
        fuzz_fail(error.text);
    int status = run_replay(&options);

    options_free(&options);
    memory_file_take(&output, &text);
    REQUIRE(fuzz_is_harmless(&text));
    memory_file_take(&shown, &text);
    REQUIRE(fuzz_is_harmless(&text));
    return status;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    SCOPED_BUFFER file = {0};

    input = memory_file_create();
    output = memory_file_create();
    shown = memory_file_create();
    sound = memory_file_create();
    make_recording(&file);
    memory_file_write(&sound, file.data, file.size);
    for (uint32_t view = 0; view < ARRAY_LENGTH(views); view++) {
        /* A seed that a view refuses would leave that view untried. */
        if (show(views[view], &sound) != 0)
            fuzz_fail(views[view]);
        ((struct recording_header *)(void *)file.data)->checksum = view;
        fuzz_add_seed(file.data, file.size);
    }
    return 0;
}

/* Replaces `removed` bytes with those of another place, or with none. */
static size_t replace_bytes(uint8_t *data, size_t size, size_t room, size_t at, size_t removed,
                            const struct buffer *added)
{
    if (size - removed + added->size > room)
        return size;
    memmove(data + at + added->size, data + at + removed, size - at - removed);
    if (added->size)
        memcpy(data + at, added->data, added->size);
    return size - removed + added->size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    enum { KEPT = sizeof(struct recording_frame) + sizeof(uint32_t), MOST_COPIES = 40 };
    uint64_t state = fuzz_histogram(seed);
    size_t starts[MOST_EVENTS + 1];
    size_t count = find_frames(data, size, starts);
    uint64_t way = random_below(&state, 16);
    SCOPED_BUFFER added = {0};

    if (count == 0 || way == 0)
        return LLVMFuzzerMutate(data, size, room);
    const size_t *chosen = &starts[random_below(&state, count)];
    size_t length = chosen[1] - chosen[0];

    if (way == 1) {
        data[offsetof(struct recording_header, checksum)] = (uint8_t)random_next(&state);
    } else if (way == 2) {
        return replace_bytes(data, size, room, chosen[0], length, &added);
    } else if (way <= 4) {
        for (uint64_t left = way == 3 ? 1 : random_below(&state, MOST_COPIES); left; left--)
            buffer_add(&added, data + chosen[0], length);
        return replace_bytes(data, size, room, starts[1 + random_below(&state, count)], 0, &added);
    } else if (way <= 10) {
        fuzz_put_edge(data + chosen[0], length, &state);
    } else {
        size_t at = KEPT + random_below(&state, length - KEPT);

        length = MIN(length - at, 16);
        LLVMFuzzerMutate(data + chosen[0] + at, length, length);
    }
    return size;
}

/* Inputs are of version 1, in which a change reaches one field. This makes one block of their
 * events, and may damage its frame behind right checksums. */
static void convert_to_version_2(struct buffer *file, uint8_t damage)
{
    enum { FRAME = sizeof(struct recording_frame) };
    SCOPED_BUFFER events = {0};
    size_t starts[MOST_EVENTS + 1];
    size_t count = find_frames((const void *)file->data, file->size, starts);
    uint64_t time = 0;

    for (size_t i = 0; i < count; i++) {
        struct event *event = (void *)(file->data + starts[i] + FRAME);

        event->time_ns -= time;
        time += event->time_ns;
        buffer_add(&events, event, event->size);
    }
    size_t rest = count ? starts[count] : sizeof(struct recording_header);

    buffer_add(&events, file->data + rest, file->size - rest);
    ((struct recording_header *)(void *)file->data)->version = 2;
    file->size = sizeof(struct recording_header);
    mend_checksums(file, false);
    struct recording_block block = {.size = (uint32_t)events.size};
    size_t room = ZSTD_compressBound(events.size);
    char *packed = buffer_reserve(file, sizeof block + room) + sizeof block;

    block.packed_size = (uint32_t)ZSTD_compress(packed, room, events.data, events.size, 1);
    if (damage)
        ((uint8_t *)packed)[time % block.packed_size] ^= damage;
    block.packed_checksum = checksum(packed, block.packed_size);
    block.checksum = checksum(&block, offsetof(struct recording_block, checksum));
    memcpy(packed - sizeof block, &block, sizeof block);
    file->size += sizeof block + block.packed_size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_BUFFER file = {0};
    uint8_t choice = 0;

    buffer_add(&file, data, size);
    if (size >= sizeof(struct recording_header)) {
        choice = data[offsetof(struct recording_header, checksum)];
        mend_checksums(&file, choice != LEAVE_FRAMES);
        const uint8_t *spare = data + offsetof(struct recording_header, checksum) + 1;

        if (spare[0] % 2)
            convert_to_version_2(&file, spare[0] % 8 == 1 ? spare[1] : 0);
    }
    memory_file_write(&input, file.data, file.size);
    show(views[choice % ARRAY_LENGTH(views)], &input);
    return 0;
}
