/* What is wanted of the program's functions, and what a hook has seen of one. */
#ifndef TRACER_FUNCTIONS_PROBE_H
#define TRACER_FUNCTIONS_PROBE_H

#include "tracer/core/trace.h"

/* A function in one object. It lasts to the end of the trace. */
struct func_probe {
    uint64_t offset; /* its address as the object was linked */
    char *name;
    const char *object;
    const struct lock_function *lock; /* each of these two may be null */
    const struct heap_function *heap;
    uint32_t frame; /* 0 until it is first needed */
    uint8_t state;  /* enum probe_state */
    bool counted;
    bool halts;
    bool is_loader_hook; /* _dl_debug_state, which the loader calls around each change */
    bool is_weak;        /* its name is */
    bool is_indirect;
};

/* A thread at a function's entry, or about to return from some function. */
struct arrival {
    struct func_probe *probe; /* null at a return */
    bool stack_moves;         /* while the function runs */
    bool has_stopped;
    unsigned handlers; /* of signals, that the thread may be in */
    uint32_t callers;  /* the id of its stack, or 0 */
    uint64_t stack;
    uint64_t return_address;
    uint64_t values[FUNCTION_ARGUMENTS]; /* as in struct ring_function */
};

/* A function that has been entered, and whose return is awaited. */
struct activation {
    struct arrival entry;
    uint64_t entered;
    uint64_t futex_calls; /* the thread's, then */
    uint32_t depth;       /* of counted functions, this one included */
    bool takes_lock;
};

enum { TALLIES = 32 };

/* Entries that have not been sent yet. */
struct entry_tally {
    struct func_probe *probe;
    uint64_t count;
};

/* Zeroed but for the tracee, it is ready. */
struct activations {
    struct tracee *tracee;
    VECTOR(struct activation) stack;
    uint64_t futex_calls;
    struct entry_tally *tallies; /* TALLIES of them; or null */
    bool has_tallies;
};

#endif
