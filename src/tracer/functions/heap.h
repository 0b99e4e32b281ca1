/* The functions of glibc, musl, jemalloc and tcmalloc that give blocks and take them back, for
 * --leaks. Where one calls another, both tell of the block, and the outer one tells last. */
#ifndef TRACER_FUNCTIONS_HEAP_H
#define TRACER_FUNCTIONS_HEAP_H

#include "tracer/functions/probe.h"

/* Whether an object that defines this is an allocator. Any other's operator new calls one. */
bool heap_marks_allocator(const char *name);
/* Null if it is not one. The name is mangled. */
const struct heap_function *heap_find_function(const char *name);
bool heap_may_allocate(const struct heap_function *function);
bool heap_gives_place(const struct heap_function *function);

/* Returns whether its return is to be awaited. */
bool heap_at_entry(struct trace *trace, const struct activations *thread,
                   const struct arrival *entry);
/* The return is null if it was not seen. */
void heap_at_return(struct trace *trace, const struct activations *thread,
                    const struct activation *left, const struct arrival *end);

#endif
