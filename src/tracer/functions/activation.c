#include "tracer/functions/activation.h"

#include "tracer/core/emit.h"
#include "tracer/functions/choice.h"
#include "tracer/functions/heap.h"
#include "tracer/functions/holds.h"

/* Goroutines leave a thread without returning, and a chain of tail calls never does. So only the
 * latest entries are kept. */
enum { MOST_MOVING = 256, MOST_ACTIVATIONS = 1 << 18 };

static struct activation *innermost(const struct activations *thread)
{
    return thread->stack.count ? &thread->stack.items[thread->stack.count - 1] : NULL;
}

static uint32_t depth_of(const struct activations *thread)
{
    return innermost(thread) ? innermost(thread)->depth : 0;
}

static inline void emit_function(struct trace *trace, const struct activations *thread,
                                 struct func_probe *probe, struct event_function event,
                                 uint32_t callers)
{
    struct chunk_stack chunk = {.head = {sizeof chunk, CHUNK_STACK, PHASE_ENTRY, 0},
                                .stack = callers};

    event.frame = probe->frame ?: choice_frame(trace, probe);
    event.depth = depth_of(thread);
    struct event_function *queued =
        emit_begin(trace, thread->tracee, EVENT_FUNCTION,
                   sizeof event + (callers ? sizeof chunk : 0), event.head.flags);

    queued->frame = event.frame;
    queued->depth = event.depth;
    queued->duration_ns = event.duration_ns;
    for (size_t i = 0; i < FUNCTION_ARGUMENTS; i++)
        queued->values[i] = event.values[i];
    if (callers)
        memcpy(queued + 1, &chunk, sizeof chunk);
}

/* The return is null if it was not seen. */
static void leave(struct trace *trace, struct activations *thread, const struct arrival *end)
{
    const struct activation *left = innermost(thread);
    const struct func_probe *probe = left->entry.probe;

    thread->stack.count--;
    if (left->takes_lock)
        holds_at_return(trace, thread, left, end);
    if (probe->heap)
        heap_at_return(trace, thread, left, end);
    if (probe->counted && trace->options->wants & WANT_RETURNS)
        emit_function(trace, thread, left->entry.probe,
                      (struct event_function){
                          .head.flags = end ? FUNCTION_RETURNED : FUNCTION_UNWOUND,
                          .duration_ns = trace->now - MIN(left->entered, trace->now),
                          .values = {end ? end->values[0] : 0},
                      },
                      0);
}

static bool ends(const struct arrival *entry, const struct arrival *end)
{
    return entry->return_address == end->return_address &&
           (entry->stack_moves || entry->stack == end->stack);
}

/* A handler may have a stack of its own, which says nothing of the code that it interrupted. */
static bool shares_stack(const struct arrival *outer, const struct arrival *inner)
{
    return outer->handlers >= inner->handlers && !outer->stack_moves;
}

static void take_return(struct trace *trace, struct activations *thread, const struct arrival *end)
{
    size_t index = thread->stack.count;

    for (; index && !ends(&thread->stack.items[index - 1].entry, end); index--) {
        const struct arrival *entry = &thread->stack.items[index - 1].entry;

        if (entry->stack > end->stack && entry->handlers <= end->handlers && !entry->stack_moves)
            return;
    }
    if (!index)
        return;
    uint64_t stack = thread->stack.items[index - 1].entry.stack;

    while (thread->stack.count > index)
        leave(trace, thread, NULL);
    /* A function that ended by jumping to another returns with it. */
    do
        leave(trace, thread, end);
    while (innermost(thread) && innermost(thread)->entry.stack == stack &&
           ends(&innermost(thread)->entry, end));
}

static bool is_gone(const struct arrival *outer, const struct arrival *entry)
{
    if (!shares_stack(outer, entry))
        return false;
    if (outer->stack != entry->stack)
        return outer->stack < entry->stack;
    return outer->return_address != entry->return_address || outer->probe == entry->probe;
}

static void take_entry(struct trace *trace, struct activations *thread, const struct arrival *entry)
{
    const struct func_probe *probe = entry->probe;
    uint32_t wants = trace->options->wants;
    bool nests = probe->counted && wants & WANT_RETURNS;

    while (innermost(thread) && is_gone(&innermost(thread)->entry, entry))
        leave(trace, thread, NULL);
    if (thread->stack.count >= (entry->stack_moves ? MOST_MOVING : MOST_ACTIVATIONS))
        thread->stack.count = 0;
    if (probe->counted)
        emit_function(trace, thread, entry->probe,
                      (struct event_function){
                          .head.flags = nests ? FUNCTION_NESTS : 0,
                          .values = {entry->values[0], entry->values[1], entry->values[2]},
                      },
                      wants & WANT_CALLERS ? entry->callers : 0);
    /* One lock function may call another, and that is all one operation. */
    const struct activation *outer = innermost(thread);
    bool takes_lock = probe->lock &&
                      !(outer && outer->takes_lock && outer->entry.handlers == entry->handlers) &&
                      holds_at_entry(trace, thread, entry);
    bool allocates = probe->heap && heap_at_entry(trace, thread, entry);

    if (nests || takes_lock || allocates)
        vector_add(&thread->stack, (struct activation){*entry, trace->now, thread->futex_calls,
                                                       depth_of(thread) + nests, takes_lock});
}

void activation_arrive(struct trace *trace, struct activations *thread,
                       const struct arrival *arrival)
{
    if (trace_reports_on(trace, thread->tracee))
        (arrival->probe ? take_entry : take_return)(trace, thread, arrival);
}

static void send_tally(struct trace *trace, const struct activations *thread,
                       struct entry_tally *tally)
{
    if (tally->count && trace_reports_on(trace, thread->tracee))
        emit_function(
            trace, thread, tally->probe,
            (struct event_function){.head.flags = FUNCTION_TALLY, .values = {tally->count}}, 0);
    tally->count = 0;
}

void activation_tally(struct trace *trace, struct activations *thread, struct func_probe *probe)
{
    thread->tallies = thread->tallies ?: memory_zeroed(TALLIES, sizeof *thread->tallies);
    struct entry_tally *tally = &thread->tallies[(uintptr_t)probe / sizeof *probe % TALLIES];

    if (tally->probe != probe)
        send_tally(trace, thread, tally);
    tally->probe = probe;
    tally->count++;
    thread->has_tallies = true;
}

void activation_send_tallies(struct trace *trace, struct activations *thread)
{
    for (size_t i = 0; thread->has_tallies && i < TALLIES; i++)
        send_tally(trace, thread, &thread->tallies[i]);
    thread->has_tallies = false;
}

void activation_free(struct activations *thread)
{
    vector_free(&thread->stack);
    free(thread->tallies);
}
