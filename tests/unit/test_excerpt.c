/* Random streams go through --keep-last and through merging, and must come out sound. */
#include "event/event.h"
#include "model/model.h"
#include "output/excerpt_state.h"
#include "random.h"
#include "source/replay/merge.h"
#include "unit.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_TASKS = 8, STEP_NS = 1000, PATH_SIZE = 32 };

/* Each stack is one frame with an offset of its own, which a call or sample that names it repeats.
 */
struct maker {
    struct excerpt *excerpt;
    uint64_t seed;
    uint64_t now;
    uint64_t tasks[MOST_TASKS];
    uint64_t serials;
    uint32_t stacks;
    uint64_t first_offset;
};

struct stacked_call {
    struct event_call call;
    struct chunk_stack stack;
    struct chunk_lock lock;
};

static void add(struct maker *maker, void *whole, size_t size, enum event_kind kind, uint64_t task)
{
    *(struct event *)whole = (struct event){(uint32_t)size, (uint16_t)kind, 0, task, maker->now};
    excerpt_add(maker->excerpt, whole);
}

static void begin(struct maker *maker, uint64_t seed, uint64_t limit)
{
    struct event_start start = {.ticks_per_second = 100, .epoch_ns = seed * STEP_NS};

    *maker = (struct maker){excerpt_create(limit), seed, .first_offset = seed % 7};
    add(maker, &start, sizeof start, EVENT_START, 0);
}

static void add_stack(struct maker *maker)
{
    uint32_t id = ++maker->stacks;
    struct event_frame frame = {.id = id, .offset = maker->first_offset + id};
    union {
        struct event_stack stack;
        uint32_t words[sizeof(struct event_stack) / sizeof(uint32_t) + 2];
    } one = {.words = {0}};

    add(maker, &frame, sizeof frame, EVENT_FRAME, 0);
    one.stack.id = one.words[sizeof one.stack / sizeof(uint32_t)] = id;
    one.stack.depth = 1;
    add(maker, &one, sizeof one, EVENT_STACK, 0);
}

static void add_step(struct maker *maker)
{
    uint64_t *task = &maker->tasks[random_next(&maker->seed) % MOST_TASKS];
    uint64_t choice = random_next(&maker->seed) % 10;

    maker->now += STEP_NS;
    if (!maker->stacks || (choice == 0 && maker->stacks < 50))
        add_stack(maker);
    uint32_t id = (uint32_t)(1 + random_next(&maker->seed) % maker->stacks);

    if (!*task) {
        *task = ++maker->serials;
        add(maker, &(struct event_task){.process = *task}, sizeof(struct event_task), EVENT_TASK,
            *task);
    } else if (choice == 1) {
        add(maker, &(struct event_exit){0}, sizeof(struct event_exit), EVENT_EXIT, *task);
        *task = 0;
    } else if (choice == 2) {
        struct event_sample sample = {.stack = id, .weight = maker->first_offset + id, .count = 1};

        add(maker, &sample, sizeof sample, EVENT_SAMPLE, *task);
    } else {
        struct stacked_call call = {
            {.duration_ns = random_next(&maker->seed) % maker->now,
             .args = {maker->first_offset + id}},
            {{sizeof call.stack, CHUNK_STACK, 0, 0}, .stack = id},
            {{sizeof call.lock, CHUNK_LOCK, 0, 0}, .frame = id},
        };

        add(maker, &call, sizeof call, EVENT_CALL, *task);
    }
}

/* Returns the descriptor that the path leads to. */
static int end(struct maker *maker, char path[PATH_SIZE])
{
    struct writer out = {.fd = memfd_create("excerpt", 0)};
    struct recorder *recorder = recorder_create(&out);

    add(maker, &(struct event){0}, sizeof(struct event), EVENT_END, 0);
    excerpt_write(maker->excerpt, recorder);
    recorder_flush(recorder);
    assert_true(writer_finish(&out));
    snprintf(path, PATH_SIZE, "/dev/fd/%d", out.fd);
    buffer_free(&out.pending);
    recorder_free(recorder);
    excerpt_free(maker->excerpt);
    return out.fd;
}

