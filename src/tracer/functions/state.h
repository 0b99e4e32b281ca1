/* What the files of this folder share. */
#ifndef TRACER_FUNCTIONS_STATE_H
#define TRACER_FUNCTIONS_STATE_H

#include "arch/step.h"
#include "base/vector.h"
#include "tracer/core/code.h"
#include "tracer/functions/breakpoints.h"

/* A function that something is wanted of, in one object. It lasts to the end of the trace. */
struct func_probe {
    uint64_t offset; /* its address as the object was linked */
    uint64_t size;
    char *name;
    const char *object;
    const struct lock_function *lock; /* or null */
    uint32_t frame;                   /* 0 until it is first needed */
    uint16_t told;                    /* a bit for each enum probe_state that has been sent */
    bool counted;
    bool halts;
    bool is_weak; /* its name is */
    bool is_indirect;
    /* IFUNCs that choose the same code get a probe with both names. */
    const struct func_probe *parts[2];
    struct func_probe *next_joint;
};

struct breakpoint {
    struct displaced displaced;
    uint64_t slot; /* 0 until it is first needed */
    struct func_probe *function;
    struct func_probe *resolver; /* the IFUNC that this code chooses for */
    bool stack_moves;            /* while the function runs */
    bool is_return;
    bool is_loader_hook;
    bool is_watched_call;
    bool is_lifted; /* it is kept, since a thread may have hit it just before */
};

/* A mapping of an object's code, as it was when we first saw it. */
struct text {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t inode;
    uint64_t bias;
    const struct breakpoint_plan *plan;
};

struct slot_area {
    uint64_t next;
    uint64_t end;
    bool is_tail; /* of a text, and no mapping of ours */
};

/* What we have put into an address space. */
struct slot_use {
    uint64_t slot;
    struct displaced displaced;
};

struct image {
    int memory;                            /* its /proc/PID/mem, or -1 */
    VECTOR(struct breakpoint) breakpoints; /* by address */
    VECTOR(struct text) texts;
    VECTOR(struct slot_area) areas;
    VECTOR(struct slot_use) slots;
    uint64_t loader_state; /* where the loader says whether it is at work; or 0 */
    uint64_t changes;      /* counts what we have done to its memory */
    size_t functions;
    bool is_scanned;
    bool is_retired;          /* its breakpoints are out, and it gets no more */
    bool owes_unmapping;      /* of its areas, as we leave */
    bool lacks_watched_calls; /* some have no breakpoint, so every call must stop */
};

/* A function that has been entered, and whose return is awaited. */
struct activation {
    struct func_probe *probe;
    uint64_t stack;
    uint64_t return_address;
    uint64_t entered;
    uint64_t lock;
    uint64_t futex_calls;
    uint32_t depth; /* of counted functions, this one included */
    unsigned handlers;
    bool resolves;
    bool stack_moves;
};

struct breakpoint_site {
    uint64_t instruction;
    uint64_t stack;
};

static inline bool place_is_at(struct breakpoint_site place, const struct registers *registers)
{
    return place.instruction == registers_instruction(registers) &&
           place.stack == registers_stack(registers);
}

struct stepper {
    struct tracee *tracee;
    struct image *image;
    VECTOR(struct activation) activations;
    uint64_t seen_changes; /* the image's, at this thread's last stop */
    /* The last entry, to be taken back if a signal comes before its first instruction. */
    struct func_probe *entered;
    size_t activations_before;
    uint64_t futex_calls;
    uint64_t lock_entry;     /* the stack at the last entry to a lock function, if it released */
    uint64_t repeated_entry; /* the same, once that entry has been taken back */
    struct breakpoint_site
        stepped_to; /* two places just past a breakpoint, where it is not for a hit */
    struct breakpoint_site signalled_at;
    uint64_t mask; /* the signals that the program has blocked */
    int requeued;  /* a signal that this stop is for, and that has to wait; or 0 */
    struct event_call call;
    struct trap_action former_action; /* for a pending sigaction to give back */
    struct changed_argument withheld;
    uint64_t stack_at_signal; /* until we know whether a handler runs; or 0 */
    unsigned handlers;        /* those that are running */
    unsigned handler_stops;
    bool changed_unseen; /* the image, between its last two stops */
    bool watches_call;
    bool ran_errand;   /* at this stop */
    bool is_unchecked; /* it may have hit a breakpoint that has been lifted since */
};

struct breakpoints {
    struct breakpoint_plan *plans;
    uint8_t *glob_states; /* enum glob_state, for those to count and then those to stop on */
    bool is_judged;       /* the globs have been checked against the program */
    bool is_lifted;
    bool sees_all_calls;
};

#endif
