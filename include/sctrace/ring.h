/* The contract between the fast engine and its stub, the code that runs in a tracee.
 *
 * All of it lies in one window of 4 GiB, at the same address in every tracee: first the stub and
 * its plans, which a tracee can only read, then a slot for each busy thread, to which that thread's
 * GS base points. A tracee can write anything into its slots, so the tracer trusts none of it. */
#ifndef SCTRACE_RING_H
#define SCTRACE_RING_H

/* Offsets in struct stub_thread, for assembly. */
#define FRAME_ARGS 0
#define FRAME_KEPT 48
#define FRAME_NUMBER 96
#define FRAME_STACK 104
#define FRAME_FLAGS 112
#define FRAME_RESUME 120
#define FRAME_RESULT 128
#define FRAME_RETURNED 136
#define STUB_STACK_TOP 4096
#define STUB_CODE_SIZE 16384
/* The address after the site lies this far behind a trampoline's own call. */
#define TRAMPOLINE_RESUME 11

#ifndef __ASSEMBLER__
#include "sctrace/event.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    STUB_PAGE = 4096,
    RING_SIZE = 512 << 10,
    RING_MAX_RECORD = 64 << 10,
    STUB_NUMBERS = 512,       /* calls with higher numbers stop */
    STUB_DESCRIPTORS = 65536, /* and so do those that need a higher descriptor to be known */
    STUB_PLANS = 1024,
    PLAN_MAX_CONDITIONS = 3,
    PLAN_MAX_STEPS = 12,
};

/* The stub begins with the offsets of these places in it. */
struct stub_labels {
    uint32_t entry;
    uint32_t window_key; /* four bytes for the tracer to fill in */
    uint32_t switched;   /* from here, the stack pointer is in the frame */
    uint32_t saved;      /* and from here all registers are */
    uint32_t gate;       /* the instruction that makes the program's call */
    uint32_t noted;      /* up to here, its result is only in the register */
    uint32_t handover;   /* the one call of the stub that stops: the tracer is to finish the work */
    uint32_t free_calls; /* the filter lets through every call made from here on */
};

/* The program's registers. */
struct stub_frame {
    uint64_t args[CALL_MAX_ARGS];
    uint64_t kept[6]; /* rbx, rbp and r12 to r15 */
    uint64_t number;
    uint64_t stack;
    uint64_t flags;
    uint64_t resume; /* the address after the site */
    int64_t result;
    uint64_t returned; /* whether the call has been made */
};

struct stub_thread {
    struct stub_frame frame;
    uint64_t returned_at; /* 0 until it has been read */
    uint64_t plan;
    uint32_t lacked_room;       /* a hint: set at a full ring, and cleared by the tracer */
    _Alignas(64) uint64_t head; /* counts all bytes written; grows only by whole records */
    /* The tracer writes these three. */
    _Alignas(64) uint64_t tail;
    uint64_t known;  /* the address of a byte for each descriptor: 1 if the tracer knows its file */
    uint32_t closed; /* write no more records, and let calls stop */
    /* The stub's stack fills the rest of the page. A record starts within the first RING_SIZE bytes
     * and never wraps, so there is room for one to run over. */
    _Alignas(STUB_PAGE) uint8_t ring[RING_SIZE + RING_MAX_RECORD];
};

_Static_assert(offsetof(struct stub_thread, frame.kept) == FRAME_KEPT &&
                   offsetof(struct stub_thread, frame.number) == FRAME_NUMBER &&
                   offsetof(struct stub_thread, frame.returned) == FRAME_RETURNED &&
                   offsetof(struct stub_thread, ring) == STUB_STACK_TOP,
               "the assembly's offsets are right");

/* A call is two records, so that one that blocks is seen. Chunks follow each, as in an event. */
struct ring_record {
    uint32_t size;
    int32_t number; /* RING_EXIT in a struct ring_exit */
    uint64_t time;
};

enum { RING_EXIT = -1 };

struct ring_entry {
    struct ring_record head;
    uint64_t args[CALL_MAX_ARGS];
    uint64_t instruction;
    uint64_t stack;
};

struct ring_exit {
    struct ring_record head;
    int64_t result;
};

enum step_time { STEP_AT_ENTRY, STEP_ON_SUCCESS, STEP_ON_POSITIVE };

enum step_kind {
    STEP_BYTES,
    STEP_STRING,
    STEP_REFUSAL, /* if there is anything at all to copy, the tracer must do the call */
};

enum step_length {
    STEP_WHOLE, /* as much as the limit allows */
    STEP_SIBLING,
    STEP_BITS,
    STEP_RESULT,
    STEP_POINTED,
    STEP_TRANSFER,
};

/* Copies what one pointer leads to. The offsets are in the arguments, or in each element of what
 * the step's parent copied. */
struct plan_step {
    uint8_t time;
    uint8_t kind;
    uint8_t length;
    uint8_t descendants; /* how many of the following steps */
    uint16_t pointer_offset;
    uint16_t sibling_offset;
    uint8_t sibling_size; /* 8, or 4 for an int */
    uint32_t unit;        /* the bytes in an element */
    uint32_t limit;       /* of elements */
};

struct plan_condition {
    uint64_t mask;
    uint64_t value;
    uint8_t argument;
    bool equal;
};

/* What a call does to the descriptors that the tracer knows. */
enum plan_effect {
    EFFECT_NONE,
    EFFECT_CLOSES,     /* the first argument */
    EFFECT_MAKES,      /* a file that the call itself tells enough about */
    EFFECT_DESCRIBES,  /* a file that the stub must look up while it is there */
    EFFECT_HANDS_OVER, /* a file that the tracer must look up */
};

/* How to record the uses of a call that meet the conditions. */
struct plan {
    uint16_t next; /* another plan for the same number, or 0 */
    bool stops;
    uint8_t effect;
    uint8_t descriptors; /* a bit for each argument whose file must be known */
    uint8_t condition_count;
    uint8_t step_count;
    struct plan_condition conditions[PLAN_MAX_CONDITIONS];
    struct plan_step steps[PLAN_MAX_STEPS];
};

/* Follows the stub's code. The tracer adds plans as it meets calls, and never changes one. */
struct stub_plans {
    uint32_t uses_tsc; /* otherwise times are nanoseconds on the monotonic clock */
    uint16_t first[STUB_NUMBERS];
    struct plan plans[STUB_PLANS];
};

/* Null if there is none yet. */
static inline const struct plan *plan_find(const struct stub_plans *plans, uint64_t number,
                                           const uint64_t args[CALL_MAX_ARGS])
{
    if (number >= STUB_NUMBERS)
        return NULL;
    for (uint16_t index = __atomic_load_n(&plans->first[number], __ATOMIC_ACQUIRE); index;) {
        const struct plan *plan = &plans->plans[index];
        const struct plan_condition *condition = plan->conditions;
        const struct plan_condition *end = condition + plan->condition_count;

        while (condition < end && ((args[condition->argument] & condition->mask) ==
                                   condition->value) == condition->equal)
            condition++;
        if (condition == end)
            return plan;
        index = plan->next;
    }
    return NULL;
}

#endif
#endif