static void check_ids(const struct model *model, const struct event *event)
{
    const struct stacked_call *call = (const void *)event;
    const struct event_sample *sample = EVENT_AS(event_sample, event);

    if (event->kind == EVENT_CALL) {
        assert_int_equal(stacks_of_call(&model->stacks, &call->call)->frames[0]->offset,
                         call->call.args[0]);
        assert_int_equal(stacks_find_frame(&model->stacks, call->lock.frame)->offset,
                         call->call.args[0]);
    } else if (event->kind == EVENT_SAMPLE) {
        assert_int_equal(stacks_find(&model->stacks, sample->stack)->frames[0]->offset,
                         sample->weight);
    }
}

/* Returns how many calls there are, and leaves the model as the stream does. */
static size_t check_stream(const char *const *paths, size_t count, struct model *model)
{
    struct error error;
    struct merge *merge = merge_open(paths, count, &error);
    const struct event *event;
    const struct task *task;
    enum replay_status status;
    size_t calls = 0;

    assert_non_null(merge);
    while ((status = merge_next(merge, &event, &error)) == REPLAY_EVENT) {
        assert_true(event->time_ns >= model->time_ns);
        assert_true(model_apply(model, event, &task));
        check_ids(model, event);
        calls += event->kind == EVENT_CALL;
    }
    assert_int_equal(status, REPLAY_DONE);
    merge_close(merge);
    return calls;
}

static void excerpts_are_sound_alone_and_merged(void **state)
{
    enum { RUNS = 5 };

    for (uint64_t seed = 1; seed <= 40; seed++) {
        char names[RUNS][PATH_SIZE];
        const char *paths[RUNS];
        int files[RUNS];
        struct model model = {0};
        size_t calls = 0;

        for (size_t run = 0; run < RUNS; run++) {
            struct maker maker;

            begin(&maker, seed * RUNS + run, UINT64_C(1) << (4 + (seed + 3 * run) % 16));
            for (int step = 0; step < 1000; step++)
                add_step(&maker);
            files[run] = end(&maker, names[run]);
            paths[run] = names[run];
            calls += check_stream(&paths[run], 1, &model);
            model_free(&model);
        }
        assert_int_equal(check_stream(paths, RUNS, &model), calls);
        /* Frames that are alike have become one. */
        assert_null(stacks_find_frame(&model.stacks, 57));
        model_free(&model);
        for (size_t run = 0; run < RUNS; run++)
            close(files[run]);
    }
}

static void tasks_that_have_ended_are_forgotten(void **state)
{
    struct maker maker;

    begin(&maker, 1, 4096);
    while (maker.serials < 5000)
        add_step(&maker);
    assert_in_range(HASH_COUNT(maker.excerpt->survivors), 1, MOST_TASKS);
    assert_true(maker.excerpt->oldest == maker.excerpt->newest ||
                maker.excerpt->oldest->next == maker.excerpt->newest);
    excerpt_free(maker.excerpt);
}

static void time_that_was_used_before_the_excerpt_is_left_out(void **state)
{
    struct maker maker;
    struct model model = {0};
    char path[PATH_SIZE];

    begin(&maker, 1, sizeof(struct event_cpu) + 8);
    add(&maker, &(struct event_task){.process = 1}, sizeof(struct event_task), EVENT_TASK, 1);
    maker.now = 1000;
    add(&maker, &(struct event){0}, sizeof(struct event), EVENT_CLOCK, 0);
    maker.now = 1750;
    add(&maker, &(struct event_name){0}, sizeof(struct event_name), EVENT_NAME, 1);
    maker.now = 2000;
    add(&maker, &(struct event_cpu){.user_ticks = 100}, sizeof(struct event_cpu), EVENT_CPU, 1);
    int file = end(&maker, path);

    check_stream((const char *[]){path}, 1, &model);
    assert_int_equal(model.time_ns, 250);
    assert_int_equal(model.user_ticks, 25);
    model_free(&model);
    close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(excerpts_are_sound_alone_and_merged),
        cmocka_unit_test(tasks_that_have_ended_are_forgotten),
        cmocka_unit_test(time_that_was_used_before_the_excerpt_is_left_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
