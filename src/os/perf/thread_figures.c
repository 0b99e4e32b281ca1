#include "os/perf/thread_figures.h"

#include <stdlib.h>
#include <unistd.h>

bool thread_figures_times(pid_t tid, struct thread_times *times)
{
    SCOPED_BUFFER file = {0};
    char *next;

    if (!procfs_read(tid, "schedstat", &file))
        return false;
    times->running_ns = strtoull(file.data, &next, 10);
    times->queued_ns = strtoull(next, &next, 10);
    times->turns = strtoull(next, NULL, 10);
    /* A kernel that keeps no such accounts shows zeros, which cannot be true of this thread. */
    return times->turns || tid != gettid();
}

static bool read_migrations(pid_t tid, uint64_t *value)
{
    SCOPED_BUFFER file = {0};
    const char *field =
        procfs_read(tid, "sched", &file) ? procfs_field(file.data, "se.nr_migrations") : "";

    *value = strtoull(field, NULL, 10);
    return *field;
}

bool thread_figures_read(pid_t tid, enum thread_figure figure, uint64_t *value)
{
    struct thread_times times = {0};
    struct procfs_status status = {0};
    struct procfs_stat stat = {0};
    bool known;

    switch (figure) {
    case FIGURE_NONE:
        return false;
    case FIGURE_CPU_TIME:
        known = thread_figures_times(tid, &times);
        *value = times.running_ns;
        return known;
    case FIGURE_SWITCHES:
        known = procfs_status(tid, &status);
        *value = status.switches;
        return known;
    case FIGURE_MIGRATIONS:
        return read_migrations(tid, value);
    default:
        known = procfs_thread_stat(tid, &stat);
        *value = (figure == FIGURE_MAJOR_FAULTS ? 0 : stat.minor_faults) +
                 (figure == FIGURE_MINOR_FAULTS ? 0 : stat.major_faults);
        return known;
    }
}
