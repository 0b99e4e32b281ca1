/* For every form of call whose plan does not stop, the stub copies all that a stop would have. */
#include "forms.h"
#include "model/traffic.h"
#include "random.h"
#include "stub/common/capture.h"
#include "tracer/hooks/call_rules.h"
#include "tracer/hooks/files.h"

enum { ROUNDS = 200, ROUNDS_FOR_A_COMMAND = 20 };
/* A huge count, and an address that is not mapped: ASan has its shadow memory at INT32_MAX. */
enum { BELOW_SHADOW = 0x7ffeffff };

struct sweep {
    uint64_t seed;
    uint8_t *memory; /* at BASE, where the stub will look */
    struct selection *all;
    struct selection *none;
    struct stub_plans *plans;
    size_t rounds;
    size_t compared;
};

static uint64_t some_word(struct sweep *sweep)
{
    static const uint64_t edges[] = {0, LIMIT, LIMIT - 1, LIMIT - 20, BELOW_SHADOW, UINT64_MAX};
    uint64_t choice = random_next(&sweep->seed);

    switch (random_below(&sweep->seed, 8)) {
    case 0:
        return edges[choice % ARRAY_LENGTH(edges)];
    case 1:
    case 2:
        return choice % 4;
    case 3:
        return choice % 130;
    default:
        return BASE + choice % MAPPED / 8 * 8;
    }
}

/* Only what the kernel could return. */
static int64_t some_result(struct sweep *sweep, enum call_id id, const uint64_t *args)
{
    int64_t result = (int64_t)(some_word(sweep) % 200);

    if (random_below(&sweep->seed, 5) == 0)
        return -EFAULT;
    if (id == CALL_sendmmsg || id == CALL_recvmmsg)
        return MIN(result, (int64_t)(uint32_t)args[2]);
    return result;
}

static bool describe_socket(void *context, int fd, struct file_facts *facts)
{
    *facts = (struct file_facts){.kind = FILE_SOCKET};
    return true;
}

static const struct plan *make_plan(struct sweep *sweep, const struct synthetic *tracee,
                                    uint32_t wants)
{
    struct live_options options = {.wants = WANT_CALLS | wants,
                                   .calls = sweep->all,
                                   .verbose = tracee->verbose ? sweep->all : sweep->none,
                                   .string_limit = tracee->options.string_limit,
                                   .event_filter = &(struct event_filter){0},
                                   .detail = &(struct detail){0}};

    struct trace trace = {.options = &options};
    struct hooks hooks = {&trace, .tracks_files = files_are_wanted(&options),
                          .plans = sweep->plans};

    memset(sweep->plans->first, 0, sizeof sweep->plans->first);
    return call_rules_provide(&hooks, &tracee->call) ? &sweep->plans->plans[1] : NULL;
}

/* Returns false where the stub would give the call to the tracer. */
static bool run_stub(const struct sweep *sweep, const struct synthetic *tracee,
                     const struct plan *plan, struct buffer *chunks)
{
    const struct event_call *call = &tracee->call;

    if (!plan)
        return false;
    for (enum phase phase = PHASE_ENTRY; phase <= (call->result < 0 ? PHASE_ENTRY : PHASE_EXIT);
         phase++) {
        uint8_t *start = (uint8_t *)buffer_reserve(chunks, RING_MAX_RECORD);
        struct readable_pages readable = {0};
        struct draft draft = {.readable = &readable,
                              .can_populate = true,
                              .next = start,
                              .end = start + RING_MAX_RECORD,
                              .result = (uint64_t)call->result,
                              .transfer = (uint64_t)call->result,
                              .phase = phase};

        memcpy(sweep->memory, tracee->memory[phase], MAPPED);
        if (!stub_capture(&draft, plan, call->args))
            return false;
        chunks->size += (size_t)(draft.next - start);
    }
    return true;
}

static struct traffic measure(struct synthetic *tracee, struct buffer *chunks, bool stopped)
{
    const struct call_row *row = call_of_event(&tracee->call);
    struct probe probe = {stopped ? synthetic_read : NULL, describe_socket, tracee};
    struct traffic traffic = {0};

