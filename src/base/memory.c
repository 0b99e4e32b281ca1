#include "base/memory.h"

#include "base/diagnostic.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*last_duty)(void);

void memory_on_exhaustion(void (*duty)(void))
{
    last_duty = duty;
}

void memory_exhausted(void)
{
    notice("out of memory");
    if (last_duty)
        last_duty();
    _exit(STATUS_FAILED);
}

void *memory_zeroed(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);

    if (!block)
        memory_exhausted();
    return block;
}

void *memory_resize(void *block, size_t count, size_t size)
{
    block = reallocarray(block, count ? count : 1, size);
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_extend(void *array, size_t count, size_t size)
{
    /* It is full whenever its count is a power of two. */
    return array && count & (count - 1) ? array : memory_resize(array, 2 * count, size);
}

char *memory_copy_text(const char *text, size_t length)
{
    return memcpy(memory_zeroed(length + 1, 1), text, length);
}
