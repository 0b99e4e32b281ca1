#include "base/vector.h"

#include "base/array.h"
#include "base/memory.h"

#include <string.h>

enum { FIRST_CAPACITY = 4 };

void *vector_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size)
{
    if (extra > SIZE_MAX / 2 - count)
        memory_exhausted();
    *capacity = MAX(MAX(2 * *capacity, count + extra), FIRST_CAPACITY);
    return memory_resize(items, *capacity, item_size);
}

void vector_cleanup(void *vector)
{
    void *items;

    memcpy(&items, vector, sizeof items);
    free(items);
}
