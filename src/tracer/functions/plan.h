/* Where an object is to have breakpoints. That is worked out once, however many processes map it.
 */
#ifndef TRACER_FUNCTIONS_PLAN_H
#define TRACER_FUNCTIONS_PLAN_H

#include "base/vector.h"
#include "tracer/functions/state.h"

struct plan_alias {
    char *name; /* as the loader knows it */
    size_t probe;
};

/* Its addresses are those at which the object was linked, and 0 where it has no such thing. */
struct breakpoint_plan {
    uint64_t serial;
    char *path;
    VECTOR(struct func_probe) probes;
    VECTOR(struct plan_alias) indirect_names;
    struct u64_vector watched_calls;
    uint64_t loader_hook;
    uint64_t loader_state;
    uint64_t tail_end;
    size_t tail_size; /* of whole slots, between the last of its code and the end of that page */
    size_t chosen;    /* how many of the probes the user's globs have asked for */
    UT_hash_handle hh;
};

/* Null unless the mapping is the private code of an object. */
const struct breakpoint_plan *plan_find(struct trace *trace, const struct image *image, pid_t tid,
                                        const struct mapping *mapping, uint64_t *bias);

/* Whether the globs suit the objects that have been seen, whose chosen functions are this many. */
bool plan_judge_globs(const struct trace *trace, size_t chosen, const char *program,
                      struct error *error);

#endif
