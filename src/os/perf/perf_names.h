/* The names of performance events, as perf spells them, and what the kernel is told for each. */
#ifndef OS_PERF_PERF_NAMES_H
#define OS_PERF_PERF_NAMES_H

#include "os/perf/perf.h"

/* The figure in /proc that can stand in for an event. */
enum thread_figure {
    FIGURE_NONE,
    FIGURE_CPU_TIME,
    FIGURE_FAULTS,
    FIGURE_MINOR_FAULTS,
    FIGURE_MAJOR_FAULTS,
    FIGURE_SWITCHES,
    FIGURE_MIGRATIONS,
};

struct perf_meaning {
    struct perf_event_attr attr;
    enum thread_figure figure;
    bool timed;       /* it counts nanoseconds */
    bool in_kernel;   /* it happens only there, so that in user mode it would count 0 */
    bool mode_chosen; /* by :u or :k */
};

enum perf_lookup {
    PERF_FOUND,
    PERF_HIDDEN,  /* it may exist, but we cannot tell; the error is a phrase that says why */
    PERF_UNKNOWN, /* the error is a whole message */
};

/* A generic, cache, raw (r1a8) or libpfm name, or a tracepoint; then perhaps :u or :k. */
enum perf_lookup perf_names_find(const char *name, struct perf_meaning *meaning,
                                 struct error *error);

/* Each of these appends names, each ended by a NUL. Aliases are left out. */
void perf_names_add_generic(struct buffer *names);
bool perf_names_add_tracepoints(struct buffer *names, struct error *reason);

#endif
