/* Walks a stack by the unwind tables of its code. Past code that has none, frames are
 * FRAME_GUESSED. A stack that cannot be followed ends early, with STACK_BROKEN. */
#ifndef UNWIND_UNWIND_H
#define UNWIND_UNWIND_H

#include "base/vector.h"
#include "symbols/rules.h"
#include "unwind/stack_interner.h"
#include "unwind/stack_memory.h"

/* How a frame with this return address was left. */
struct walked_frame {
    uint64_t address;
    struct plain_rules rules;
    bool is_outermost;
};

struct walked_frames VECTOR_OF(struct walked_frame);

struct unwinding {
    struct code_map *map;
    struct stack_memory *memory;
    struct frame_registers registers;
    enum address_kind kind; /* of the instruction: ADDRESS_RETURN in a system call */
    bool needs_registers;   /* set if it broke off for want of some that were not given */
    bool deduces_frame;     /* the frame pointer is worked out from the code in that case */
    bool guesses_frame;     /* and failing that, looked for */
    bool is_guessed;        /* set from the first guess on */
    uint64_t stack_end;     /* set if it reached the outermost frame of a thread's own stack */
    struct walked_frames *walked; /* if not null, gets the innermost frames that have plain rules */
};

/* A stack as a hook has recorded it. */
struct stack_copy {
    struct frame_registers registers;
    uint64_t start; /* 0 if the bytes are the return addresses of all its frames */
    const void *bytes;
    size_t size;
};

/* Appends the ids of the frames, innermost first. Returns enum stack_flag. */
uint16_t unwind_frames(struct stack_interner *interner, struct unwinding *unwinding,
                       struct u32_vector *frames);

/* The same, but returns the id of the stack. */
uint32_t unwind_stack(struct stack_interner *interner, struct unwinding *unwinding);

/* The id of a stack that has only the innermost frame, which may be an interpreted one. */
uint32_t unwind_leaf(struct stack_interner *interner, struct unwinding *unwinding);

/* The id of the stack of a thread that sleeps in that call, or 0 if it has woken meanwhile. /proc
 * gives no frame pointer, and the code does not always: `needs_registers` tells if the stack ends
 * for want of it. If that is null, the frame pointer is guessed. */
uint32_t unwind_sleeper(struct stack_interner *interner, struct code_map *map, pid_t tid,
                        const struct event_call *call, bool *needs_registers);

/* The id of the stack of a thread that stands still. */
uint32_t unwind_thread(struct stack_interner *interner, struct code_map *map, pid_t tid,
                       const struct registers *registers, enum address_kind kind);

#endif
