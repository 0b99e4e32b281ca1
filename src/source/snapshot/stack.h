/* The stacks of a snapshot. /proc gives a sleeping thread's stack and instruction pointers, which
 * are often enough. If not, the thread is stopped for a moment, unless that could end its wait. */
#ifndef SOURCE_SNAPSHOT_STACK_H
#define SOURCE_SNAPSHOT_STACK_H

#include "source/snapshot/thread_set.h"
#include "unwind/stack_interner.h"

/* Sets the stack of the thread's wait, and the flags that say how it was got. */
void stack_take(struct stack_interner *interner, struct code_maps *code_maps,
                struct seen_thread *thread);

#endif
