/* The requests of io_submit. Their completions are read from the context's ring, since a program
 * may take them from there without a call. */
#ifndef TRACER_OPERATIONS_AIO_H
#define TRACER_OPERATIONS_AIO_H

#include "tracer/operations/pending.h"

struct aio_context {
    uint64_t ring; /* the context's id is its address */
    uint32_t seen; /* the index of the next completion */
    struct pending pending;
};

/* Fails if there is no such context. */
bool aio_open(const struct tracee *tracee, uint64_t id, struct aio_context *context);
/* At the entry of io_submit, and at its exit. */
void aio_submit(struct trace *trace, struct tracee *tracee, struct aio_context *context);
void aio_drop_refused(const struct tracee *tracee, struct aio_context *context);
void aio_harvest(struct trace *trace, const struct tracee *tracee, struct aio_context *context);

#endif
