/* The rings of two threads that write what they like, through the fast engine's reader into the
 * outputs. Whatever they write, the events must be sound and a recording of them must open. */
#include "cli/parser.h"
#include "cli/pipeline.h"
#include "fuzz.h"
#include "source/replay/replay.h"
#include "stream.h"
#include "tracer/core/call.h"
#include "tracer/core/code.h"
#include "tracer/core/emit.h"
#include "tracer/functions/activation.h"
#include "tracer/functions/heap.h"
#include "tracer/hooks/drain.h"

enum { THREADS = 2, ORIGIN = 1000, LONGEST_INPUT = RING_MAX_RECORD, RING_SIZE = 64 << 10 };
enum { SLOT_SIZE = sizeof(struct stub_thread) + RING_SIZE + RING_MAX_RECORD };

/* The records follow. */
struct input {
    uint8_t view;
    uint8_t near_end;   /* how many words before the ring's end the records start, if any */
    uint16_t split;     /* how many words the first thread gets; the second gets them all */
    int32_t head_error; /* added to what the second says that it wrote */
};

static const char *const views[] = {
    "-c",
    "-v -yy -T --read=all --write=all",
    "--json -y -C",
    "-P /a -t %desc,%file",
    "--io --latency --wakeups --score --formula=tuned",
    "--failures --findings --procs",
    "--locks",
    "--net --files",
    "--funcs=*",
    "--funcs=* -T --leaks=heap --locks=hold",
};

/* One function, whose hooks the records may name. */
static struct hooked object;
static struct func_probe probe = {.name = "realloc", .object = "/a", .counted = true};
static struct site_use uses[] = {{.probe = &probe}, {.probe = NULL}};
static struct hooks_space hooked_space = {.objects = {&object, 1, 1}};

static struct memory_file output;
static struct memory_file recording;
static struct stub_thread *slots[THREADS];

static void add_record(struct buffer *ring, struct ring_record *record, size_t size,
                       const struct event_call *call, enum phase phase)
{
    size_t start = ring->size;

    record->time = ORIGIN + call->head.time_ns - (phase == PHASE_ENTRY ? call->duration_ns : 0);
    buffer_add(ring, record, size);
    for (size_t at = sizeof *call; at < call->head.size;) {
        const struct chunk *chunk = (const void *)((const char *)call + at);

        if (chunk->phase == phase && chunk->kind <= CHUNK_FILE)
            buffer_add(ring, chunk, align_up(chunk->size, EVENT_ALIGNMENT));
        at += align_up(chunk->size, EVENT_ALIGNMENT);
    }
    memcpy(ring->data + start, &(uint32_t){(uint32_t)(ring->size - start)}, sizeof record->size);
}

static void add_call(struct buffer *ring, const struct event_call *call)
{
    struct ring_entry entry = {.head.number = call->number};
    struct ring_exit exit = {.head.number = RING_EXIT, .result = call->result};

    memcpy(entry.args, call->args, sizeof entry.args);
    add_record(ring, &entry.head, sizeof entry, call, PHASE_ENTRY);
    add_record(ring, &exit.head, sizeof exit, call, PHASE_EXIT);
}

static void plan_function(void)
{
    enum { CODE = 0x1000, TRAMPOLINES = 0x9000 };
    static const uint8_t code[] = "\xb8\x01\x00\x00\x00\xc3";
    static struct choice choice = {.uses = uses};
    struct function_site sites[] = {{.address = CODE}, {CODE + 5, .flags = SITE_IS_RETURN}};
    struct code_ranges functions = {&(struct code_range){CODE, CODE + 6}, 1, 1};
    struct hook_plan *plan = hook_plan_create();

    hook_plan_add(plan, &(struct hook_request){
                            {code, CODE, sizeof code}, &functions, .sites = {sites, 2, 2}});
    object =
        (struct hooked){{plan, .trampolines = TRAMPOLINES}, {CODE, CODE + 6}, STUB_PAGE, &choice};
    probe.heap = heap_find_function("realloc");
}

static void add_function(struct buffer *ring)
{
    FOR_EACH (site, hook_function_sites(object.layout.plan)) {
        struct ring_function record = {{sizeof record, RING_FUNCTION, ORIGIN},
                                       object.layout.trampolines + site->resume,
                                       .values = {STREAM_DATA, 100}};

        REQUIRE(site->resume);
        buffer_add(ring, &record, sizeof record);
    }
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    struct stream stream = {0};

    output = memory_file_create();
    recording = memory_file_create();
    for (size_t i = 0; i < THREADS; i++)
        slots[i] = memset(aligned_alloc(STUB_PAGE, SLOT_SIZE), 0, SLOT_SIZE);
    stream_add_calls(&stream, 1);
    plan_function();
    for (size_t view = 0; view < 2 * ARRAY_LENGTH(views); view++) {
        SCOPED_BUFFER seed = {0};

        buffer_add(&seed, &(struct input){.view = (uint8_t)view}, sizeof(struct input));
        add_function(&seed);
        FOR_EACH_EVENT(event, &stream.events)
        add_call(&seed, (const void *)event);
        fuzz_add_seed(seed.data, seed.size);
    }
    buffer_free(&stream.events);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    uint64_t state = fuzz_histogram(seed);
    size_t words = size / EVENT_ALIGNMENT;

    if (!words || random_below(&state, 4) == 0)
        return LLVMFuzzerMutate(data, size, room);
    /* Most changes keep the records where they are. */
    if (random_below(&state, 2))
        fuzz_put_edge(data, size, &state);
    else
        LLVMFuzzerMutate(data + random_below(&state, words) * EVENT_ALIGNMENT, EVENT_ALIGNMENT,
                         EVENT_ALIGNMENT);
    return size;
}

