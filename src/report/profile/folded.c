/* --folded: stacks with their weights, in the form that flame graphs are drawn from. */
#include "base/clock.h"
#include "event/event.h"
#include "model/operation.h"
#include "report/common/report.h"
#include "table/stack_text.h"
#include "table/stack_weights.h"

#include <stdio.h>

struct folded {
    const struct report_options *options;
    struct stack_weights weights;
    uint64_t unit;    /* of samples' weights; or 0 */
    uint64_t carried; /* what was left over, below one unit */
    bool is_wall;
};

/* In place of system calls, whose time is within theirs. */
static bool weighs_functions(const struct report_options *options)
{
    return options->chosen[REPORT_FUNCS] &&
           (options->weight == WEIGHT_CALLS || options->weight == WEIGHT_TIME);
}

static const char *folded_calls(const struct report_options *options)
{
    return options->weight == WEIGHT_SAMPLES || weighs_functions(options) ? "!all"
           : options->weight == WEIGHT_BYTES                              ? "%io"
                                                                          : "all";
}

static uint32_t folded_wants(const struct report_options *options)
{
    if (options->weight == WEIGHT_SAMPLES)
        return WANT_STACKS | WANT_SAMPLES;
    if (weighs_functions(options))
        return WANT_STACKS | WANT_CALLERS | (options->weight == WEIGHT_TIME ? WANT_RETURNS : 0);
    return WANT_STACKS | WANT_CALLS | (options->weight == WEIGHT_BYTES ? WANT_TRAFFIC : 0);
}

static void *folded_create(const struct report_options *options, struct error *error)
{
    struct folded *folded = memory_zeroed(1, sizeof *folded);

    (void)error;
    folded->options = options;
    return folded;
}

static void folded_destroy(void *state)
{
    stack_weights_free(&((struct folded *)state)->weights);
    free(state);
}

static void add_weight(struct folded *folded, const struct observation *observation,
                       const char *leaf, uint64_t weight)
{
    enum grouping grouping = folded->options->grouping;
    const struct task *task = observation->task;
    const char *root = task ? task->process->name : "";
    char numbered[2 * EVENT_NAME_SIZE];

    if (task && (grouping == GROUP_THREAD || grouping == GROUP_PROCESS)) {
        snprintf(numbered, sizeof numbered, "%s-%d", grouping == GROUP_THREAD ? task->name : root,
                 grouping == GROUP_THREAD ? task->tid : task->process->pid);
        root = numbered;
    }
    stack_weights_add(&folded->weights, root, observation->stack, leaf, weight);
}

static uint64_t weigh_call(enum weight weight, const struct observation *observation)
{
    const struct event_call *call = EVENT_AS(event_call, observation->event);

    if (weight == WEIGHT_BYTES)
        return traffic_bytes(call, observation->row);
    return weight == WEIGHT_TIME ? call->duration_ns : weight == WEIGHT_CALLS;
}

/* It has no stack, but its bytes belong in the total. Its time is not its thread's. */
static void add_operation(struct folded *folded, const struct observation *observation)
{
    const struct event_call *operation = EVENT_AS(event_call, observation->event);
    struct evidence evidence = evidence_of_call(operation);
    struct traffic traffic;
    SCOPED_BUFFER name = {0};

    operation_measure(operation, &evidence, &traffic);
    if (!operation_was_submitted(operation) || !traffic.count)
        return;
    operation_add_name(&name, operation);
    add_weight(folded, observation, buffer_text(&name), traffic.ends[0].bytes);
}

static void add_function(struct folded *folded, const struct observation *observation)
{
    uint64_t weight = folded->options->weight == WEIGHT_TIME
                          ? observation->model->visit.self_ns
                          : function_event_is_entry(observation->event);

    if (weight)
        add_weight(folded, observation, observation->stack ? NULL : observation->function->symbol,
                   weight);
}

/* CPU time is counted in periods, since a sample taken with ptrace may stand for several. */
static uint64_t unit_of(const struct folded *folded, const struct event_sampler *sampler)
{
    if (folded->is_wall || !(sampler->head.flags & SAMPLER_TIMED))
        return 0;
    return sampler->frequency ? SECOND / sampler->frequency : sampler->period;
}

static uint64_t weigh_sample(struct folded *folded, const struct event_sample *sample)
{
    uint64_t weight = folded->carried + sample->weight;

    if (!folded->unit)
        return sample->weight;
    folded->carried = weight % folded->unit;
    return weight / folded->unit;
}

static void folded_observe(void *state, const struct observation *observation)
{
    const struct event *event = observation->event;
    struct folded *folded = state;
    enum weight weight = folded->options->weight;
    char room[CALL_NAME_SIZE];

    if (event->kind == EVENT_START)
        folded->is_wall = EVENT_AS(event_start, event)->wants & WANT_OFF_CPU;
    else if (event->kind == EVENT_SAMPLER)
        folded->unit = unit_of(folded, EVENT_AS(event_sampler, event));
    else if (event->kind == EVENT_SAMPLE && weight == WEIGHT_SAMPLES)
        add_weight(folded, observation, sample_leaf(EVENT_AS(event_sample, event), room),
                   weigh_sample(folded, EVENT_AS(event_sample, event)));
    else if (event->kind == EVENT_OPERATION && observation->selected && weight == WEIGHT_BYTES)
        add_operation(folded, observation);
    else if (event->kind == EVENT_FUNCTION && observation->selected &&
             weighs_functions(folded->options))
        add_function(folded, observation);
    else if (event->kind == EVENT_CALL && observation->selected)
        add_weight(folded, observation, call_name(EVENT_AS(event_call, event), room),
                   weigh_call(weight, observation));
}

static void folded_write(void *state, struct buffer *out)
{
    stack_weights_fold(&((struct folded *)state)->weights, out);
}

const struct report folded_report = {
    .type = "folded",
    .on_machine = &folded_report,
    .name = "Folded",
    .takes = TAKES_FILTERS | TAKES_STACKS | TAKES_GROUPING,
    .choose_calls = folded_calls,
    .wants = folded_wants,
    .create = folded_create,
    .destroy = folded_destroy,
    .observe = folded_observe,
    .write = folded_write,
};
