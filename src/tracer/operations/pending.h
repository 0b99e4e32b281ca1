/* The operations of one queue that have not been seen to complete. */
#ifndef TRACER_OPERATIONS_PENDING_H
#define TRACER_OPERATIONS_PENDING_H

#include "tracer/core/trace.h"

struct operation {
    uint64_t key; /* by which its completion names it */
    struct event_call event;
    struct buffer chunks;
    uint64_t submitted;
    pid_t tid;
    bool lacks_file;        /* its registered file is to be looked up when it completes */
    struct operation *next; /* with the same key, in order */
    struct operation *last;
    UT_hash_handle hh;
};

/* A zeroed one is empty and ready. */
struct pending {
    struct operation *by_key;
    size_t count;
};

/* The event has its interface, opcode and arguments. The file may be null. */
struct operation *operation_create(const struct trace *trace, const struct tracee *tracee,
                                   const struct event_call *event, const struct file_facts *file);
/* For the thread that submitted it, or if that has gone for this one. */
void operation_report(struct trace *trace, const struct tracee *tracee, struct operation *operation,
                      int64_t result);
void operation_free(struct operation *operation);

/* Takes ownership of the operation. Beyond the limit it is dropped, and leaves a gap. */
void pending_add(struct trace *trace, struct pending *pending, uint64_t key,
                 struct operation *operation);
/* The earliest with that key, or null. */
struct operation *pending_find(const struct pending *pending, uint64_t key);
/* Frees an operation that pending_find gave. */
void pending_remove(struct pending *pending, struct operation *operation);
/* Their results will never be seen. With a tracee they are reported as unfinished. */
void pending_abandon(struct trace *trace, const struct tracee *tracee, struct pending *pending);
void pending_free(struct pending *pending);

#endif
