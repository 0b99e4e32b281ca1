/* What is left of a call that has moved only part of its data, and the calls that move the rest. */
#ifndef TRACER_CORE_TRANSFER_H
#define TRACER_CORE_TRANSFER_H

#include "tracer/core/trace.h"

struct transfer {
    const struct call_row *row;
    struct event_call call;
    uint64_t done;   /* what the call is to return: bytes, or messages of a batch */
    uint64_t wanted; /* in all, if that is less than it has room for; or 0 */
    int64_t error;   /* what it is to return instead; or 0 */
};

/* One call, which moves one stretch of the rest. */
struct piece {
    enum call_id id;
    uint64_t args[CALL_MAX_ARGS];
    uint64_t size;
    uint64_t length_address; /* of the batch's message that it continues; or 0 */
    uint64_t next_iovec;     /* these two are as in struct snippet_piece */
    uint64_t iovecs_end;
};

/* Whether waking a thread that sleeps in this call could make it return short. */
bool transfer_may_be_cut(const struct call_row *row, const struct event_call *call);

/* From its arguments and its result alone. */
bool transfer_may_be_short(const struct event_call *call);

/* Given a call that has returned. False unless it would have gone on by itself. */
bool transfer_begin(const struct tracee *tracee, const struct event_call *call,
                    struct transfer *transfer);
/* False if nothing is left. */
bool transfer_next_piece(const struct tracee *tracee, const struct transfer *transfer,
                         struct piece *piece);
/* Takes in a piece's result, and returns whether to go on. */
bool transfer_advance(const struct tracee *tracee, struct transfer *transfer,
                      const struct piece *piece, int64_t result);
/* After transfer_advance has returned false: whether the result is that of an interrupted piece. */
bool transfer_was_cut(const struct transfer *transfer, int64_t result);

#endif
