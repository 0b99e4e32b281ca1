/* The memory that we share with one address space: a memfd that only the two of us have mapped. */
#ifndef TRACER_HOOKS_SHARED_H
#define TRACER_HOOKS_SHARED_H

#include "tracer/hooks/state.h"

#include <pthread.h>

struct shared {
    struct stub_shared *memory;
    size_t size;
    struct buffer taken;       /* a byte for each slot */
    pthread_t doorbell_thread; /* waits for the doorbell, and wakes the tracing thread */
    bool has_rules;
    bool has_rung;
    bool is_ending;
};

size_t shared_size(size_t slots);
/* Sizes, seals and maps the tracee's descriptor, and makes the calling thread its owner. Null on
 * failure. */
struct shared *shared_open(pid_t tid, int fd, size_t slots);
/* Marks the owner word, so that the hooks behave as if the tracer had died. */
void shared_close(struct shared *shared);

/* Returns the slot's address in the tracee, or 0 if all are taken. */
uint64_t shared_take_slot(struct shared *shared, struct hooks_thread *thread);
void shared_return_slot(struct shared *shared, struct hooks_thread *thread);

/* Invalidates the stub's caches of readable pages, since a call that stopped may have unmapped
 * something. */
void shared_note_stop(const struct shared *shared);

/* Whether any doorbell has rung since this was last asked. */
bool shared_any_rang(void);
/* Likewise for this one. */
bool shared_answer(struct shared *shared);
void shared_wake(uint32_t *futex);

#endif
