/* What the profiler keeps for each tracee, and the accounts that make its samples add up to its
 * time.
 */
#ifndef TRACER_SAMPLING_SAMPLED_THREAD_H
#define TRACER_SAMPLING_SAMPLED_THREAD_H

#include "os/perf/thread_figures.h"
#include "tracer/sampling/state.h"

enum pending_stop {
    STOP_FOR_NONE,
    STOP_FOR_SAMPLE,    /* we have interrupted it, to see where it runs */
    STOP_FOR_REGISTERS, /* likewise, to learn how to unwind the place where it sleeps */
};

struct sampled_thread {
    uint64_t serial;
    struct counter_set *counters; /* or null */
    uint64_t stops;
    uint64_t began;
    struct thread_times at_start;
    struct thread_times seen;    /* at the last look */
    struct thread_times sampled; /* at its last stop for a sample */
    uint64_t running_sent;       /* these three are nanoseconds that samples stand for */
    uint64_t queued_sent;
    uint64_t asleep_sent;
    uint64_t found_runnable_ns; /* since its last sample in user mode, as our looks have it */
    uint64_t overdue_ns; /* by how much those looks were late, if the one before found it so too */
    uint64_t look_ns;    /* what the latest of them stands for */
    uint64_t weighed_at; /* its time on or in line for a CPU, as of that sample */
    int64_t advance_ns;  /* by how much its samples' weights exceed running_sent */
    bool was_runnable;
    bool is_crowded; /* between its last two samples, it waited for a CPU longer than it ran */
    struct event_sample sleep; /* its latest, with the weight that has not been sent */
    bool was_asleep;
    struct ticks ticks;     /* at the last look that found it running */
    uint64_t kernel_owed;   /* the part of the running time owed that was in the kernel */
    uint64_t kernel_streak; /* its ticks there since its last in user mode */
    enum pending_stop pending_stop;
    uint64_t code_since; /* its birth or its exec */
    uint64_t next_code_check;
    UT_hash_handle hh;
};

/* Null if the tracee is not measured. */
struct sampled_thread *sampled_thread_find(const struct profiler *profiler,
                                           const struct tracee *tracee);
void sampled_thread_free(struct profiler *profiler, struct sampled_thread *sampled);

void sampled_thread_send_running(struct profiler *profiler, struct sampled_thread *sampled,
                                 struct event_sample *event);
/* Likewise for a sample in user mode, given the time used there since the last. It sets the weight,
 * to no less than the event has. */
void sampled_thread_send_user(struct profiler *profiler, struct sampled_thread *sampled,
                              struct event_sample *event, uint64_t used_ns);
/* Its running time that no sample stands for, given its latest times. */
uint64_t sampled_thread_running_owed(const struct sampled_thread *sampled);
/* It has been seen asleep, in the place that the sample tells; or with null, in the same place. */
void sampled_thread_note_sleep(struct profiler *profiler, struct sampled_thread *sampled,
                               const struct event_sample *place);
/* Sends its readings, and the time off the CPU that has been held back. The id is 0 if /proc
 * now shows another thread under it. */
void sampled_thread_report(struct profiler *profiler, struct sampled_thread *sampled, pid_t tid);

#endif
