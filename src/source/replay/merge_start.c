#include "source/replay/merge_start.h"

#include "base/array.h"
#include "event/event.h"
#include "event/start.h"

enum { NAMED_PROGRAMS = 3 };

static const char *property_of(const struct event_start *start, const char *key)
{
    return start_property(start, key) ?: "";
}

/* The first that differs from the very first, or 0. */
static size_t find_other(const struct event_start *const *starts, size_t count, const char *key)
{
    for (size_t i = 1; i < count; i++)
        if (strcmp(property_of(starts[0], key), property_of(starts[i], key)) != 0)
            return i;
    return 0;
}

static void add_programs(const struct event_start *const *starts, size_t count,
                         struct buffer *event)
{
    const char *names[NAMED_PROGRAMS + 1];
    size_t named = 0;
    SCOPED_BUFFER text = {0};

    for (size_t i = 0; i < count && named <= NAMED_PROGRAMS; i++) {
        size_t known = 0;

        names[named] = start_property(starts[i], PROPERTY_EXECNAME) ?: "unknown";
        while (strcmp(names[known], names[named]) != 0)
            known++;
        named += known == named;
    }
    for (size_t i = 0; i < named; i++)
        buffer_add_format(&text, "%s%s", i ? ", " : "", i < NAMED_PROGRAMS ? names[i] : "...");
    start_add_property(event, PROPERTY_EXECNAME, buffer_text(&text));
}

static void add_shared_properties(const struct event_start *const *starts, size_t count,
                                  struct buffer *event)
{
    const char *end = (const char *)starts[0] + starts[0]->head.size;

    for (const char *item = starts[0]->properties, *nul;
         item < end && (nul = memchr(item, '\0', (size_t)(end - item))); item = nul + 1) {
        SCOPED_BUFFER key = {0};

        buffer_add(&key, item, strcspn(item, "="));
        if (key.size && !find_other(starts, count, buffer_text(&key)))
            buffer_add(event, item, (size_t)(nul - item) + 1);
    }
}

bool merge_start(const struct event_start *const *starts, const char *const *paths, size_t count,
                 struct buffer *event, struct error *error)
{
    struct event_start merged = *starts[0];
    size_t other = find_other(starts, count, PROPERTY_CALLS);

    if (other)
        return error_set(error, "'%s' and '%s' hold different calls; record both with the same -t",
                         paths[0], paths[other]);
    for (size_t i = 1; i < count; i++) {
        if (starts[i]->ticks_per_second != merged.ticks_per_second)
            return error_set(error, "'%s' and '%s' count CPU time in different ticks", paths[0],
                             paths[i]);
        merged.head.flags |= starts[i]->head.flags;
        merged.epoch_ns = MIN(merged.epoch_ns, starts[i]->epoch_ns);
        merged.wants &= starts[i]->wants;
        merged.string_limit = MIN(merged.string_limit, starts[i]->string_limit);
        if (starts[i]->engine != merged.engine)
            merged.engine = ENGINE_MIXED;
    }
    buffer_add(event, &merged, sizeof merged);
    add_programs(starts, count, event);
    add_shared_properties(starts, count, event);
    event_seal(event, 0);
    return true;
}
