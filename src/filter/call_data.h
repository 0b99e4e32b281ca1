/* The data that a call read from a descriptor or wrote to it, as it was at the call's exit. */
#ifndef FILTER_CALL_DATA_H
#define FILTER_CALL_DATA_H

#include "abi/call.h"
#include "event/evidence.h"

enum { NO_INDEX = -1 };

struct data_piece {
    int message;             /* its place in a batch of messages, or NO_INDEX */
    uint64_t message_pieces; /* how many buffers that message has */
    int buffer;              /* its place in a vector, or NO_INDEX */
    uint64_t size;           /* of what was moved; never 0 */
    struct fetched data;     /* as much of that as is known */
};

/* READS_BYTES if it may bring data from its descriptor into memory, and WRITES_BYTES if out. */
uint32_t call_data_directions(const struct call_row *row);
/* Which of them this call took. */
bool call_data_is_read(const struct event_call *call, const struct call_row *row,
                       struct evidence *evidence);

/* Visits each buffer that bytes were really moved through. With no visitor, it only asks the
 * evidence for them. The row has one of those directions. */
void call_data_visit(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence,
                     void (*visit)(void *context, const struct data_piece *piece), void *context);

#endif
