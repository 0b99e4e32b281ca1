/* Puts interpreted frames in the place of the interpreter's native ones. */
#ifndef UNWIND_WEAVE_H
#define UNWIND_WEAVE_H

#include "unwind/interpreter.h"

struct native_frame {
    uint32_t id;
    enum native_role role;
    uint64_t stack; /* its stack pointer */
};

struct native_stack {
    VECTOR(struct native_frame) frames; /* innermost first */
    uint16_t flags;                     /* enum stack_flag */
};

/* Appends the ids, and returns enum stack_flag. With no interpreted frames, all native ones stay.
 */
uint16_t weave_stacks(const struct native_stack *native,
                      const struct interpreted_stack *interpreted, struct u32_vector *frames);

#endif
