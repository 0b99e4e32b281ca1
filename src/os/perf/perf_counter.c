#include "os/perf/perf_counter.h"

#include "base/array.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

/* The unit's place in the config: since Linux 5.13, and on Arm since 6.6. */
enum { UNIT_SHIFT = 32 };

bool perf_depends_on_core(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* Only the unit of a kind of core has a list called cpus. */
struct perf_core_kinds perf_find_core_kinds(const char *units)
{
    struct perf_core_kinds kinds = {0};
    SCOPED_BUFFER path = {0};
    SCOPED_BUFFER type = {0};
    glob_t found;

    buffer_add_format(&path, "%s/*/cpus", units);
    if (glob(buffer_text(&path), 0, NULL, &found) != 0)
        return kinds;
    for (size_t i = 0; i < found.gl_pathc && kinds.count < PERF_MOST_CORE_KINDS; i++) {
        *strrchr(found.gl_pathv[i], '/') = '\0';
        path.size = 0;
        buffer_add_format(&path, "%s/type", found.gl_pathv[i]);
        if (procfs_read_path(buffer_text(&path), &type))
            kinds.types[kinds.count++] = (uint32_t)strtoul(type.data, NULL, 10);
    }
    globfree(&found);
    return kinds;
}

static bool add_event(struct perf_counter *counter, const struct perf_event_attr *attr, pid_t tid,
                      int cpu)
{
    int fd = perf_open(attr, tid, cpu);

    if (fd >= 0)
        counter->fds[counter->count++] = fd;
    return fd >= 0;
}

bool perf_counter_open(struct perf_counter *counter, const struct perf_core_kinds *kinds,
                       const struct perf_event_attr *attr, pid_t tid, int cpu)
{
    bool is_split = kinds->count > 1 && cpu == PERF_ANY && perf_depends_on_core(attr);

    *counter = (struct perf_counter){0};
    for (size_t i = 0; is_split && i < kinds->count; i++) {
        struct perf_event_attr part = *attr;

        part.config |= (uint64_t)kinds->types[i] << UNIT_SHIFT;
        /* These mean that the unit lacks the event, or that the kernel cannot be told a unit. */
        if (!add_event(counter, &part, tid, cpu) && errno != ENOENT && errno != EINVAL &&
            errno != EOPNOTSUPP) {
            int cause = errno;

            perf_counter_close(counter);
            errno = cause;
            return false;
        }
    }
    return counter->count || add_event(counter, attr, tid, cpu);
}

/* All parts are enabled for the same time, but for the moments between our calls. */
bool perf_counter_read(const struct perf_counter *counter, struct perf_reading *reading)
{
    struct perf_reading sum = {.enabled_ns = UINT64_MAX};

    for (size_t i = 0; i < counter->count; i++) {
        struct perf_reading part;

        if (!perf_read(counter->fds[i], &part))
            return false;
        sum.count += part.count;
        sum.running_ns += part.running_ns;
        sum.enabled_ns = MIN(sum.enabled_ns, part.enabled_ns);
    }
    if (counter->count)
        *reading = sum;
    return counter->count;
}

void perf_counter_close(struct perf_counter *counter)
{
    while (counter->count)
        close(counter->fds[--counter->count]);
}
