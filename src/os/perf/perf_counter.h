/* One event, counted on a task or a CPU.
 *
 * A hybrid CPU has a unit for each kind of core, and an event counts only while its task is on the
 * cores of one unit. So a task's counter is an event on each, and its reading is their sum. */
#ifndef OS_PERF_PERF_COUNTER_H
#define OS_PERF_PERF_COUNTER_H

#include "os/perf/perf.h"

#define PERF_UNITS "/sys/bus/event_source/devices"

enum { PERF_MOST_CORE_KINDS = 8 };

struct perf_core_kinds {
    size_t count; /* under 2 if the cores are all alike */
    uint32_t types[PERF_MOST_CORE_KINDS];
};

/* Zeroed, it is closed. */
struct perf_counter {
    size_t count;
    int fds[PERF_MOST_CORE_KINDS];
};

/* Whether it is a generic event, which each kind of core counts in its own way. */
bool perf_depends_on_core(const struct perf_event_attr *attr);
struct perf_core_kinds perf_find_core_kinds(const char *units);

/* Sets errno on failure. */
bool perf_counter_open(struct perf_counter *counter, const struct perf_core_kinds *kinds,
                       const struct perf_event_attr *attr, pid_t tid, int cpu);
bool perf_counter_read(const struct perf_counter *counter, struct perf_reading *reading);
void perf_counter_close(struct perf_counter *counter);

#endif
