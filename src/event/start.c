#include "event/start.h"

#include "base/array.h"
#include "base/clock.h"

void start_add_property(struct buffer *properties, const char *key, const char *value)
{
    buffer_add_format(properties, "%s=%s%c", key, value, '\0');
}

const char *start_property(const struct event_start *start, const char *key)
{
    const char *end = (const char *)start + start->head.size;
    size_t length = strlen(key);

    for (const char *item = start->properties, *nul;
         item < end && (nul = memchr(item, '\0', (size_t)(end - item))); item = nul + 1)
        if (strncmp(item, key, length) == 0 && item[length] == '=')
            return item + length + 1;
    return NULL;
}

uint64_t start_tick_ns(const struct event_start *start)
{
    return SECOND / MAX(start->ticks_per_second, 1);
}

const char *engine_name(enum engine engine)
{
    switch (engine) {
    case ENGINE_AUTO:
        return "auto";
    case ENGINE_PTRACE:
        return "ptrace";
    case ENGINE_SECCOMP:
        return "seccomp";
    case ENGINE_FAST:
        return "fast";
    case ENGINE_SNAPSHOT:
        return "snapshot";
    case ENGINE_MIXED:
        return "mixed";
    case ENGINE_PERF:
        return "perf";
    }
    return "unknown";
}
