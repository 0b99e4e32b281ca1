#include "model/counts.h"

#include "base/array.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static uint64_t add_or_saturate(uint64_t sum, uint64_t more)
{
    return more > UINT64_MAX - sum ? UINT64_MAX : sum + more;
}

void count_add_reading(struct count *count, const struct event_reading *reading)
{
    count->raw = add_or_saturate(count->raw, reading->count);
    count->enabled_ns = add_or_saturate(count->enabled_ns, reading->enabled_ns);
    count->running_ns = add_or_saturate(count->running_ns, reading->running_ns);
    count->was_read = true;
}

struct count count_since(const struct count *now, const struct count *before)
{
    return (struct count){now->raw - before->raw, now->enabled_ns - before->enabled_ns,
                          now->running_ns - before->running_ns, now->was_read};
}

bool count_estimate(const struct count *count, uint64_t *value)
{
    *value = count->raw;
    if (!count->was_read || count->running_ns >= count->enabled_ns)
        return count->was_read;
    if (!count->running_ns)
        return false;
    __uint128_t scaled =
        ((__uint128_t)count->raw * count->enabled_ns + count->running_ns / 2) / count->running_ns;

    *value = (uint64_t)MIN(scaled, UINT64_MAX);
    return true;
}

double count_coverage(const struct count *count)
{
    return count->running_ns >= count->enabled_ns
               ? 1
               : (double)count->running_ns / (double)count->enabled_ns;
}

bool count_find_ratio(const char *name, struct count_ratio *ratio)
{
    /* By how the names end. */
    static const struct {
        const char *part;
        const char *whole;
        bool is_percent;
    } pairs[] = {
        {"branch-instructions", NULL, false},       {"instructions", "cycles", false},
        {"-load-misses", "-loads", true},           {"-store-misses", "-stores", true},
        {"-prefetch-misses", "-prefetches", true},  {"branch-misses", "branches", true},
        {"cache-misses", "cache-references", true}, {"stalled-cycles-frontend", "cycles", true},
        {"stalled-cycles-backend", "cycles", true},
    };
    size_t length = strcspn(name, ":");

    for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++) {
        size_t size = strlen(pairs[i].part);

        if (size > length || strncasecmp(name + length - size, pairs[i].part, size) != 0)
            continue;
        if (!pairs[i].whole)
            return false;
        snprintf(ratio->whole, sizeof ratio->whole, "%.*s%s%s", (int)(length - size), name,
                 pairs[i].whole, name + length);
        ratio->is_percent = pairs[i].is_percent;
        return true;
    }
    return false;
}

/* Leaves the name at its :u or :k, if it is one that has an alias. */
static const char *take_alias(const char **name)
{
    static const char *const aliases[][2] = {{"cycles", "cpu-cycles"},
                                             {"branches", "branch-instructions"}};
    size_t length = strcspn(*name, ":");

    for (size_t i = 0; i < ARRAY_LENGTH(aliases); i++) {
        for (size_t j = 0; j < ARRAY_LENGTH(aliases[i]); j++) {
            if (strlen(aliases[i][j]) == length && strncasecmp(*name, aliases[i][j], length) == 0) {
                *name += length;
                return aliases[i][0];
            }
        }
    }
    return NULL;
}

bool count_is_same_event(const char *name, const char *other)
{
    const char *first = take_alias(&name);
    const char *second = take_alias(&other);

    return first == second && strcasecmp(name, other) == 0;
}
