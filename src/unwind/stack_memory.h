/* Reads the words of a stack, a few pages at a time from a thread, or from a copy. */
#ifndef UNWIND_STACK_MEMORY_H
#define UNWIND_STACK_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { STACK_WINDOW_SIZE = 8192 };

struct stack_memory {
    pid_t
        tid; /* through which code and tables can be read; 0 for a copy, unless its maker sets it */
    bool is_copy;
    uint64_t start;
    size_t size;
    const uint8_t *bytes;
    uint8_t window[STACK_WINDOW_SIZE];
};

/* The thread's stack must not change while this is in use. */
void stack_memory_of_thread(struct stack_memory *memory, pid_t tid);
void stack_memory_of_copy(struct stack_memory *memory, uint64_t start, const void *bytes,
                          size_t size);

/* The size is 8 at most. */
bool stack_memory_read(struct stack_memory *memory, uint64_t address, size_t size, uint64_t *word);

#endif
