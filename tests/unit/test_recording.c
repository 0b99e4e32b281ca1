#include "base/checksum.h"
#include "output/recorder.h"
#include "random.h"
#include "sctrace/recording.h"
#include "source/replay/replay.h"
#include "staged.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SAMPLE_EVENTS = 5, REFUSED = -1 };

static const struct event_start start = {{sizeof start, EVENT_START, 0, 0, 0},
                                         .ticks_per_second = 100};
static const struct event end = {sizeof end, EVENT_END, 0, 0, 99};

struct outcome {
    int status; /* enum replay_status, or REFUSED */
    size_t events;
    struct error error;
};

static struct buffer recorded; /* the events of the latest recording */

/* Leaves the recording in `file`, and where each event ends in `ends`. */
static void record(struct buffer *file, const struct event *const *events, size_t count,
                   size_t *ends)
{
    struct writer out = {.fd = memfd_create("recording", 0)};
    struct recorder *recorder = recorder_create(&out);

    recorded.size = 0;
    for (size_t i = 0; i < count; i++) {
        buffer_add(&recorded, events[i], events[i]->size);
        recorder_add(recorder, events[i]);
        recorder_flush(recorder);
        ends[i] = (size_t)lseek(out.fd, 0, SEEK_CUR);
    }
    assert_true(writer_finish(&out));
    file->size = 0;
    assert_int_equal(pread(out.fd, buffer_reserve(file, ends[count - 1]), ends[count - 1], 0),
                     ends[count - 1]);
    file->size = ends[count - 1];
    recorder_free(recorder);
    buffer_free(&out.pending);
    close(out.fd);
}

static void record_sample(struct buffer *file, size_t ends[SAMPLE_EVENTS])
{
    struct stage stage = {0};
    struct event_task task = {{sizeof task, EVENT_TASK, 0, 1, 5}, .process = 1, .name = "cat"};
    struct event future = {sizeof future, 999, 0, 1, 7};
    const struct event *events[SAMPLE_EVENTS] = {
        &start.head, &task.head, &STAGE_CALL(&stage, read, 1, FD_REGULAR)->head, &future, &end};

    record(file, events, SAMPLE_EVENTS, ends);
}

/* Each event that is given must be the one that the bytes hold. */
static struct outcome replay_from(int fd)
{
    struct outcome outcome = {.status = REFUSED};
    size_t at = 0;
    const struct event *event;
    char path[32];

    snprintf(path, sizeof path, "/dev/fd/%d", fd);
    struct replay *replay = replay_open(path, &outcome.error);

    while (replay &&
           (outcome.status = (int)replay_next(replay, &event, &outcome.error)) == REPLAY_EVENT) {
        assert_memory_equal(event, recorded.data + at, event->size);
        at += event->size;
        outcome.events++;
    }
    replay_close(replay);
    close(fd);
    return outcome;
}

static struct outcome replay_bytes(const struct buffer *file, size_t size)
{
    int fd = memfd_create("recording", 0);

    assert_int_equal(write(fd, file->data, size), size);
    return replay_from(fd);
}

static void assert_says(const struct outcome *outcome, int status, const char *words)
{
    assert_int_equal(outcome->status, status);
    if (!strstr(outcome->error.text, words))
        fail_msg("no '%s' in: %s", words, outcome->error.text);
}

static void the_checksum_is_crc32c_on_every_processor(void **state)
{
    uint64_t seed = 5;
    uint64_t words[8];

    assert_int_equal(checksum("123456789", 9), 0xe3069283);
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        words[i] = random_next(&seed);
    for (size_t size = 0; size < sizeof words; size++)
        assert_int_equal(checksum((char *)words + 1, size),
                         checksum_portable((char *)words + 1, size));
}

static void every_event_comes_back_through_a_pipe(void **state)
{
    SCOPED_BUFFER file = {0};
    size_t ends[SAMPLE_EVENTS];
    int fds[2];

    record_sample(&file, ends);
    assert_memory_equal(file.data, "\211SCTRACE\2\0\0\0", 12);
    assert_int_equal(pipe(fds), 0);
    assert_int_equal(write(fds[1], file.data, file.size), file.size);
    close(fds[1]);
    struct outcome outcome = replay_from(fds[0]);

    assert_int_equal(outcome.status, REPLAY_DONE);
    assert_int_equal(outcome.events, SAMPLE_EVENTS);
}

static void an_event_may_be_longer_than_one_read(void **state)
{
    SCOPED_BUFFER file = {0};
    SCOPED_BUFFER large = {0};
    size_t ends[4];

    buffer_add(&large, &(struct event){1 << 20, 999, 0, 0, 0}, sizeof(struct event));
    buffer_add_repeated(&large, 'x', (1 << 20) - large.size);
    const struct event *event = (const void *)large.data;

    record(&file, (const struct event *[]){&start.head, event, event, &end}, 4, ends);
    assert_int_equal(replay_bytes(&file, file.size).events, 4);
}

static void a_cut_file_opens_up_to_its_last_whole_event(void **state)
{
    SCOPED_BUFFER file = {0};
    size_t ends[SAMPLE_EVENTS];

    record_sample(&file, ends);
    for (size_t size = 1, whole = 0; size < file.size; size++) {
        struct outcome outcome = replay_bytes(&file, size);

        whole += size == ends[whole];
        assert_says(&outcome, whole ? REPLAY_CUT_OFF : REFUSED, "cut off");
        assert_int_equal(outcome.events, whole);
    }
}

