#include "model/function_stack.h"

#include "base/array.h"
#include "base/hash.h"

struct function_total {
    uint32_t frame;
    uint64_t time_ns;
    UT_hash_handle hh;
};

struct open_function {
    struct function_total *total;
    const struct stack *stack;
    uint64_t total_at_entry;
    uint64_t inner_ns;
    uint32_t depth;
};

static struct function_total *total_of(struct function_stack *functions, uint32_t frame)
{
    struct function_total *total;

    HASH_FIND_BYHASHVALUE(hh, functions->totals, &frame, sizeof frame, frame, total);
    if (!total) {
        total = memory_zeroed(1, sizeof *total);
        total->frame = frame;
        HASH_ADD_BYHASHVALUE(hh, functions->totals, frame, sizeof frame, frame, total);
    }
    return total;
}

static struct open_function *innermost(const struct function_stack *functions)
{
    return functions->open.count ? &functions->open.items[functions->open.count - 1] : NULL;
}

static uint64_t less(uint64_t value, uint64_t amount)
{
    return value - MIN(value, amount);
}

/* The time of one that was left unseen is not known, so it counts as its caller's own. */
static struct function_visit leave(struct function_stack *functions,
                                   const struct event_function *event)
{
    uint64_t time = event->head.flags & FUNCTION_RETURNED ? event->duration_ns : 0;

    /* The entry may be before the start of what a recording kept. */
    const struct open_function *left = innermost(functions);

    if (!left || left->depth != event->depth || left->total->frame != event->frame)
        return (struct function_visit){NULL, time, 0};
    struct function_visit visit = {left->stack,
                                   less(time, left->total->time_ns - left->total_at_entry),
                                   less(time, left->inner_ns)};

    left->total->time_ns += visit.total_ns;
    functions->open.count--;
    if (innermost(functions))
        innermost(functions)->inner_ns += MAX(time, left->inner_ns);
    return visit;
}

struct function_visit function_stack_apply(struct function_stack *functions,
                                           const struct stacks *stacks,
                                           const struct event_function *event)
{
    if (!function_event_is_entry(&event->head))
        return leave(functions, event);
    const struct stack *stack = stacks_of_trailer(stacks, &event->head, sizeof *event);

    if (event->head.flags & FUNCTION_NESTS) {
        struct function_total *total = total_of(functions, event->frame);

        while (innermost(functions) && innermost(functions)->depth >= event->depth)
            functions->open.count--;
        vector_add(&functions->open,
                   (struct open_function){total, stack, total->time_ns, 0, event->depth});
    }
    return (struct function_visit){stack, 0, 0};
}

void function_stack_free(struct function_stack *functions)
{
    vector_free(&functions->open);
    HASH_RELEASE(functions->totals, free);
}
