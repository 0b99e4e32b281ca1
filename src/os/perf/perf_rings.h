/* One ring for each CPU, into which perf events write, and their records in the order of time.
 *
 * A thread of its own empties the rings, so that none overflows while its owner reads a large
 * symbol table or waits for a slow reader. */
#ifndef OS_PERF_PERF_RINGS_H
#define OS_PERF_PERF_RINGS_H

#include "os/perf/perf.h"

struct perf_rings;

struct perf_record {
    const struct perf_event_header *header;
    uint64_t time; /* on the monotonic clock */
};

bool perf_rings_are_possible(struct error *reason);
/* Each ring is as near to that size, a power of two, as the limit on locked memory allows. */
struct perf_rings *perf_rings_create(size_t size, struct error *reason);
/* Starts the thread. */
void perf_rings_start(struct perf_rings *rings);
/* Closes its events too. */
void perf_rings_free(struct perf_rings *rings);
size_t perf_rings_size(const struct perf_rings *rings);

/* Opens the event on each CPU, or on none; sets errno on failure. Its samples begin with the
 * instruction; then come the task's ids, the time and the event's id, with which other records end.
 */
bool perf_rings_add(struct perf_rings *rings, const struct perf_event_attr *attr, pid_t tid);

/* Likewise for all tasks, disabled, and with a filter in ftrace's language unless that is null. The
 * kernel's ids only grow, so this gives the least of this event's. */
bool perf_rings_add_tracepoint(struct perf_rings *rings, const struct perf_event_attr *attr,
                               const char *filter, uint64_t *first_id);
void perf_rings_enable(const struct perf_rings *rings);

/* Visits the records up to that time, which must not be in the future. A record that was caused by
 * another, on whichever CPU, comes after it. */
void perf_rings_take(struct perf_rings *rings, uint64_t until,
                     void (*visit)(void *context, struct perf_record record), void *context);

/* All that have been dropped so far, if the kernel says. A ring tells of a loss only with its next
 * record, and there may be none. */
uint64_t perf_rings_count_lost(const struct perf_rings *rings);

/* Whether a record that has not been taken tells of this task's birth. */
bool perf_rings_hold_birth(struct perf_rings *rings, pid_t tid);

/* PERF_RECORD_SAMPLE */
struct perf_sample_record {
    struct perf_event_header header;
    uint64_t instruction;
    int32_t pid;
    int32_t tid;
    uint64_t time;
    uint64_t id;
    uint64_t rest[]; /* what else its event asks for */
};

/* PERF_RECORD_FORK and PERF_RECORD_EXIT */
struct perf_task_record {
    struct perf_event_header header;
    int32_t pid;
    int32_t parent_pid;
    int32_t tid;
    int32_t parent_tid;
};

#endif
