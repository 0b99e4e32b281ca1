#include "tracer/operations/pending.h"

#include "base/memory.h"
#include "event/event.h"
#include "model/operation.h"
#include "tracer/core/emit.h"

enum { MOST_PENDING = 1 << 17 };

struct operation *operation_create(const struct trace *trace, const struct tracee *tracee,
                                   const struct event_call *event, const struct file_facts *file)
{
    struct operation *operation = memory_zeroed(1, sizeof *operation);
    struct evidence evidence = evidence_to_capture(&operation->chunks, NULL, PHASE_ENTRY);

    operation->event = *event;
    operation->event.abi = ABI_NATIVE;
    operation->submitted = trace->now;
    operation->tid = tracee->tid;
    if (file)
        evidence_add_file(&evidence, (int)event->args[OPERATION_FD], file);
    return operation;
}

void operation_report(struct trace *trace, const struct tracee *tracee, struct operation *operation,
                      int64_t result)
{
    const struct tracee *submitter = tracees_find(&trace->tracees, operation->tid);

    operation->event.result = result;
    emit_operation(trace, submitter && submitter->space == tracee->space ? submitter : tracee,
                   &operation->event, &operation->chunks, operation->submitted);
    operation->submitted = trace->now;
}

void operation_free(struct operation *operation)
{
    buffer_free(&operation->chunks);
    free(operation);
}

struct operation *pending_find(const struct pending *pending, uint64_t key)
{
    struct operation *first;

    HASH_FIND(hh, pending->by_key, &key, sizeof key, first);
    return first;
}

void pending_add(struct trace *trace, struct pending *pending, uint64_t key,
                 struct operation *operation)
{
    struct operation *first = pending_find(pending, key);

    if (pending->count == MOST_PENDING) {
        emit_gap(trace, GAP_LOST_OPERATIONS);
        operation_free(operation);
        return;
    }
    pending->count++;
    operation->key = key;
    operation->last = operation;
    if (first) {
        first->last->next = operation;
        first->last = operation;
    } else {
        HASH_ADD(hh, pending->by_key, key, sizeof key, operation);
    }
}

void pending_remove(struct pending *pending, struct operation *operation)
{
    struct operation *next = operation->next;

    HASH_DEL(pending->by_key, operation);
    if (next) {
        next->last = operation->last;
        HASH_ADD(hh, pending->by_key, key, sizeof next->key, next);
    }
    pending->count--;
    operation_free(operation);
}

/* A read of a socket or a pipe mostly waits for ever, and is cancelled. */
static bool has_surely_moved_bytes(const struct operation *operation)
{
    struct evidence evidence = {.chunks = operation->chunks.data, .size = operation->chunks.size};
    unsigned traits = operation_traits(&operation->event);
    struct file_facts file;

    return traits & OPERATION_WRITES ||
           (traits & OPERATION_READS &&
            evidence_file(&evidence, PHASE_ENTRY, (int)operation->event.args[OPERATION_FD],
                          &file) &&
            (file.kind == FILE_REGULAR || file.kind == FILE_BLOCK_DEVICE));
}

void pending_abandon(struct trace *trace, const struct tracee *tracee, struct pending *pending)
{
    while (pending->by_key) {
        struct operation *operation = pending->by_key;

        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc) */
        if (has_surely_moved_bytes(operation) ||
            (!tracee && operation_traits(&operation->event) & OPERATION_SYNCS))
            emit_gap(trace, GAP_LOST_OPERATIONS);
        operation->event.head.flags = CALL_UNFINISHED;
        if (tracee)
            operation_report(trace, tracee, operation, 0);
        pending_remove(pending, operation);
    }
}

void pending_free(struct pending *pending)
{
    while (pending->by_key)
        pending_remove(pending, pending->by_key); /* NOLINT(clang-analyzer-unix.Malloc) */
}
