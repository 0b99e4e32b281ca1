/* The tasks that are under ptrace, by thread id. */
#ifndef TRACER_CORE_TRACEE_H
#define TRACER_CORE_TRACEE_H

#include "arch/code.h"
#include "base/hash.h"
#include "base/vector.h"
#include "model/descriptors.h"
#include "os/proc/procfs.h"
#include "os/proc/sleeper.h"
#include "os/ptrace/call_reader.h"
#include "os/ptrace/cpu_clock.h"
#include "os/ptrace/ptrace.h"
#include "unwind/unwind.h"

struct cpu_account {
    struct cpu_time start; /* used before attaching */
    struct cpu_time own;   /* these two are as far as they have been reported */
    struct cpu_time overhead;
    uint64_t stops;
    struct cpu_time features; /* what else of ours it has run; each feature adds its own */
};

struct traced_process {
    uint64_t serial;
    pid_t pid;
    pid_t own_pid; /* in its own pid namespace; 0 until it is needed */
    unsigned tracees;
    unsigned may_be_cloning; /* how many of them */
    bool hidden;             /* traced, as for our seccomp filter, but never reported */
    bool attached;           /* to, or born of such a process, so it is never ours to end */
    bool own_filter;         /* a seccomp filter of its own, whose verdicts could override ours */
    bool pages_itself;       /* it may have a userfaultfd */
    bool timed_sockets;      /* with HOST_RESULT_IN_ARGUMENT, so that every call must stop */
    struct cpu_account cpu;
    uint64_t last_sample;
    uint64_t reported_calls; /* counted only with WANT_TITLES */
};

/* The memory that threads, and children of vfork or CLONE_VM, have in common. */
struct address_space {
    unsigned users; /* tracees only: a task that we do not trace may share it too */
    struct tracee *first;
    struct hooks_space *hooks;  /* the fast engine's; or null */
    struct queues *queues;      /* its asynchronous operations and mapped files; or null */
    struct code_ranges watched; /* a call that unmaps one of these must stop */
    uint64_t watched_changes;
    struct walked_frames walked; /* of the latest stack that was unwound */
};

enum call_state {
    OUTSIDE_CALL,
    IN_CALL,             /* its exit will stop */
    IN_UNWATCHED_CALL,   /* only its start was needed, so it may long be over */
    IN_RECORDED_CALL,    /* a feature will deliver its result, with no stop */
    IN_INTERRUPTED_CALL, /* it has left the kernel's code, and may yet be restarted */
};

/* An argument that we changed, to be put back when the call is over. */
struct changed_argument {
    bool active;
    unsigned index;
    uint64_t original;
};

struct pending_call {
    enum call_state state;
    struct event_call event; /* the fixed part */
    struct buffer chunks;
    const struct call_row *row; /* from here on, each call starts with zeros */
    uint64_t entered;
    uint64_t left;       /* when it was interrupted, or with VERDICT_RETURNED returned */
    size_t entry_size;   /* of the chunks, before any were added at an interruption */
    uint64_t wait_began; /* before `entered` if it began before attaching */
    uint64_t deadline;   /* of a wait that was restarted from its beginning; or 0 */
    int64_t timeout_result;
    struct changed_argument changed;
    const struct injection *injection; /* until its exit; or null */
    bool recorded;   /* the tracee has moved on, so only its chunks and our table can answer */
    bool taken_over; /* the stub began it, and we finish it */
    bool needs_exit; /* its exit must stop, whatever a feature could record */
    bool reported;
    bool selected;
    bool passes;          /* it is selected, and the event filter passes its files */
    bool restarted_by_us; /* the kernel would have given EINTR */
    bool is_repeated;     /* it is made anew in place of restart_syscall */
    bool was_restarted;   /* it was in restart_syscall when we attached */
    bool alarm_set;       /* we must interrupt it at its deadline */
    bool untraced_clone;  /* we took CLONE_UNTRACED out of its flags */
    bool uses_unknown_ring;
    bool shown_blocked;
    bool awaits_file_lock;
    uint64_t sleeps_at_entry; /* of such a call */
};

