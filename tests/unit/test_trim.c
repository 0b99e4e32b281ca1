/* What a recording keeps of the program's memory: all that any view shows, and nothing else. */
#include "sweep.h"

#include "decode/walk.h"
#include "filter/call_files.h"
#include "filter/call_subject.h"
#include "model/locking.h"
#include "model/polling.h"
#include "model/traffic.h"
#include "model/version.h"
#include "model/waiting.h"

enum { ROUNDS = 8, ROUNDS_FOR_A_COMMAND = 2, CANARY = 0xc5, CANARY_SIZE = 4 };

static void add_memory(struct buffer *event, const struct synthetic *tracee, enum phase phase)
{
    struct chunk_memory chunk = {
        {sizeof chunk + MAPPED, CHUNK_MEMORY, (uint8_t)phase, MEMORY_FAULTED}, BASE};

    buffer_add(event, &chunk, sizeof chunk);
    buffer_add(event, tracee->memory[phase], MAPPED);
}

/* As from the most generous of sources, which copies all of memory before and after the call. */
static const struct event_call *copy_everything(const struct synthetic *tracee, struct buffer *room)
{
    room->size = 0;
    buffer_add(room, &tracee->call, sizeof tracee->call);
    add_memory(room, tracee, PHASE_ENTRY);
    add_memory(room, tracee, PHASE_EXIT);
    event_seal(room, 0)->kind = EVENT_CALL;
    return (const void *)room->data;
}

static bool add_descriptor(const struct file_search *search, int fd)
{
    buffer_add_signed((struct buffer *)search->context, fd);
    return false;
}

static bool add_path(const struct file_search *search, int directory, const char *path, size_t size)
{
    buffer_add((struct buffer *)search->context, path, size);
    return add_descriptor(search, directory);
}

/* What the reports and the filters would learn from the call. */
static void add_findings(struct buffer *out, const struct event_call *call,
                         const struct call_row *row)
{
    struct evidence evidence = evidence_of_call(call);
    struct waiting waiting = waiting_of(call, row, &evidence);
    struct locking locking = locking_of(call, row, &evidence, NULL);
    struct polling polling = {0};
    struct traffic traffic;
    SCOPED_BUFFER subject = {0};

    call_files_search(call, row, &(struct file_search){add_descriptor, add_path, &evidence, out});
    call_subject(call, row, &evidence, &subject);
    traffic_measure(call, row, &evidence, &traffic);
    polling_add_call(&polling, call, row, &evidence);
    const uint64_t figures[] = {
        traffic.incomplete,
        traffic.count ? traffic.ends[0].bytes : 0,
        traffic.count ? traffic.ends[0].network_bytes : 0,
        traffic.count ? traffic.ends[0].unplaced_bytes : 0,
        polling_timeouts(&polling),
        event_call_succeeded(call) ? version_seen(call, row, &evidence) : 0,
        waiting.limit_ns,
        waiting.waker,
        locking.action,
        locking.kind,
    };

    buffer_add(out, subject.data, subject.size);
    for (size_t i = 0; i < ARRAY_LENGTH(figures); i++) {
        buffer_add_char(out, ' ');
        buffer_add_unsigned(out, figures[i]);
    }
}

/* The call's line as text, and what is found in it. */
static const char *view(const struct synthetic *tracee, const struct event_call *call,
                        struct buffer *out)
{
    struct decode_depth depth = {tracee->options.string_limit, .verbose = tracee->verbose};
    const struct call_row *row = call_of_event(call);
    struct evidence evidence = evidence_of_call(call);
    struct emitter emitter;
    struct walk walk;

    out->size = 0;
    buffer_add_text(out, row ? row->name : "unknown");
    emitter_start_text(&emitter, out, false);
    walk_start(&walk, call, row, &evidence, &depth, &emitter);
    walk_arguments(&walk);
    if (event_call_succeeded(call))
        walk_result(&walk);
    if (row)
        add_findings(out, call, row);
    return buffer_text(out);
}

static const struct event_call *record(struct trim *trim, const struct event_call *call)
{
    const struct event_call *kept = EVENT_AS(event_call, trim_event(trim, &call->head));

    assert_true(evidence_is_sound(kept));
    assert_in_range(kept->head.size, sizeof *kept, call->head.size);
    return kept;
}

static void choose_call(struct sweep *sweep, const struct form *form)
{
    struct synthetic *tracee = sweep->tracee;
    uint64_t choice = next_random(sweep);

    if (sweep->lines++ % 16 == 0)
        scramble_memory(sweep);
    for (size_t i = 0; i < CALL_MAX_ARGS; i++)
        form_set_argument(form, i, hostile_word(sweep));
    tracee->call.stack = BASE;
    tracee->call.result = choice % 7 ? (int64_t)(next_random(sweep) % 200) : -EINTR;
    tracee->call.head.flags = choice % 11 ? 0 : CALL_UNFINISHED;
    tracee->verbose = choice >> 8 & 1;
    tracee->options.string_limit = choice >> 9 & 3 ? 32 : (uint32_t)(choice >> 11 & 3);
}

static void assert_same_view(const struct synthetic *tracee, const struct event_call *whole,
                             const struct event_call *kept)
{
    SCOPED_BUFFER expected = {0};
    SCOPED_BUFFER actual = {0};

    assert_string_equal(view(tracee, whole, &expected), view(tracee, kept, &actual));
}

