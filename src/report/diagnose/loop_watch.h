/* Watches each thread's event loop for stalls, and each thread for spinning. */
#ifndef REPORT_DIAGNOSE_LOOP_WATCH_H
#define REPORT_DIAGNOSE_LOOP_WATCH_H

#include "base/clock.h"
#include "report/diagnose/finding.h"

struct stall {
    struct actor thread;
    uint64_t start_ns;
    uint64_t duration_ns;
    const struct stack *stack;   /* where it was seen most; or null */
    const struct call_row *call; /* the one that took most of it, if one did; or null */
    bool is_open;                /* the loop has not come back */
};

struct stalls_list VECTOR_OF(struct stall);

struct loop_watch {
    uint64_t limit_ns;
    struct watched_thread *threads;
    bool has_seen_loop;
    /* Each is called when one is over. Either may be null. */
    void (*take_stall)(void *context, const struct stall *stall, const struct task *task);
    void (*take_spin)(void *context, const struct symptom *spin, const struct task *task);
    void *context;
};

static inline uint64_t loop_watch_limit(const struct report_options *options)
{
    return options->stall_ns ?: 50 * MILLISECOND;
}

void loop_watch_free(struct loop_watch *watch);
void loop_watch_observe(struct loop_watch *watch, const struct observation *observation);
/* Adds those that are going on, as far as the tracer has seen. */
void loop_watch_add_open(const struct loop_watch *watch, struct stalls_list *stalls);

#endif
