/* The interpreter that a process runs, if we can read its stacks. Only CPython has a reader;
 * another joins here, and gives an interpreted_stack. Its frames are on the heap, where no copy of
 * a stack has them, so they can be read only while the thread stands still. */
#ifndef UNWIND_INTERPRETER_H
#define UNWIND_INTERPRETER_H

#include "unwind/interpreted.h"
#include "unwind/stack_interner.h"

struct interpreters;
struct interpreter;

/* The caller frees it. */
struct interpreters *interpreters_create(void);

/* By its name alone, whether a program or a library is an interpreter. */
bool interpreter_may_be(const char *path);
/* Null if the process has none. It lasts until the next such question. */
struct interpreter *interpreter_of(struct stack_interner *interner, struct code_map *map);

enum native_role {
    NATIVE_FOREIGN,
    NATIVE_OWN,  /* the interpreter's, or that of a module which comes with it */
    NATIVE_LOOP, /* and the function that runs the code */
};

enum native_role interpreter_role(const struct interpreter *interpreter,
                                  const struct region *region, uint64_t address);
/* The caller frees the frames. */
struct interpreted_stack interpreter_walk(struct stack_interner *interner,
                                          struct interpreter *interpreter, pid_t tid,
                                          struct stack_span span);
/* The frame of a lock's word: FRAME_GIL within an interpreter's global lock, else that of the
 * variable, or 0 if it is in no object. This may read /proc. */
uint32_t interpreter_name_lock(struct stack_interner *interner, struct code_map *map,
                               uint64_t address);

#endif
