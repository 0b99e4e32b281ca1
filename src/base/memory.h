/* Allocation that never returns null. Running out of memory ends sctrace with a message, which is
 * safe at any moment: the kernel releases the tracees of a tracer that ends. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for one more in an array of `count` elements that has only ever grown by this. */
void *memory_extend(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_copy_text(const char *text, size_t length) __attribute__((returns_nonnull));
_Noreturn void memory_exhausted(void);
/* For what the kernel would not undo. It must not allocate. */
void memory_on_exhaustion(void (*duty)(void));

#endif