struct schedule_counts {
    uint64_t running_ns;
    uint64_t queued_ns;
    uint64_t sleeps; /* stops included */
    char state;
};

/* What the kernel had counted for a thread at its last sample. */
struct tracee_usage {
    struct schedule_counts schedule;
    uint64_t counted_until; /* the time that its events account for; 0 if it is not sampled */
    bool was_asleep;
    struct chunk_disk disk; /* at the entry of the pending call; of size 0 if it is not measured */
};

struct tracee {
    pid_t tid;
    size_t roster_index;
    uint64_t serial;
    struct traced_process *process; /* null while it is parked */
    struct descriptors *descriptors;
    struct address_space *space; /* null while it is parked */
    struct tracee *next_in_space;
    struct tracee *previous_in_space;
    struct hooks_thread *hooks; /* the fast engine's; or null */
    char name[EVENT_NAME_SIZE];
    struct call_reader reader;
    struct pending_call call;
    struct event_signal held_signal; /* waits for the call that it interrupted; number 0 if none */
    uint32_t held_signal_stack;      /* or 0 */
    uint64_t stack_end;              /* of its own stack, once a walk has reached that; or 0 */
    struct stop parked_stop;
    struct sleeper sleeper;
    struct tracee_usage usage;
    struct changed_argument inherited_change; /* a child starts with its parent's registers */
    enum abi inherited_abi;
    VECTOR(struct use_count) use_counts; /* of the calls that injections name */
    uint64_t delayed_until;              /* it is left stopped until then; or 0 */
    struct remainder *remainder;         /* of its pending call; or null */
    int stray_signal;                    /* a signal that a remainder has raised, to be dropped */
    int stop_signal;      /* that the stop which is being served would deliver; or 0 */
    bool maybe_cut_short; /* our PTRACE_INTERRUPT may have cut its latest call short */
    bool was_sent_signal;
    bool to_release;        /* at this stop */
    bool may_be_cloning;    /* it was seized, and has not stopped since */
    bool awaits_first_stop; /* after attaching */
    bool awaits_last_stop;  /* before leaving */
    bool stops_at_calls;    /* it was last resumed with PTRACE_SYSCALL */
    bool keeps_eintr;       /* its call was interrupted, as it would have been untraced */
    bool is_stopped;        /* its stop is being served */
    bool is_interrupted;    /* PTRACE_INTERRUPT was sent since its latest ptrace-stop */
    bool job_stopped;
    bool strict; /* we emulate seccomp's strict mode for it */
    UT_hash_handle hh;
};

/* A zeroed table is empty and ready. */
struct tracees {
    struct tracee *by_tid;
    struct pid_vector roster; /* the ids, as an array */
};

struct tracee *tracees_find(const struct tracees *tracees, pid_t tid);
struct tracee *tracees_add(struct tracees *tracees, pid_t tid);
void tracees_remove(struct tracees *tracees, struct tracee *tracee);
void tracees_renumber(struct tracees *tracees, struct tracee *tracee, pid_t tid);
struct id_list tracees_roster(const struct tracees *tracees);

/* A null space is a new one. */
void tracee_join_space(struct tracee *tracee, struct address_space *space);
/* The caller frees a space that is left with no users. */
void tracee_leave_space(struct tracee *tracee);

#define FOR_EACH_IN_SPACE(each, space) \
    for (struct tracee *each = (space)->first; (each); (each) = (each)->next_in_space)

#define FOR_EACH_TRACEE(each, table) \
    for (struct tracee *each = (table)->by_tid; (each); (each) = (each)->hh.next)

static inline bool tracee_is_visible(const struct tracee *tracee)
{
    return tracee->process && !tracee->process->hidden;
}

#endif
