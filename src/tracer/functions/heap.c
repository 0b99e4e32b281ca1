#include "tracer/functions/heap.h"

#include "tracer/core/emit.h"

#include <fnmatch.h>

enum { FIRST_ARGUMENT = 1 << 0, SECOND_ARGUMENT = 1 << 1, THIRD_ARGUMENT = 1 << 2 };

enum heap_effect {
    GIVES,
    GIVES_OR_THROWS,
    GIVES_IN_PLACE, /* the block goes where its first argument points, and it returns 0 */
    REPLACES,       /* its first argument */
    TAKES_BACK,
    NOTHING,
};

struct heap_function {
    const char *name; /* a glob */
    enum heap_effect effect;
    unsigned factors; /* the arguments whose product is the size */
};

/* The first that matches. */
static const struct heap_function heap_functions[] = {
    {"malloc", GIVES, FIRST_ARGUMENT},
    {"mallocx", GIVES, FIRST_ARGUMENT},
    {"valloc", GIVES, FIRST_ARGUMENT},
    {"pvalloc", GIVES, FIRST_ARGUMENT},
    {"calloc", GIVES, FIRST_ARGUMENT | SECOND_ARGUMENT},
    {"memalign", GIVES, SECOND_ARGUMENT},
    {"aligned_alloc", GIVES, SECOND_ARGUMENT},
    {"posix_memalign", GIVES_IN_PLACE, THIRD_ARGUMENT},
    {"realloc", REPLACES, SECOND_ARGUMENT},
    {"rallocx", REPLACES, SECOND_ARGUMENT},
    {"reallocarray", REPLACES, SECOND_ARGUMENT | THIRD_ARGUMENT},
    {"free", TAKES_BACK, 0},
    {"cfree", TAKES_BACK, 0},
    {"free_sized", TAKES_BACK, 0},
    {"free_aligned_sized", TAKES_BACK, 0},
    {"dallocx", TAKES_BACK, 0},
    {"sdallocx", TAKES_BACK, 0},
    /* Placement new and delete, then every other form. */
    {"_Zn[wa]mPv", NOTHING, 0},
    {"_Zd[la]PvS_", NOTHING, 0},
    {"_Zn[wa]m*", GIVES_OR_THROWS, FIRST_ARGUMENT},
    {"_Zd[la]Pv*", TAKES_BACK, 0},
};

/* jemalloc, in its usual builds and in Rust's, and tcmalloc have their functions under these too.
 */
static const char *without_prefix(const char *name)
{
    static const char *const prefixes[] = {"je_", "_rjem_", "tc_"};

    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return name + strlen(prefixes[i]);
    return name;
}

bool heap_marks_allocator(const char *name)
{
    return strcmp(without_prefix(name), "malloc") == 0;
}

const struct heap_function *heap_find_function(const char *name)
{
    name = without_prefix(name);
    for (size_t i = 0; i < ARRAY_LENGTH(heap_functions); i++)
        if (*name == *heap_functions[i].name && fnmatch(heap_functions[i].name, name, 0) == 0)
            return heap_functions[i].effect == NOTHING ? NULL : &heap_functions[i];
    return NULL;
}

bool heap_may_allocate(const struct heap_function *function)
{
    return function->effect != TAKES_BACK;
}

bool heap_gives_place(const struct heap_function *function)
{
    return function->effect == GIVES_IN_PLACE;
}

/* A block is taken back at the entry, since another thread may be given it before the return. */
bool heap_at_entry(struct trace *trace, const struct activations *thread,
                   const struct arrival *entry)
{
    struct event_block event = {.former = entry->values[0]};

    if (!heap_may_allocate(entry->probe->heap) && event.former)
        emit_plain(trace, thread->tracee, EVENT_BLOCK, &event, sizeof event);
    return heap_may_allocate(entry->probe->heap);
}

void heap_at_return(struct trace *trace, const struct activations *thread,
                    const struct activation *left, const struct arrival *end)
{
    const struct heap_function *function = left->entry.probe->heap;
    struct event_block event = {.size = 1,
                                .duration_ns = trace->now - MIN(left->entered, trace->now),
                                .stack = left->entry.callers};

    if (!end && function->effect != GIVES_OR_THROWS && function->effect != TAKES_BACK)
        emit_gap(trace, GAP_MISSED_FUNCTIONS);
    if (!end || function->effect == TAKES_BACK)
        return;
    for (unsigned i = 0; i < FUNCTION_ARGUMENTS; i++)
        if (function->factors & 1U << i &&
            __builtin_mul_overflow(event.size, left->entry.values[i], &event.size))
            return;
    event.address = end->values[function->effect == GIVES_IN_PLACE];
    /* A realloc that fails keeps the block, but one to a size of 0 frees it. */
    if (function->effect == REPLACES && (event.address || !event.size))
        event.former = left->entry.values[0];
    emit_plain(trace, thread->tracee, EVENT_BLOCK, &event, sizeof event);
}