static bool take(void *pipeline, const struct event *event)
{
    struct event *copy = memcpy(memory_zeroed(1, event->size), event, event->size);

    REQUIRE(copy->kind != EVENT_CALL || evidence_is_sound((const void *)copy));
    REQUIRE(pipeline_take(pipeline, copy) == PIPELINE_OPEN);
    free(copy);
    return true;
}

static void add_thread(struct hooks *hooks, struct hooks_thread *thread, struct stub_thread *slot)
{
    static struct address_space space = {.hooks = &hooked_space};
    struct trace *trace = hooks->trace;
    struct tracee *tracee = tracees_add(&trace->tracees, NO_SUCH_PID + (pid_t)trace->serials);

    hooked_space.hooks = hooks;
    hooked_space.space = &space;
    tracee->serial = ++trace->serials;
    tracee->process = memory_zeroed(1, sizeof *tracee->process);
    *tracee->process = (struct traced_process){tracee->serial, tracee->tid, .tracees = 1};
    tracee->descriptors = descriptors_create();
    descriptors_learn(tracee->descriptors, 3,
                      &(struct file_facts){FILE_DIRECTORY, .path = "/a", .path_size = 2});
    tracee->space = &space;
    tracee->is_stopped = true;
    *thread = (struct hooks_thread){
        .tracee = tracee, .slot = slot, .ring_size = RING_SIZE, .activations.tracee = tracee};
    emit_task(trace, tracee, NULL, 1);
    drain_start(hooks, thread);
}

static void read_rings(struct hooks *hooks, const struct input *input, const uint8_t *records,
                       size_t size)
{
    struct trace *trace = hooks->trace;
    size_t start = (RING_SIZE - input->near_end * (size_t)EVENT_ALIGNMENT) % RING_SIZE;
    size_t before_end = MIN(size, RING_SIZE - start);
    struct hooks_thread threads[THREADS];

    emit_start(trace, "fuzz");
    for (size_t i = 0; i < THREADS; i++) {
        add_thread(hooks, &threads[i], slots[i]);
        threads[i].tail = threads[i].head = start;
        memcpy(slots[i]->ring + start, records, size);
        memcpy(slots[i]->ring, records + before_end, size - before_end);
    }
    slots[0]->head = start + MIN(input->split * (size_t)EVENT_ALIGNMENT, size);
    slots[1]->head = start + size + (uint64_t)input->head_error;
    trace->now += SECOND;
    drain_all(hooks, trace->now);
    for (size_t i = 0; i < THREADS; i++) {
        drain_finish(hooks, &threads[i]);
        REQUIRE(threads[i].tail == threads[i].head);
        call_abandon(trace, threads[i].tracee, false);
        emit_exit(trace, threads[i].tracee, 0, 0);
        threads[i].tracee->space = NULL;
        activation_free(&threads[i].activations);
        tracees_remove(&trace->tracees, threads[i].tracee);
        memset(slots[i]->ring + start, 0, size);
        memset(slots[i]->ring, 0, size);
    }
    emit_bare(trace, EVENT_END);
    emit_deliver_now(trace);
}

static void check_recording(void)
{
    struct error error;
    struct replay *replay = replay_open(recording.path, &error);
    const struct event *event;
    enum replay_status status;

    REQUIRE(replay);
    while ((status = replay_next(replay, &event, &error)) == REPLAY_EVENT)
        continue;
    REQUIRE(status == REPLAY_DONE);
    replay_close(replay);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_BUFFER text = {0};
    SCOPED_BUFFER words = {0};
    struct options options;
    struct error error;
    struct input input;

    fuzz_take(&data, &size, &input, sizeof input);
    bool records = input.view % 2;

    buffer_add_format(&text, "%s -o %s %s%s true", views[input.view / 2 % ARRAY_LENGTH(views)],
                      output.path, records ? "-C --record=" : "--", records ? recording.path : "");
    options_init(&options);
    REQUIRE(parse_command_line(fuzz_split(&text, ' ', &words), &options, &error));
    struct pipeline *pipeline = pipeline_open(&options, &error);
    struct live_consumer consumer = {.take = take, .context = pipeline};
    struct trace trace = {&options.live, &consumer, .origin = ORIGIN, .now = ORIGIN};
    struct hooks hooks = {.trace = &trace};

    REQUIRE(pipeline);
    /* These look into a real process. */
    options.live.wants = pipeline_wants(pipeline) &
                         ~(uint32_t)(WANT_STACKS | WANT_CAUSES | WANT_CREATIONS | WANT_LOCKS);
    probe.frame = 0;
    read_rings(&hooks, &input, data, MIN(size, LONGEST_INPUT));
    REQUIRE(pipeline_close(pipeline, true));
    memory_file_take(&output, &text);
    REQUIRE(fuzz_is_harmless(&text));
    if (records)
        check_recording();
    code_free(&trace);
    vector_free(&trace.tracees.roster);
    buffer_free(&trace.events);
    buffer_free(&trace.path);
    vector_free(&hooks.awake);
    options_free(&options);
    return 0;
}
