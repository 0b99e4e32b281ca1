/* The contract between the fast engine and its stub, the code that runs in a tracee.
 *
 * All of it lies in one window, at the same address in every tracee: the stub, a directory of the
 * trampolines, a page that arms the hooks, and the memory that is shared with the tracer. A tracee
 * can write anything into the last, so the tracer trusts none of it. See docs/engines.md. */
#ifndef SCTRACE_RING_H
#define SCTRACE_RING_H

/* Far from what kernels and runtimes choose, and yet where the sanitizers expect mappings. */
#define WINDOW_START 0x7e8000000000
#define WINDOW_SIZE 0x100000000
/* Offsets in the window. */
#define WINDOW_DIRECTORY 0x4000
#define WINDOW_ARMED 0x5000 /* 1 while the shared memory is mapped; MADV_WIPEONFORK */
#define WINDOW_SHARED 0x6000

/* Offsets in struct stub_thread, for assembly. */
#define FRAME_ARGS 0
#define FRAME_KEPT 48
#define FRAME_VALUE 96
#define FRAME_RESUME 104
#define FRAME_STACK 112
#define FRAME_HEAD 120
#define FRAME_FLAGS 128
#define FRAME_HOOK 130
#define THREAD_SELECTOR 136
#define THREAD_HEAD 320
#define THREAD_SCRATCH_END 4080

/* The stub's hooks: before a call, after it, and at the entry or a return of a function. */
#define HOOK_ENTER 0
#define HOOK_LEAVE 1
#define HOOK_FUNCTION 2
#define HOOK_KINDS 3

/* The low byte is the selector of Syscall User Dispatch. The next byte says that it is in use. */
#define SELECTOR_OFF 0
#define SELECTOR_ALLOW 0x100
#define SELECTOR_BLOCK 0x101

#ifndef __ASSEMBLER__
#include "sctrace/event.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    STUB_PAGE = 4096,
    RING_MAX_RECORD = 32 << 10,
    RING_MAX_STACK = 24 << 10, /* a larger stack is not copied, and takes a stop */
    RING_MAX_FRAMES = 256,     /* a deeper one is not walked */
    STUB_RULES = 8192,
    STUB_RULE_PROBES = 4,
    STUB_NUMBERS = 512,       /* calls with higher numbers stop */
    STUB_DESCRIPTORS = 65536, /* and so do calls that need the file of a higher descriptor */
    STUB_PLANS = 1024,
    STUB_GUARDS = 64,
    STUB_READABLE_PAGES = 8,
    PLAN_MAX_CONDITIONS = 3,
    PLAN_MAX_STEPS = 16,
};

struct hook_labels {
    uint32_t start;
    uint32_t saved;       /* from here, the program's registers are in the frame */
    uint32_t flags_saved; /* from here to `end`, its flags are too */
    uint32_t end;
};

/* The stub begins with the offsets of these places in it. */
struct stub_labels {
    struct hook_labels hooks[HOOK_KINDS];
    uint32_t recorder; /* code from here on counts as between a hook's `flags_saved` and `end` */
};

/* The program's registers. */
struct stub_frame {
    uint64_t args[CALL_MAX_ARGS];
    uint64_t kept[6]; /* rbx, rbp and r12 to r15 */
    uint64_t value;   /* the call's number, or its result */
    uint64_t resume;
    uint64_t stack;
    uint64_t head; /* the slot's, as a function's hook began */
    uint16_t flags;
    uint8_t hook;
};

/* A function's hook finds these in the word before the place that it goes back to. The rest of that
 * word is the site's index. */
enum site_flag {
    SITE_IS_RETURN = 1 << 0,
    SITE_TAKES_STACK = 1 << 1,
    SITE_STOPS = 1 << 2,
    SITE_GIVES_PLACE = 1 << 3, /* the function stores its result where its first argument points */
    SITE_INDEX_SHIFT = 8,
};

/* What the stub knows of a thread. The tracer carries it from one slot to the next. */
struct stub_notes {
    uint64_t stack_start;  /* all from here to `stack_end` is readable */
    uint64_t stack_end;    /* where the outermost frame of the thread's own stack begins; or 0 */
    uint64_t result_place; /* these two are from the last entry with SITE_GIVES_PLACE */
    uint64_t result_stack;
    /* The tracer has the next entry with this stack pointer already. To stop for its stack again
     * could starve a thread that gets many signals. */
    uint64_t repeated_stack;
};

/* What the entry hook did with the current call. The exit hook resets it to BRACKET_NONE. */
enum bracket_state {
    BRACKET_NONE,
    BRACKET_SERVED, /* set by the tracer at a syscall-exit-stop, so that the exit hook passes */
    BRACKET_IGNORED,
    BRACKET_RECORDED,
};

enum stub_request { REQUEST_NONE, REQUEST_ROOM, REQUEST_STOP };

enum copier { COPIER_UNKNOWN = 0, COPIER_STUB = -1 };

/* Pages that were found to be readable, each at the index of its low bits. */
struct readable_pages {
    uint64_t unmappings; /* stub_shared.unmappings at the time of the probes */
    uint64_t pages[STUB_READABLE_PAGES];
    int32_t copier; /* enum copier; or the process's id, if the kernel is to copy */
};

/* A slot. While hooks record a thread, its GS base points at its slot. The stub owns the members up
 * to `head`: the tracer writes them only while the thread is stopped. */
