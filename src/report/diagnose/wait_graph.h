/* Who waits for whom, and which of them can never go on. */
#ifndef REPORT_DIAGNOSE_WAIT_GRAPH_H
#define REPORT_DIAGNOSE_WAIT_GRAPH_H

#include "base/buffer.h"
#include "base/hash.h"
#include "base/vector.h"
#include "model/stacks.h"

#include <stdbool.h>

struct waiting_thread {
    int32_t tid;
    int32_t pid;
    char name[EVENT_NAME_SIZE];
    struct buffer call;       /* as the listing shows it */
    struct buffer files;      /* that it polls, each ended by a NUL */
    struct buffer title;      /* that its process has given itself, if any */
    const struct frame *lock; /* or null */
    struct event_wait wait;
    VECTOR(struct wait_party) parties; /* any one of them could end the wait */
    bool hopeless;                     /* all of those are too */
    unsigned cycle;                    /* the number of the deadlock that it is part of, or 0 */
    unsigned visit;
    UT_hash_handle hh;
};

static inline const struct wait_party *waiting_parties(const struct waiting_thread *thread,
                                                       size_t *count)
{
    *count = thread->parties.count;
    return thread->parties.items;
}

/* Sets `hopeless` and `cycle` in a table keyed by tid, and returns the number of deadlocks. */
unsigned wait_graph_solve(struct waiting_thread *threads);

#endif
