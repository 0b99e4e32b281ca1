/* Chooses the functions of an object that need hooks, and tells which of them a hook is in. */
#ifndef TRACER_FUNCTIONS_CHOICE_H
#define TRACER_FUNCTIONS_CHOICE_H

#include "symbols/function_search.h"
#include "tracer/functions/globs.h"
#include "tracer/functions/probe.h"

/* For a whole trace. */
struct chooser {
    struct trace *trace;
    struct globs globs;
    bool skips_calls;
    /* A function that ends by jumping through the GOT returns by another object's code. These are
     * the names that such jumps lead to. */
    struct tail_name *tail_names;
};

struct site_use {
    struct func_probe *probe; /* null at a return */
    bool stack_moves;
};

/* For one object. It lasts to the end of the trace. */
struct choice {
    char *path;
    struct function_search search;
    VECTOR(struct func_probe) probes; /* one for each function that the search wants */
    struct site_use *uses;            /* one for each site of the plan, once it is adopted */
    size_t matches;                   /* how many functions the globs have matched */
    size_t tail_names;                /* how many of the chooser's it allows for */
    uint64_t loader_state;            /* where the loader says whether it is at work; or 0 */
    bool has_loader_hook;
    bool is_go;
    bool is_told;
};

/* For an executable mapping of a file, or the vDSO. */
struct choice *choice_make(struct chooser *chooser, pid_t tid, const struct mapping *mapping);
/* Takes the results of the search. The plan is null if none could be made. */
void choice_adopt(struct chooser *chooser, struct choice *choice, const struct hook_plan *plan);
/* Whether a function that was chosen since needs the returns of one in this object. */
bool choice_is_outdated(struct chooser *chooser, struct choice *choice, pid_t tid,
                        const struct mapping *mapping);

/* Sends what has become of each function, in a process that has room for the hooks or has none. */
void choice_tell(struct trace *trace, struct choice *choice, bool has_room);
uint32_t choice_frame(struct trace *trace, struct func_probe *probe);

#endif