struct stub_thread {
    struct stub_frame frame;
    uint32_t selector;
    uint8_t bracket;
    uint8_t has_missed; /* an exit hook ran without its entry hook */
    uint16_t plan;
    int32_t number;
    uint8_t calls_stop;   /* the thread has syscall-stops, so only the hooks of functions record */
    uint64_t returned_at; /* 0 until it has been read */
    uint64_t calls;
    uint64_t extra_time; /* spent on copying memory and describing files */
    struct readable_pages readable;
    struct stub_notes notes;
    /* Counts all bytes written. The stub stores it, with release order, after each whole record. */
    _Alignas(64) uint64_t head;
    /* The tracer writes these while the thread runs. The stub only sets `request` and clears
     * `is_dozing`. */
    _Alignas(64) uint64_t limit; /* the last head at which a record may start */
    uint32_t ring_mask;
    uint32_t request;  /* enum stub_request; the stub waits on it as a futex */
    uint8_t is_closed; /* ask for a stop at the next hook */
    uint8_t is_dozing; /* the tracer may stop polling this ring, so ring the doorbell */
    /* The stub's local variables fill the rest of the page. A record starts within the mask and
     * never wraps, so there is room for one record past the end of the ring. */
    _Alignas(STUB_PAGE) uint8_t ring[];
};

_Static_assert(offsetof(struct stub_thread, frame.kept) == FRAME_KEPT &&
                   offsetof(struct stub_thread, frame.value) == FRAME_VALUE &&
                   offsetof(struct stub_thread, frame.hook) == FRAME_HOOK &&
                   offsetof(struct stub_thread, head) == THREAD_HEAD &&
                   offsetof(struct stub_thread, selector) == THREAD_SELECTOR,
               "the assembly's offsets are right");

/* A call is two records, so that one that blocks is seen. Chunks follow each, as in an event. */
struct ring_record {
    uint32_t size;
    int32_t number; /* a call's, RING_EXIT or RING_FUNCTION; all but the second may have
                       RING_HAS_STACK */
    uint64_t time;
};

enum { RING_EXIT = -1, RING_FUNCTION = 1 << 29, RING_HAS_STACK = 1 << 30 };

struct ring_entry {
    struct ring_record head;
    uint64_t args[CALL_MAX_ARGS];
    uint64_t instruction;
    uint64_t stack;
};

struct ring_function {
    struct ring_record head;
    uint64_t resume; /* in the trampoline, and so tells the site */
    uint64_t stack;
    uint64_t return_address;
    /* An entry's first arguments. A return's result, and the word at its `result_place`. */
    uint64_t values[FUNCTION_ARGUMENTS];
};

/* Ends a record that has RING_HAS_STACK. The copy comes just before it, after any chunks. */
struct ring_stack {
    uint64_t kept[6]; /* as in struct stub_frame */
    uint64_t start;   /* 0 if the stub has walked the stack: the copy is its return addresses */
    uint64_t size;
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
    bool is_ignored;
    bool may_be_cut; /* the call stops at its exit if it moved less than its third argument */
    bool polls_one;  /* its first chunk is a struct pollfd, whose file must be known */
    bool copies_stack;
    bool sets_mask;
    bool may_unmap;  /* or otherwise make memory unreadable */
    bool is_guarded; /* the call stops if the range in its first two arguments meets a guard */
    uint8_t effect;
    uint8_t descriptors; /* a bit for each argument whose file must be known */
    uint8_t condition_count;
    uint8_t step_count;
    struct plan_condition conditions[PLAN_MAX_CONDITIONS];
    struct plan_step steps[PLAN_MAX_STEPS];
};

/* The tracer adds plans as it meets calls. It writes a plan before it links it, and afterwards
 * changes only `next`, so the stub reads them without a lock. */
struct stub_plans {
    uint16_t first[STUB_NUMBERS];
    struct plan plans[STUB_PLANS];
};

struct stub_guard {
    uint64_t start;
    uint64_t end;
};

enum rule_flag { RULE_FROM_FRAME_POINTER = 1, RULE_SAVES_FRAME_POINTER = 2, RULE_IS_OUTERMOST = 4 };

/* How to leave the frame that has this return address. The tracer clears the address while it
 * changes the rest, so the stub reads the address before and after. */
struct stub_rule {
    uint64_t address;
    int32_t top;           /* the CFA, from the stack or frame pointer */
    int16_t frame_pointer; /* where the caller's is saved, from the CFA */
    uint16_t flags;
};

static inline size_t stub_rule_index(uint64_t address, unsigned probe)
{
    return ((address * UINT64_C(0x9e3779b97f4a7c15) >> 40) + probe) % STUB_RULES;
}

/* The slots follow. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct stub_shared {
    /* A robust futex of the tracing thread. Its top byte is 0 until the kernel, or shared_close,
     * sets FUTEX_OWNER_DIED. */
    uint32_t owner;
    uint32_t uses_tsc;     /* otherwise times are nanoseconds on the monotonic clock */
    uint32_t can_populate; /* the kernel has MADV_POPULATE_READ */
    uint32_t
        guard_version; /* a seqlock: odd while the guards change, and then every range meets one */
    uint32_t guard_count;
    struct stub_guard guards[STUB_GUARDS];
    struct stub_plans plans;
    struct stub_rule rules[STUB_RULES];
    /* The tracee can write only from here on. The stub sets this futex to 1 and wakes it; the
     * tracer's doorbell thread clears it. */
    _Alignas(STUB_PAGE) uint32_t doorbell;
    _Alignas(64) uint64_t unmappings; /* counts the calls that may_unmap, as they return */
    _Alignas(STUB_PAGE) uint8_t known[STUB_DESCRIPTORS]; /* 1 if the tracer knows the file */
};

/* Null if the call has no plan yet. */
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
