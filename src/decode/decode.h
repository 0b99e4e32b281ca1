/* Decoding a call: the same walk over its row captures its memory, and later writes it out. */
#ifndef DECODE_DECODE_H
#define DECODE_DECODE_H

#include "base/buffer.h"
#include "event/evidence.h"

enum { DECODE_NO_LIMIT = INT32_MAX };

/* What is shown of the file behind a descriptor. */
enum file_detail {
    DETAIL_PATH = 1 << 0,
    DETAIL_SOCKET = 1 << 1,
    DETAIL_DEVICE = 1 << 2,
    DETAIL_PIDFD = 1 << 3,
    DETAIL_EVENTFD = 1 << 4,
    DETAIL_SIGNALFD = 1 << 5,
};

struct call_row;
struct model;

/* How much of a call to capture or show. */
struct decode_depth {
    uint32_t string_limit; /* bytes of each buffer, and elements of each array unless verbose */
    bool verbose;          /* whole structures and arrays */
    bool paths;            /* the file behind each descriptor */
    bool raw;              /* only the registers */
    bool shallow;          /* no memory but strings and data */
    /* The rest is for showing only. */
    uint32_t file_details; /* enum file_detail; with none, paths alone are shown */
    /* If set, gives the name of the task with that id, or null. */
    const char *(*name_of_task)(const struct model *model, int32_t tid);
    const struct model *model;
    /* If set, the ids are those of an inner pid namespace. Gives the tracer's id for one, or 0. */
    int32_t (*find_outer_id)(const void *viewer, int32_t id);
    const void *viewer;
    bool outer_ids; /* show those too */
};

/* Replaces the arguments of i386's socketcall and ipc with those of the call that they stand for,
 * and sets its subcall. Leaves any other call as it is. */
void decode_unpack_subcall(struct event_call *call, struct evidence *evidence);

/* Asks for all that the listing will need of the phase that the evidence is capturing. Only the
 * fixed part of the call is read, and at entry it has the flag CALL_UNFINISHED. */
void decode_capture(const struct event_call *call, struct evidence *evidence,
                    const struct decode_depth *depth);

/* Marks the bytes that the listing shows or goes by, in evidence that has marks. */
void decode_mark(const struct event_call *call, const struct call_row *row,
                 struct evidence *evidence, const struct decode_depth *depth);
/* Likewise, in an enum byte_mark for each byte of the siginfo. */
void decode_mark_signal(const struct event_signal *signal, uint8_t *marks);

/* How many of the registers some form of the call takes. The row is null for an unknown call. */
size_t decode_count_registers(const struct call_row *row, enum abi abi);

struct emitter;

/* Emits the siginfo under the key "info". Calls are emitted through decode/walk.h. */
void decode_signal_info(const struct event_signal *signal, const struct decode_depth *depth,
                        struct emitter *out);

#endif
