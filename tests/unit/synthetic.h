/* A made-up tracee, for running calls through capture and the listing without making them. */
#ifndef UNIT_SYNTHETIC_H
#define UNIT_SYNTHETIC_H

#include "decode/decode.h"
#include "event/event.h"
#include "output/listing.h"
#include "unit.h"

#include <sys/mman.h>
#include <unistd.h>

/* Its only mapping. */
enum { BASE = 0x10000, MAPPED = 0x1000, LIMIT = BASE + MAPPED };

struct synthetic {
    uint8_t memory[2][MAPPED]; /* by phase */
    enum phase phase;
    struct event_call call;
    struct listing_options options;
    bool verbose;
    unsigned other_tasks;
    uint16_t file_flags; /* of descriptor 3 */
    struct buffer event;
    struct writer out;
};

static inline void synthetic_put(struct synthetic *tracee, enum phase from, uint64_t address,
                                 const void *bytes, size_t size)
{
    for (int phase = (int)from; phase <= PHASE_EXIT; phase++)
        memcpy(tracee->memory[phase] + (address - BASE), bytes, size);
}

/* Places an object before the call, or only after it. */
#define BEFORE(tracee, address, ...) \
    synthetic_put(tracee, PHASE_ENTRY, address, &(__VA_ARGS__), sizeof(__VA_ARGS__))
#define AFTER(tracee, address, ...) \
    synthetic_put(tracee, PHASE_EXIT, address, &(__VA_ARGS__), sizeof(__VA_ARGS__))

static inline size_t synthetic_read(void *context, uint64_t address, void *out, size_t size)
{
    const struct synthetic *tracee = context;

    if (address < BASE || address >= LIMIT)
        return 0;
    if (size > LIMIT - address)
        size = LIMIT - address;
    memcpy(out, tracee->memory[tracee->phase] + (address - BASE), size);
    return size;
}

static inline bool synthetic_describe(void *context, int fd, struct file_facts *facts)
{
    const struct synthetic *tracee = context;

    *facts = (struct file_facts){
        .kind = FILE_REGULAR, .flags = tracee->file_flags, .path = "/a>b", .path_size = 4};
    return fd == 3;
}

static inline void synthetic_use_netlink(struct synthetic *tracee, unsigned protocol)
{
    tracee->file_flags = (uint16_t)(FILE_NETLINK | protocol << FILE_NETLINK_PROTOCOL_SHIFT);
}

static inline int synthetic_set_up(void **state)
{
    struct synthetic *tracee = memory_zeroed(1, sizeof *tracee);

    tracee->options.string_limit = 32;
    tracee->out.fd = memfd_create("listing", MFD_CLOEXEC);
    *state = tracee;
    return 0;
}

static inline int synthetic_tear_down(void **state)
{
    struct synthetic *tracee = *state;

    buffer_free(&tracee->event);
    buffer_free(&tracee->out.pending);
    close(tracee->out.fd);
    free(tracee);
    return 0;
}

#define SYNTHETIC_TEST(test) \
    cmocka_unit_test_setup_teardown(test, synthetic_set_up, synthetic_tear_down)

/* All that was written, without its last newline. */
static inline const char *synthetic_read_back(struct writer *out)
{
    assert_true(writer_finish(out));
    size_t size = (size_t)lseek(out->fd, 0, SEEK_CUR);

    assert_int_equal(pread(out->fd, buffer_reserve(&out->pending, size), size, 0), size);
    lseek(out->fd, 0, SEEK_SET);
    out->pending.size = size ? size - 1 : 0;
    return buffer_text(&out->pending);
}

/* Lists the events of thread 8 in process 7. */
static inline const char *synthetic_list(struct synthetic *tracee,
                                         const struct event *const events[], size_t count)
{
    struct event_start start = {.epoch_ns = UINT64_C(1700000000000000000)};
    struct model model = {.start = &start, .tasks_seen = 1 + tracee->other_tasks};
    struct process process = {.pid = 7};
    struct task task = {.tid = 8, .process = &process};
    struct listing_options options = tracee->options;
    struct selection *all = tracee->verbose ? selection_create() : NULL;

    if (all)
        assert_true(selection_apply(all, "all", NAMING_EXACT, &(struct error){0}));
    options.verbose = all;
    struct listing *listing = listing_create(&options, &tracee->out);

    tracee->out.pending.size = 0;
    for (size_t i = 0; i < count; i++)
        listing_show(listing, events[i], &model, &task);
    listing_free(listing);
    if (all)
        selection_free(all);
    return synthetic_read_back(&tracee->out);
}

/* Joins the call and its chunks into an event, and lists that. */
static inline const char *synthetic_list_call(struct synthetic *tracee, struct event_call call,
                                              const struct buffer *chunks)
{
    call.head.kind = call.head.kind ? call.head.kind : EVENT_CALL;
    call.head.size = (uint32_t)(sizeof call + chunks->size);
    tracee->event.size = 0;
    buffer_add(&tracee->event, &call, sizeof call);
    buffer_add(&tracee->event, chunks->data, chunks->size);
    const struct event_call *whole = (const void *)tracee->event.data;

    assert_true(evidence_is_sound(whole));
    return synthetic_list(tracee, (const struct event *[]){&whole->head}, 1);
}

/* Captures both phases of the tracee's call, as a source would, and lists it. */
static inline const char *synthetic_run(struct synthetic *tracee)
{
    struct decode_depth depth = {.string_limit = tracee->options.string_limit,
                                 .verbose = tracee->verbose,
                                 .paths = tracee->options.paths};
    struct probe probe = {synthetic_read, synthetic_describe, tracee};
    struct event_call call = tracee->call;
    SCOPED_BUFFER chunks = {0};
    struct evidence evidence = evidence_to_capture(&chunks, &probe, tracee->phase = PHASE_ENTRY);

    call.head.flags |= CALL_UNFINISHED;
    decode_unpack_subcall(&call, &evidence);
    decode_capture(&call, &evidence, &depth);
    call.head.flags = tracee->call.head.flags;
    if (!(call.head.flags & CALL_UNFINISHED)) {
        evidence = evidence_to_capture(&chunks, &probe, tracee->phase = PHASE_EXIT);
        decode_capture(&call, &evidence, &depth);
    }
    return synthetic_list_call(tracee, call, &chunks);
}

static inline const char *synthetic_call(struct synthetic *tracee, enum call_id id, int64_t result,
                                         const uint64_t args[CALL_MAX_ARGS])
{
    int32_t number = 0;

    while (call_by_number(tracee->call.abi, number) != call_by_id(id))
        assert_in_range(++number, 0, CALL_NUMBER_LIMIT);
    tracee->call.number = number;
    tracee->call.result = result;
    memcpy(tracee->call.args, args, sizeof tracee->call.args);
    return synthetic_run(tracee);
}

#define assert_has(line, part)                     \
    do {                                           \
        const char *whole = (line);                \
        if (!strstr(whole, part))                  \
            fail_msg("%s\nlacks %s", whole, part); \
    } while (0)

/* The line for `result = name(...)`. */
#define LINE(tracee, result, name, ...) \
    synthetic_call(tracee, CALL_##name, result, (const uint64_t[CALL_MAX_ARGS]){__VA_ARGS__})

#endif
