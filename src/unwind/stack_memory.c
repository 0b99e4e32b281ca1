#include "unwind/stack_memory.h"

#include "os/ptrace/tracee_memory.h"

#include <string.h>

void stack_memory_of_copy(struct stack_memory *memory, uint64_t start, const void *bytes,
                          size_t size)
{
    memory->tid = 0;
    memory->is_copy = true;
    memory->start = start;
    memory->size = size;
    memory->bytes = bytes;
}

void stack_memory_of_thread(struct stack_memory *memory, pid_t tid)
{
    stack_memory_of_copy(memory, 0, memory->window, 0);
    memory->tid = tid;
    memory->is_copy = false;
}

static bool holds(const struct stack_memory *memory, uint64_t address, size_t size)
{
    return memory->size >= size && address - memory->start <= memory->size - size;
}

bool stack_memory_read(struct stack_memory *memory, uint64_t address, size_t size, uint64_t *word)
{
    /* A frame's words are not asked for in order. The window ends with a page. */
    enum { ALIGNMENT = 256, SMALLEST_PAGE = 4096 };

    if (!memory->is_copy && !holds(memory, address, size)) {
        memory->start = address - address % ALIGNMENT;
        memory->size =
            tracee_memory_read(memory->tid, memory->start, memory->window,
                               sizeof memory->window - memory->start % SMALLEST_PAGE, &(bool){0});
    }
    if (!holds(memory, address, size))
        return false;
    *word = 0;
    /* A constant size makes it one load. */
    if (size == sizeof *word)
        memcpy(word, memory->bytes + (address - memory->start), sizeof *word);
    else
        memcpy(word, memory->bytes + (address - memory->start), size);
    return true;
}
