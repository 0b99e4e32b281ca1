/* The threads and processes that perf events tell of. In an untraced run, this is where the events
 * of tasks come from; otherwise it only keeps each process's code map for as long as it is needed.
 */
#ifndef TRACER_SAMPLING_PERF_TASKS_H
#define TRACER_SAMPLING_PERF_TASKS_H

#include "tracer/sampling/state.h"

struct sampled_process {
    pid_t pid;
    pid_t parent;
    uint64_t serial;
    unsigned perf_tasks;
    char name[EVENT_NAME_SIZE];
    bool hidden;      /* a child that is not to be followed */
    bool is_own;      /* one of sctrace's */
    bool has_code;    /* its code map has been read, or inherited */
    bool awaits_code; /* it is about to exec, or has yet to map the new program */
    uint64_t gone_at; /* when it was found to have ended; or 0 */
    uint64_t lost;    /* how many records had been dropped when its code map was last complete */
    UT_hash_handle hh;
};

/* A read that page_cache.c has seen begin. */
struct cached_read {
    uint64_t inode;
    uint64_t last_index;
    uint64_t asked;   /* pages; 0 if there is no such read */
    uint64_t counted; /* for the earlier reads of the same call */
};

struct perf_task {
    pid_t tid;
    uint64_t serial; /* 0 until its EVENT_TASK has been sent */
    struct sampled_process *sampled_process;
    char name[EVENT_NAME_SIZE];
    uint64_t ended_at; /* or 0. A CPU's events sample a task even after they tell of its exit. */
    uint64_t lost;     /* likewise, for its name */
    /* Of machine_calls.c. The call's time is its entry's, and its duration is as of its last exit.
     */
    enum { TASK_BETWEEN_CALLS, TASK_IN_CALL, TASK_INTERRUPTED } call_state;
    struct event_call call;
    struct cached_read read;
    UT_hash_handle hh;
};

struct perf_task *perf_tasks_find(const struct profiler *profiler, pid_t tid);
/* One that was there before us, as /proc shows it. */
struct perf_task *perf_tasks_add_running(struct profiler *profiler, pid_t pid, pid_t tid);
/* Finds the task, or else adds it: its PERF_RECORD_FORK may have been lost, or it is older than our
 * events. */
struct perf_task *perf_tasks_get(struct profiler *profiler, pid_t pid, pid_t tid);
/* Sends EVENT_TASK for the tasks that were added before the trace started. */
void perf_tasks_announce(struct profiler *profiler);

void perf_tasks_note_birth(struct profiler *profiler, const struct perf_task_record *record);
void perf_tasks_note_name(struct profiler *profiler, pid_t pid, pid_t tid, const char *name,
                          bool by_exec);
void perf_tasks_note_code(struct profiler *profiler, struct perf_task *perf_task);
/* At a sample. Records that a full ring dropped may have told of its code or name. */
void perf_tasks_make_up_for_losses(struct profiler *profiler, struct perf_task *perf_task);
void perf_tasks_note_exit(struct profiler *profiler, const struct perf_task_record *record);

/* Ends the process's tasks, or all of them for a pid of 0. The flags are enum exit_flag. */
void perf_tasks_end(struct profiler *profiler, pid_t pid, int status, uint16_t flags);
/* Ends those that have gone without a record that says so. */
void perf_tasks_sweep(struct profiler *profiler);
/* Sends the ticks that the family has used since this was last called, if it is to be `sent`. */
void perf_tasks_count_ticks(struct profiler *profiler, bool sent);

#endif
