#include "tracer/functions/activation.h"

#include "arch/frame.h"
#include "tracer/core/emit.h"
#include "tracer/functions/holds.h"
#include "tracer/functions/image.h"
#include "tracer/functions/planting.h"

/* Goroutines leave a thread without returning, so only the latest of their entries are kept. */
enum { MOST_MOVING = 256 };

static uint32_t frame_of(struct trace *trace, struct func_probe *probe)
{
    if (!probe->frame)
        probe->frame = interner_frame_named(code_interner(trace),
                                            &(struct frame_text){.object = probe->object,
                                                                 .symbol = probe->name,
                                                                 .offset = probe->offset});
    return probe->frame;
}

void activation_tell(struct trace *trace, struct func_probe *probe, enum probe_state state)
{
    if (probe->lock && state != PROBE_WATCHED)
        emit_gap(trace, GAP_NO_BREAKPOINTS);
    if (!probe->counted || probe->told & 1U << state || trace->stage != STAGE_TRACING)
        return;
    struct event_probe event = {.frame = frame_of(trace, probe), .state = state};

    probe->told |= 1U << state;
    emit_plain(trace, NULL, EVENT_PROBE, &event, sizeof event);
}

static size_t count_of(const struct stepper *stepper)
{
    return stepper->activations.count;
}

static struct activation *activation_at(const struct stepper *stepper, size_t index)
{
    return stepper->activations.items + index;
}

static struct activation *innermost(const struct stepper *stepper)
{
    return count_of(stepper) ? activation_at(stepper, count_of(stepper) - 1) : NULL;
}

static uint32_t depth_of(const struct stepper *stepper)
{
    return innermost(stepper) ? innermost(stepper)->depth : 0;
}

static void emit_function(struct trace *trace, const struct stepper *stepper,
                          struct func_probe *probe, struct event_function event)
{
    if (!probe->counted || !trace_reports_on(trace, stepper->tracee))
        return;
    event.frame = frame_of(trace, probe);
    event.depth = depth_of(stepper);
    emit_plain(trace, stepper->tracee, EVENT_FUNCTION, &event, sizeof event);
}

/* The registers are null if it was left in some other way than by returning. */
static void leave(struct trace *trace, struct stepper *stepper, const struct registers *registers)
{
    struct activation left = *innermost(stepper);
    uint64_t result = registers ? step_function_result(registers) : 0;

    stepper->activations.count--;
    if (left.resolves) {
        if (registers)
            planting_bind(trace, stepper->image, left.probe, result);
        return;
    }
    if (left.lock && registers)
        holds_at_return(trace, stepper, &left, registers);
    if (trace->options->wants & WANT_RETURNS)
        emit_function(trace, stepper, left.probe,
                      (struct event_function){
                          .head.flags = registers ? FUNCTION_RETURNED : FUNCTION_UNWOUND,
                          .duration_ns = trace->now - MIN(left.entered, trace->now),
                          .values = {result},
                      });
}

static bool returns_to(const struct activation *activation, struct breakpoint_site place)
{
    return activation->return_address == place.instruction &&
           (activation->stack_moves || step_stack_after_return(activation->stack) == place.stack);
}

static void take_returns(struct trace *trace, struct stepper *stepper,
                         const struct registers *registers)
{
    struct breakpoint_site place = {registers_instruction(registers), registers_stack(registers)};
    size_t index = count_of(stepper);

    while (index && !returns_to(activation_at(stepper, index - 1), place))
        index--;
    if (!index)
        return;
    uint64_t stack = activation_at(stepper, index - 1)->stack;

    while (count_of(stepper) > index)
        leave(trace, stepper, NULL);
    /* A function that ended by jumping to another returns with it. */
    do
        leave(trace, stepper, registers);
    while (innermost(stepper) && innermost(stepper)->stack == stack &&
           returns_to(innermost(stepper), place));
}