static void any_flipped_bit_is_damage_and_never_a_cut(void **state)
{
    SCOPED_BUFFER file = {0};
    size_t ends[SAMPLE_EVENTS];

    record_sample(&file, ends);
    for (size_t at = 0, whole = 0; at < file.size; at++) {
        whole += at == ends[whole];
        for (unsigned bit = 0; bit < 8; bit++) {
            ((uint8_t *)file.data)[at] ^= (uint8_t)(1U << bit);
            struct outcome outcome = replay_bytes(&file, file.size);

            ((uint8_t *)file.data)[at] ^= (uint8_t)(1U << bit);
            assert_says(&outcome, whole ? REPLAY_DAMAGED : REFUSED,
                        at < RECORDING_MAGIC_SIZE ? "not an sctrace recording" : "damaged");
            assert_int_equal(outcome.events, whole);
        }
    }
}

static void assert_unsound(const struct event *event, const char *words)
{
    SCOPED_BUFFER file = {0};
    size_t ends[3];

    record(&file, (const struct event *[]){&start.head, event, &end}, 3, ends);
    struct outcome outcome = replay_bytes(&file, file.size);

    assert_says(&outcome, REPLAY_DAMAGED, words);
}

static void a_right_checksum_does_not_make_an_event_sound(void **state)
{
    struct stage stage = {0};
    struct event_signal signal = {{sizeof signal, EVENT_SIGNAL, 0, 1, 0}, .number = NSIG};

    assert_unsound(&(struct event){sizeof end, EVENT_CALL, 0, 1, 0}, "too short");
    assert_unsound(&(struct event){sizeof end, EVENT_CLOCK, 0, 0, UINT64_MAX}, "impossible time");
    assert_unsound(&start.head, "starts twice");
    assert_unsound(&end, "follows the end");
    assert_unsound(&signal.head, "impossible number");
    STAGE_CALL(&stage, read, 1, FD_REGULAR)->abi = ABI_COUNT;
    assert_unsound(&stage.call.head, "unknown ABI");
    STAGE_CALL(&stage, read, 1, FD_REGULAR)->duration_ns = 1;
    assert_unsound(&stage.call.head, "before the trace");
    STAGE_CALL(&stage, read, 1, FD_REGULAR)->head.size -= EVENT_ALIGNMENT;
    assert_unsound(&stage.call.head, "does not fit");
}

/* A comparison takes the high bits of a serial for the side, and never rewrites the start. */
static void the_start_has_no_task(void **state)
{
    struct event_start owned = start;
    SCOPED_BUFFER file = {0};
    size_t ends[1];

    owned.head.task = UINT64_C(1) << 60;
    record(&file, (const struct event *[]){&owned.head}, 1, ends);
    struct outcome outcome = replay_bytes(&file, file.size);

    assert_non_null(strstr(outcome.error.text, "start belongs to a task"));
}

static void texts_must_fit_in_their_events(void **state)
{
    struct event_command command = {{sizeof command, EVENT_COMMAND, 0, 1, 0}, .size = 1};
    struct event_call call = {
        .head = {sizeof call + sizeof(struct chunk_cause), EVENT_CALL, 0, 1, 0}};
    struct chunk_cause cause = {{sizeof cause, CHUNK_CAUSE, PHASE_EXIT, 0}, .culprit_size = 1};
    SCOPED_BUFFER failure = {0};

    (void)state;
    buffer_add(&failure, &call, sizeof call);
    buffer_add(&failure, &cause, sizeof cause);
    assert_unsound(&command.head, "a command line does not fit");
    assert_unsound((const void *)failure.data, "a call's data does not fit");
}

static void each_wrong_file_has_its_own_error(void **state)
{
    SCOPED_BUFFER file = {0};
    size_t ends[SAMPLE_EVENTS];
    struct outcome outcome = {.status = REFUSED};

    assert_null(replay_open("/nonexistent/recording", &outcome.error));
    assert_says(&outcome, REFUSED, "No such file");
    assert_null(replay_open("/", &outcome.error));
    assert_says(&outcome, REFUSED, "is a directory");
    record(&file, (const struct event *[]){&end}, 1, ends);
    outcome = replay_bytes(&file, file.size);
    assert_says(&outcome, REFUSED, "has no start");
    outcome = replay_bytes(&file, 0);
    assert_says(&outcome, REFUSED, "is empty");

    struct recording_header *header = (void *)file.data;

    header->version = 3;
    header->checksum = checksum(header, offsetof(struct recording_header, checksum));
    outcome = replay_bytes(&file, file.size);
    assert_says(&outcome, REFUSED, "format version 3");
}

static void a_block_that_claims_a_huge_size_is_refused_unread(void **state)
{
    static const uint32_t sizes[][2] = {{UINT32_MAX, 100}, {100, UINT32_MAX}, {0, 0}};
    SCOPED_BUFFER file = {0};
    size_t ends[SAMPLE_EVENTS];

    record_sample(&file, ends);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        struct recording_block block = {.size = sizes[i][0], .packed_size = sizes[i][1]};

        block.checksum = checksum(&block, offsetof(struct recording_block, checksum));
        memcpy(file.data + ends[0], &block, sizeof block);
        struct outcome outcome = replay_bytes(&file, ends[0] + sizeof block);

        assert_says(&outcome, REPLAY_DAMAGED, "impossible size");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checksum_is_crc32c_on_every_processor),
        cmocka_unit_test(every_event_comes_back_through_a_pipe),
        cmocka_unit_test(an_event_may_be_longer_than_one_read),
        cmocka_unit_test(a_cut_file_opens_up_to_its_last_whole_event),
        cmocka_unit_test(any_flipped_bit_is_damage_and_never_a_cut),
        cmocka_unit_test(a_right_checksum_does_not_make_an_event_sound),
        cmocka_unit_test(the_start_has_no_task),
        cmocka_unit_test(texts_must_fit_in_their_events),
        cmocka_unit_test(a_block_that_claims_a_huge_size_is_refused_unread),
        cmocka_unit_test(each_wrong_file_has_its_own_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