/* A replay may also show less than was recorded. */
static void assert_same_views(struct synthetic *tracee, const struct event_call *whole)
{
    struct trim *trim = start_trim(tracee);
    const struct event_call *kept = record(trim, whole);
    uint32_t limit = tracee->options.string_limit;
    bool verbose = tracee->verbose;

    assert_same_view(tracee, whole, kept);
    tracee->verbose = false;
    assert_same_view(tracee, whole, kept);
    tracee->options.string_limit /= 3;
    assert_same_view(tracee, whole, kept);
    tracee->options.string_limit = limit;
    tracee->verbose = verbose;
    trim_free(trim);
}

static void compare_views(const struct form *form, void *sweep)
{
    struct synthetic *tracee = form->tracee;
    SCOPED_BUFFER room = {0};

    for (int round = 0; form->row && round < 4 * (form->is_command ? ROUNDS_FOR_A_COMMAND : ROUNDS);
         round++) {
        choose_call(sweep, form);
        assert_same_views(tracee, copy_everything(tracee, &room));
        /* What the decoder captures by itself comes in chunks that overlap. */
        synthetic_run(tracee);
        assert_same_views(tracee, (const void *)tracee->event.data);
    }
}

static void every_call_shows_the_same_from_a_recording(void **state)
{
    struct sweep sweep = {*state, .seed = 2};

    forms_visit(*state, compare_views, &sweep);
    assert_true(sweep.lines > (size_t)CALL_COUNT * ROUNDS);
}

struct planting {
    const struct synthetic *tracee;
    struct buffer event;
    struct buffer expected;
    struct buffer actual;
    size_t planted;
};

static bool shows_the_same(struct planting *planting)
{
    return strcmp(view(planting->tracee, (const void *)planting->event.data, &planting->actual),
                  planting->expected.data) == 0;
}

/* Covers with the canary whatever makes no difference to the view, by halves. Bytes that are only
 * compared with something could be the canary by chance, so two other fillings must do as well.
 * NOLINTNEXTLINE(misc-no-recursion): as deep as the size can be halved. */
static void plant(struct planting *planting, uint8_t *bytes, size_t size)
{
    static const uint8_t fillings[] = {0, (uint8_t)~CANARY, CANARY};
    uint8_t saved[MAPPED];
    bool unseen = true;

    memcpy(saved, bytes, size);
    for (size_t i = 0; unseen && i < sizeof fillings; i++) {
        memset(bytes, fillings[i], size);
        unseen = shows_the_same(planting);
    }
    if (unseen) {
        planting->planted += size;
        return;
    }
    memcpy(bytes, saved, size);
    if (size == CANARY_SIZE)
        return;
    plant(planting, bytes, size / 2);
    plant(planting, bytes + size / 2, size / 2);
}

static bool holds_canary(const struct event_call *call)
{
    static const uint8_t canary[CANARY_SIZE] = {CANARY, CANARY, CANARY, CANARY};

    return memmem(call + 1, call->head.size - sizeof *call, canary, sizeof canary);
}

/* Of these, the decoder reads members that it may then not show, such as a union's other arm or the
 * address of an empty buffer. */
static bool keeps_own_members(const struct event_call *call)
{
    static const char names[] =
        " ioctl keyctl ptrace clone3 mq_notify timer_create rt_sigqueueinfo rt_tgsigqueueinfo "
        "io_submit"
        " io_uring_setup io_uring_register readv writev preadv pwritev preadv2 pwritev2 vmsplice"
        " process_vm_readv process_vm_writev sendmsg recvmsg sendmmsg recvmmsg recvmmsg_time64 ";
    SCOPED_BUFFER word = {0};

    buffer_add_format(&word, " %s ", call_of_event(call)->name);
    return strstr(names, buffer_text(&word));
}

static void assert_canary_is_dropped(const struct synthetic *tracee)
{
    struct planting planting = {.tracee = tracee};
    const struct event_call *call = copy_everything(tracee, &planting.event);
    uint8_t *before = (uint8_t *)planting.event.data + sizeof *call + sizeof(struct chunk_memory);
    struct trim *trim = start_trim(tracee);

    view(tracee, call, &planting.expected);
    plant(&planting, before, MAPPED);
    plant(&planting, before + MAPPED + sizeof(struct chunk_memory), MAPPED);
    assert_true(planting.planted > 0);
    if (holds_canary(record(trim, call)) && !keeps_own_members(call))
        fail_msg("more is kept than shows in %.300s", planting.expected.data);
    trim_free(trim);
    buffer_free(&planting.event);
    buffer_free(&planting.expected);
    buffer_free(&planting.actual);
}

static void hunt_canaries(const struct form *form, void *sweep)
{
    /* There are thousands of commands, and each takes hundreds of views. */
    if (!form->row || (form->is_command && next_random(sweep) % 16))
        return;
    choose_call(sweep, form);
    assert_canary_is_dropped(form->tracee);
}

static void no_call_keeps_a_canary_that_does_not_show(void **state)
{
    struct sweep sweep = {*state, .seed = 3};

    forms_visit(*state, hunt_canaries, &sweep);
    assert_true(sweep.lines > CALL_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(every_call_shows_the_same_from_a_recording),
        SYNTHETIC_TEST(no_call_keeps_a_canary_that_does_not_show),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