/* A handler may have a stack of its own, which says nothing of the code that it interrupted. */
static bool is_gone(const struct activation *outer, const struct activation *entry)
{
    if (outer->handlers < entry->handlers || outer->stack_moves)
        return false;
    if (outer->stack != entry->stack)
        return outer->stack < entry->stack;
    return outer->return_address != entry->return_address ||
           (outer->probe == entry->probe && outer->resolves == entry->resolves);
}

/* A function that is jumped to may have anything where a return address would be. */
static bool await_return(struct image *image, uint64_t address)
{
    uint8_t before[FRAME_CALL_SIZE];
    struct breakpoint *breakpoint = image_find(image, address);

    if (!breakpoint &&
        image_read_code(image, address - sizeof before, before, sizeof before) == sizeof before &&
        frame_ends_with_call(before))
        breakpoint = image_plant(image, address);
    if (breakpoint)
        breakpoint->is_return = true;
    return breakpoint && !breakpoint->is_lifted;
}

static struct activation begin(struct trace *trace, struct stepper *stepper,
                               struct activation entry)
{
    entry.entered = trace->now;
    entry.handlers = stepper->handlers;
    image_read(stepper->image, entry.stack, &entry.return_address, sizeof entry.return_address);
    while (innermost(stepper) && is_gone(innermost(stepper), &entry))
        leave(trace, stepper, NULL);
    if (entry.stack_moves && count_of(stepper) >= MOST_MOVING)
        stepper->activations.count = 0;
    stepper->activations_before = MIN(stepper->activations_before, stepper->activations.count);
    return entry;
}

static bool push(struct stepper *stepper, struct activation entry, bool nests)
{
    entry.depth = depth_of(stepper) + nests;
    if (!await_return(stepper->image, entry.return_address))
        return false;
    vector_add(&stepper->activations, entry);
    return true;
}

static void enter(struct trace *trace, struct stepper *stepper, const struct breakpoint *breakpoint,
                  const struct registers *registers)
{
    struct func_probe *probe = breakpoint->function;
    bool nests = probe->counted && trace->options->wants & WANT_RETURNS;
    struct event_function event = {0};
    struct activation entry = {.probe = probe,
                               .stack = registers_stack(registers),
                               .stack_moves = breakpoint->stack_moves};

    if (nests || probe->lock)
        entry = begin(trace, stepper, entry);
    for (unsigned i = 0; i < FUNCTION_ARGUMENTS; i++)
        event.values[i] = step_function_argument(registers, i);
    event.head.flags =
        nests && await_return(stepper->image, entry.return_address) ? FUNCTION_NESTS : 0;
    emit_function(trace, stepper, probe, event);
    stepper->entered = probe;
    /* One lock function may call another, and that is all one operation. */
    const struct activation *outer = innermost(stepper);

    if (probe->lock && !(outer && outer->lock && outer->handlers == entry.handlers))
        entry.lock = holds_at_entry(trace, stepper, &entry, registers);
    if ((nests || entry.lock) && !push(stepper, entry, nests) && entry.lock)
        emit_gap(trace, GAP_NO_BREAKPOINTS);
}

void activation_arrive(struct trace *trace, struct stepper *stepper, struct breakpoint breakpoint,
                       const struct registers *registers)
{
    if (breakpoint.is_return)
        take_returns(trace, stepper, registers);
    stepper->entered = NULL;
    stepper->activations_before = stepper->activations.count;
    if (breakpoint.function)
        enter(trace, stepper, &breakpoint, registers);
    if (breakpoint.resolver) {
        struct activation entry = {
            .probe = breakpoint.resolver, .stack = registers_stack(registers), .resolves = true};

        if (!push(stepper, begin(trace, stepper, entry), false))
            activation_tell(trace, breakpoint.resolver, PROBE_UNSAFE);
    }
}

void activation_undo(struct trace *trace, struct stepper *stepper)
{
    stepper->activations.count = MIN(stepper->activations.count, stepper->activations_before);
    if (stepper->entered) {
        emit_function(trace, stepper, stepper->entered,
                      (struct event_function){.head.flags = FUNCTION_UNDONE});
        if (stepper->entered->lock)
            holds_undo(stepper);
    }
    stepper->entered = NULL;
}
