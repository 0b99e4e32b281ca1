/* Finds a thread's state in a CPython process, and walks its frames. */
#ifndef UNWIND_PYTHON_FRAMES_H
#define UNWIND_PYTHON_FRAMES_H

#include "unwind/interpreted.h"
#include "unwind/python_objects.h"
#include "unwind/stack_interner.h"

/* Completes a layout from the process, whose runtime is set. Fails if that is not yet set up. */
bool python_prepare(struct python *python, const struct python_layout *layout);

/* `own_tid` is in the process's pid namespace. `*state` is where the thread's PyThreadState was
 * last found, or 0. The thread must stand still. */
void python_walk(struct python *python, pid_t own_tid, uint64_t *state, struct stack_span span,
                 struct stack_interner *interner, struct interpreted_stack *stack);

/* The address of the main interpreter's GIL, or 0. */
uint64_t python_find_gil(const struct python *python);

#endif
