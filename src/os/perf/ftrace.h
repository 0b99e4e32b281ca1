/* Counts calls of kernel functions, in an ftrace instance of our own. If we are killed, the kernel
 * switches it off and frees its buffers, and the next run removes it. */
#ifndef OS_PERF_FTRACE_H
#define OS_PERF_FTRACE_H

#include "os/perf/perf.h"

struct ftrace;

struct ftrace_choice {
    const char *purpose; /* one word, for the instance's name */
    /* The module is "kernel" for a function that is built in. */
    bool (*wants)(void *context, const char *module, const char *name);
    void *context;
    size_t most;
    bool by_caller; /* a tally has the place that called, and not the function */
};

struct ftrace_tally {
    pid_t tid; /* 0 for an idle CPU */
    uint64_t address;
    uint64_t count;
};

/* It counts nothing until it is started. Null, with the reason as a phrase, on failure. */
struct ftrace *ftrace_create(const struct ftrace_choice *choice, struct error *reason);
void ftrace_free(struct ftrace *ftrace);
/* Calls `visit` for each function that the kernel has accepted, and ignores its result. */
void ftrace_visit_functions(struct ftrace *ftrace,
                            bool (*visit)(void *context, const char *module, const char *name),
                            void *context);

/* Narrows it to the processes given so, with the threads and children that they go on to make. */
bool ftrace_follow(struct ftrace *ftrace, pid_t pid);
bool ftrace_start_at_exec(struct ftrace *ftrace, pid_t pid);
void ftrace_start(struct ftrace *ftrace);

/* Empties the kernel's buffers. Calls after that time are held until the next reading. */
void ftrace_read(struct ftrace *ftrace, uint64_t until);
/* Hands over the tallies that are not held; or all those of one thread, unless that is PERF_ANY. */
void ftrace_take(struct ftrace *ftrace, pid_t tid,
                 void (*visit)(void *context, struct ftrace_tally tally), void *context);
/* All that the kernel has dropped so far. The ftrace may be null. */
uint64_t ftrace_count_lost(const struct ftrace *ftrace);

#endif
