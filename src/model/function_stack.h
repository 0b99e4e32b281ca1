/* The functions that a task is in, from which each return gets its share of the time. */
#ifndef MODEL_FUNCTION_STACK_H
#define MODEL_FUNCTION_STACK_H

#include "base/vector.h"
#include "model/stacks.h"

/* What the latest EVENT_FUNCTION means. */
struct function_visit {
    const struct stack *stack; /* at the entry; or null */
    uint64_t total_ns;         /* of a return: less what calls of the same function within it had */
    uint64_t self_ns;          /* less that of all watched functions within it */
};

/* Zeroed, it is empty and ready. */
struct function_stack {
    VECTOR(struct open_function) open;
    struct function_total *totals;
};

struct function_visit function_stack_apply(struct function_stack *functions,
                                           const struct stacks *stacks,
                                           const struct event_function *event);
void function_stack_free(struct function_stack *functions);

static inline bool function_event_is_entry(const struct event *event)
{
    return !(event->flags & (FUNCTION_RETURNED | FUNCTION_UNWOUND | FUNCTION_UNDONE));
}

#endif
