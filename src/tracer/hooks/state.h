/* What the files of the fast engine share. */
#ifndef TRACER_HOOKS_STATE_H
#define TRACER_HOOKS_STATE_H

#include "arch/hook.h"
#include "arch/hook_thread.h"
#include "base/memory.h"
#include "base/vector.h"
#include "os/process/tsc.h"
#include "tracer/core/trace.h"
#include "tracer/functions/choice.h"

struct hooks {
    struct trace *trace;
    bool is_named;           /* by --engine, so that it hooks at once */
    struct chooser *chooser; /* null unless functions get hooks */
    bool calls_stop;         /* only functions do */
    bool tracks_files;
    bool uses_tsc;
    bool is_withdrawing;
    bool is_prepared;
    bool has_hooked;
    bool has_complained;
    struct tsc tsc;
    uint64_t calls; /* that have passed hooks */
    bool is_priced;
    double recorded_price; /* these two are nanoseconds for a call */
    double ignored_price;
    struct stub_plans *plans; /* ours: each space gets copies */
    uint16_t plan_count;
    struct catalog *catalog;
    struct hooks_space *spaces;          /* the spaces in which the stub is mapped */
    VECTOR(struct hooks_thread *) awake; /* the threads whose rings are being polled */
    uint64_t drain_period;
    uint64_t next_drain;
    uint64_t last_removal;
    uint64_t next_reminder; /* while withdrawing */
};

/* An object that has hooks. */
struct hooked {
    struct hook_layout layout;
    struct code_range code;
    uint64_t area_size;    /* of the mapping that holds its trampolines */
    struct choice *choice; /* or null */
};

struct hooked_objects VECTOR_OF(struct hooked);

struct hooks_space {
    struct hooks *hooks;
    struct address_space *space;
    struct hooks_space *next;
    struct hooks_space *previous;
    struct hooked_objects objects;
    struct shared *shared; /* null unless the hooks are armed */
    bool has_stub;
    uint16_t plan_count;      /* of the plans in its shared memory */
    bool is_current;          /* no code has come since it was hooked, so threads may run free */
    uint64_t watched_changes; /* the address space's count, when the guards were last written */
    /* Some code could make calls that pass no hook, so Syscall User Dispatch must trap them. */
    bool needs_dispatch;
    uint64_t sigreturn; /* the end of rt_sigreturn's call, which Syscall User Dispatch exempts */
    bool is_pinned;     /* the program may have kept a jump, so its targets stay for ever */
    bool is_abandoned;  /* the program has changed our mappings, so they all stay */
    bool is_retired;    /* it gets no more hooks */
    bool must_unhook;   /* as soon as a thread can make calls for us */
    uint64_t postponed_since; /* or 0 */
    struct error obstacle;    /* why it is retired, until that has been said */

    /* These are for functions, whose calls are lost whenever the hooks are not in. */
    bool calls_stop;                    /* its threads never run free */
    bool is_counting;                   /* from its start, or since its hooks were first in */
    uint64_t uncovered_since;           /* or 0 */
    const struct hooks_thread *awaited; /* the hooks are out until its call is over; or null */
    struct known_site *known_sites;     /* a cache for arrival.c; or null */

    /* Only threads of this process with this table of descriptors run free. */
    const struct traced_process *process;
    const struct descriptors *descriptors;
    unsigned closings; /* calls that close descriptors, between their two stops */

    unsigned stopped_calls; /* since `counted_since` */
    uint64_t counted_since;
    bool has_leftovers; /* of a killed tracer, which we have yet to take over */
    bool may_plan_large;
    unsigned failures;
    unsigned setbacks; /* each doubles the calls that it takes to be hooked */
};

enum { MOST_NESTED = 4 };

/* A thread has been put back before a function's hook, which has recorded the entry already. */
struct repeat {
    uint64_t address;
    uint64_t stack;
    bool is_due; /* otherwise it is in a signal's handler, which may never return */
};

struct hooks_thread {
    struct tracee *tracee;
    bool is_checked;  /* its GS base has been checked for a value that we did not set */
    bool is_vetted;   /* its seccomp filters allow our calls */
    bool is_banned;   /* it gets no slot again */
    bool is_changing; /* it is in a call for which guard_is_changing holds */
    bool is_closing;  /* it counts in `closings` */
    /* This stop is the exit of a call that it has finished, or is in a function's hook. */
    bool is_between_calls;
    bool has_returned; /* its recorded call has a result that the core has not been given */
    bool is_held;
    bool calls_in_trampoline;
    bool had_dispatch;
    bool awaits_sigsys; /* a SIGSYS of Syscall User Dispatch is queued */
    unsigned backoff;   /* calls that it must make with stops, before it runs free again */
    unsigned next_backoff;

    unsigned signals; /* delivered and not returned from; 1 at first, if that is not known */
    uint64_t signal_stacks[MOST_NESTED]; /* its stack pointer at each delivery, the latest first */

    struct activations activations;
    struct repeat repeats[MOST_NESTED];
    struct stub_notes notes;
    const char *halts_in; /* the function of --stop-on that it has come to; or null */
    bool has_repeats;
    bool was_in_function; /* we have taken it out of a function's hook */
    bool is_waiting;      /* we keep it stopped until its space has hooks */
    bool is_past_stop;    /* it has gone on from the syscall-enter-stop that is yet to be served */

    /* While it has a slot. */
    bool is_free; /* it has no syscall-stops */
    struct stub_thread *slot;
    size_t slot_index;
    uint32_t ring_size;
    bool has_dispatch;
    bool is_awake;
    bool is_dozing;
    bool is_damaged;
    uint64_t head;
    uint64_t tail;
    uint64_t next_time; /* of the record at the tail */
    uint64_t last_active;
    uint64_t charged_calls;
    uint64_t charged_time;
    uint64_t uncharged_records;
    uint64_t uncharged_arrivals;
    uint64_t after_call; /* of its recorded call, which may be made from a trampoline */
};

/* Whether a process is hooked before it runs any more code, and not once that pays. */
static inline bool hooks_are_eager(const struct hooks *hooks)
{
    return hooks->is_named || hooks->chooser;
}

#define FOR_EACH_HOOKED(each, space) FOR_EACH (each, &(space)->objects)

static inline struct code_range hooked_area(const struct hooked *object)
{
    return (struct code_range){object->layout.trampolines,
                               object->layout.trampolines + object->area_size};
}

static inline bool range_has(struct code_range range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

static inline bool ranges_meet(struct code_range first, struct code_range second)
{
    return first.start < second.end && second.start < first.end;
}

static inline struct hooks_space *space_of(const struct hooks_thread *thread)
{
    return thread->tracee->space->hooks;
}

#endif
