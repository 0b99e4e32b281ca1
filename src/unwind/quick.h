/* Walks a stack all of whose frames have the rules that compilers write for plain functions. It
 * follows only three registers, and keeps each address's rules and frame in one small table, so a
 * frame costs a few nanoseconds. */
#ifndef UNWIND_QUICK_H
#define UNWIND_QUICK_H

#include "unwind/unwind.h"

struct quick_table;

/* The caller frees it. */
struct quick_table *quick_table_create(void);

/* Appends the frames of a complete stack, as unwind_frames would; or returns false and adds none.
 */
bool quick_walk(struct stack_interner *interner, struct unwinding *unwinding,
                struct u32_vector *frames);

/* The id of the stack of the unwinding's instruction and those return addresses. */
uint32_t quick_name_stack(struct stack_interner *interner, const struct unwinding *unwinding,
                          const uint64_t *addresses, size_t count);

#endif
