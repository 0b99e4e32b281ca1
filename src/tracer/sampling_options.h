/* What --profile, --counters, --all-cpus and kernel functions ask of the live source. */
#ifndef TRACER_SAMPLING_OPTIONS_H
#define TRACER_SAMPLING_OPTIONS_H

#include "base/buffer.h"
#include "base/diagnostic.h"
#include "base/vector.h"
#include "filter/function_set.h"
#include "sctrace/event.h"

enum { SAMPLING_MOST_COUNTERS = 64 };

struct sampling_options {
    enum sampler sampler;
    const char *event;      /* to sample on; null for CPU time */
    uint64_t frequency;     /* or 0 */
    uint64_t period;        /* or 0 */
    struct buffer counters; /* their names, each ended by a NUL */
    bool by_task;           /* counters are to be read for each thread */
    bool all_cpus;
    struct function_set kernel_functions;
};

/* Whether its object is "kernel", or a loaded module that is not the name of the command, which may
 * be null, or of one of the processes. */
bool sampling_glob_is_of_kernel(const struct function_glob *glob, char *const *command,
                                const struct pid_vector *pids);

struct event_lister {
    void (*add)(void *context, const char *name, const char *kind, const char *remark);
    /* A kind of which none can be counted, and why. */
    void (*lack)(void *context, const char *kind, const char *reason);
    void *context;
};

/* Tells of each event that this user can count on this machine, if it matches the glob. */
void sampling_list_events(const char *glob, const struct event_lister *lister);

#endif
