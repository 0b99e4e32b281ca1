/* The stacks that hooks record, and the rules by which the stub walks them. */
#ifndef TRACER_HOOKS_STACKS_H
#define TRACER_HOOKS_STACKS_H

#include "tracer/hooks/state.h"

/* Takes the stack off the end of a record, which the tracee may be writing over, and lessens its
 * size. Returns false if it makes no sense. */
bool stacks_split(const void *record, size_t fixed_size, size_t *size,
                  const uint64_t args[CALL_MAX_ARGS], uint64_t instruction, uint64_t stack,
                  struct stack_copy *copy);

/* Gives the stub the rules of the stack that was last unwound. */
void stacks_publish_rules(const struct hooks_space *space);
/* Code has been mapped, perhaps where other code was. */
void stacks_forget_rules(const struct hooks_space *space);
/* Passes on what has been learnt of a stopped thread's stack. `stack` is the stack pointer from
 * which it has just been unwound, or 0. */
void stacks_note_walk(struct hooks *hooks, struct hooks_thread *thread, uint64_t stack);

#endif
