/* Waits for tracees to stop.
 *
 * Most of a stop's cost is waking a sleeping tracer, so this polls while stops come densely and
 * sleeps when they do not. It collects all that are ready, so that no thread starves. SIGCHLD must
 * be blocked. */
#ifndef OS_PTRACE_WAITER_H
#define OS_PTRACE_WAITER_H

#include "base/vector.h"
#include "os/proc/procfs.h"
#include "os/ptrace/ptrace.h"

enum { WAITER_RECENT = 4 };

/* A zeroed waiter is ready. */
struct waiter {
    VECTOR(struct stop) stops;
    pid_t recent[WAITER_RECENT]; /* the likeliest to stop next */
    unsigned recent_next;
    bool drained;           /* any stop that has not been collected has left SIGCHLD pending */
    unsigned sparse;        /* how many waits in a row were too long to poll through */
    uint64_t crowded_until; /* other programs want this CPU, so do not poll */
    pid_t runner;           /* the tracee that made all of the last `run_length` stops */
    unsigned run_length;
    unsigned crowding; /* the pause in polling, as a multiple of the time that a yield lost */
    uint64_t next_sweep;
    uint64_t dense; /* how many waits in a row were short */
    uint64_t next_move;
    unsigned vain_moves;
    unsigned taken_yields; /* yields that gave the CPU away, since follow() last looked */
    bool punctual;
};

struct stops {
    const struct stop *items;
    size_t count;
};

/* Returns no stops if the deadline passes or a caught signal arrives first. A STOP_ENDED is the
 * last of its batch, and must be reaped before the next call. */
struct stops waiter_collect(struct waiter *waiter, struct id_list tracees, uint64_t deadline);

/* From any thread: makes the current or next wait return, as at its deadline. */
void waiter_nudge(void);

/* From now on, meeting deadlines comes before serving stops cheaply. */
void waiter_be_punctual(struct waiter *waiter);

void waiter_free(struct waiter *waiter);

#endif