    for (tracee->phase = PHASE_ENTRY; tracee->phase <= PHASE_EXIT; tracee->phase++) {
        struct evidence evidence = evidence_to_capture(chunks, &probe, tracee->phase);

        traffic_capture(&tracee->call, row, &evidence);
    }
    traffic_measure(&tracee->call, row,
                    &(struct evidence){.chunks = chunks->data, .size = chunks->size}, &traffic);
    return traffic;
}

static void compare_traffic(struct sweep *sweep, struct synthetic *tracee)
{
    SCOPED_BUFFER recorded = {0};
    SCOPED_BUFFER captured = {0};

    if (!run_stub(sweep, tracee, make_plan(sweep, tracee, WANT_TRAFFIC), &recorded))
        return;
    struct traffic fast = measure(tracee, &recorded, false);
    struct traffic stopped = measure(tracee, &captured, true);

    assert_int_equal(fast.count, stopped.count);
    assert_int_equal(fast.incomplete, stopped.incomplete);
    for (unsigned i = 0; i < fast.count; i++)
        assert_int_equal(fast.ends[i].bytes, stopped.ends[i].bytes);
}

static void compare_lines(struct sweep *sweep, struct synthetic *tracee)
{
    SCOPED_BUFFER recorded = {0};
    SCOPED_BUFFER expected = {0};

    if (!run_stub(sweep, tracee, make_plan(sweep, tracee, WANT_ARGUMENTS), &recorded))
        return;
    buffer_add_text(&expected, synthetic_run(tracee));
    assert_string_equal(synthetic_list_call(tracee, tracee->call, &recorded),
                        buffer_text(&expected));
    sweep->compared++;
}

static void run_once(struct sweep *sweep, const struct form *form)
{
    static const uint32_t limits[] = {0, 1, 32, 32, 5000};
    struct synthetic *tracee = form->tracee;

    for (size_t at = 0; sweep->rounds % 16 == 0 && at < MAPPED; at += sizeof(uint64_t))
        synthetic_put(tracee, random_below(&sweep->seed, 8) ? PHASE_ENTRY : PHASE_EXIT, BASE + at,
                      &(uint64_t){some_word(sweep)}, sizeof(uint64_t));
    sweep->rounds++;
    for (size_t i = 0; i < CALL_MAX_ARGS; i++)
        form_set_argument(form, i, some_word(sweep));
    tracee->call.result = some_result(sweep, form->row->id, tracee->call.args);
    tracee->verbose = random_below(&sweep->seed, 2);
    tracee->options.json = random_below(&sweep->seed, 2);
    tracee->options.string_limit = limits[random_below(&sweep->seed, ARRAY_LENGTH(limits))];
    compare_lines(sweep, tracee);
    compare_traffic(sweep, tracee);
}

static void sweep_form(const struct form *form, void *sweep)
{
    if (!form->row || form->tracee->call.abi != ABI_NATIVE)
        return;
    for (int round = 0; round < (form->is_command ? ROUNDS_FOR_A_COMMAND : ROUNDS); round++)
        run_once(sweep, form);
}

static void the_stub_copies_all_that_a_stop_would(void **state)
{
    static struct stub_plans plans;
    struct sweep sweep = {
        .seed = 1, .all = selection_create(), .none = selection_create(), .plans = &plans};

    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    sweep.memory = mmap((void *)BASE, MAPPED, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    assert_int_equal((uintptr_t)sweep.memory, BASE);
    assert_true(selection_apply(sweep.all, "all", NAMING_EXACT, &(struct error){0}));
    assert_true(selection_apply(sweep.none, "!all", NAMING_EXACT, &(struct error){0}));
    forms_visit(*state, sweep_form, &sweep);
    assert_true(sweep.compared > sweep.rounds / 2);
    selection_free(sweep.all);
    selection_free(sweep.none);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(the_stub_copies_all_that_a_stop_would),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
