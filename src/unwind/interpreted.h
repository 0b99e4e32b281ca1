/* What the reader of an interpreter's stacks gives to interpreter.c. */
#ifndef UNWIND_INTERPRETED_H
#define UNWIND_INTERPRETED_H

#include "base/vector.h"

#include <stdbool.h>

/* One native call of the interpreter's loop may run several of these. */
struct interpreted_frame {
    uint32_t id;
    uint32_t loop;   /* counts those native calls, from the innermost */
    uint64_t anchor; /* an address within that call's native frame, or 0 if none is known */
};

/* Where a thread's native frames lie. */
struct stack_span {
    uint64_t start;
    uint64_t end;
};

struct interpreted_stack {
    VECTOR(struct interpreted_frame) frames; /* innermost first */
    uint16_t flags;                          /* enum stack_flag */
};

#endif
