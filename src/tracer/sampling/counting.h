/* The profiler's counters, opened together on one thread or one CPU. */
#ifndef TRACER_SAMPLING_COUNTING_H
#define TRACER_SAMPLING_COUNTING_H

#include "tracer/sampling/state.h"

enum counting_scope {
    COUNT_ALONE,
    COUNT_FAMILY,           /* with the threads and processes that it makes */
    COUNT_FAMILY_FROM_EXEC, /* likewise, once it has called exec */
};

struct counter_set {
    struct counter_set *next;
    int cpu;
    bool owes_zeros; /* its first readings are sent even if nothing has happened */
    struct {
        struct perf_counter events;
        struct perf_reading last;
    } gauges[];
};

/* Null, with errno, if one of them cannot be opened. */
struct counter_set *counting_open(const struct profiler *profiler, pid_t tid, int cpu,
                                  enum counting_scope scope);
void counting_close(const struct profiler *profiler, struct counter_set *set);

/* Forgets what has been counted so far. The id is for /proc; it and the serial may be 0. */
void counting_reset(const struct profiler *profiler, struct counter_set *set, pid_t tid);
/* Sends the readings. The thread's ptrace-stops since the reset are subtracted from its context
 * switches. */
void counting_send(struct profiler *profiler, struct counter_set *set, uint64_t serial, pid_t tid,
                   uint64_t stops);

#endif
