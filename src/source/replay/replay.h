/* Reads a recording, which is untrusted, in memory that does not grow with the file. */
#ifndef SOURCE_REPLAY_REPLAY_H
#define SOURCE_REPLAY_REPLAY_H

#include "base/diagnostic.h"
#include "sctrace/event.h"

enum replay_status {
    REPLAY_EVENT,
    REPLAY_DONE,    /* after EVENT_END */
    REPLAY_CUT_OFF, /* every whole event has been given; the error holds the warning */
    REPLAY_DAMAGED, /* the error says where */
};

struct replay;

/* Null if the file cannot be read, is not a recording, or is of a later format. */
struct replay *replay_open(const char *path, struct error *error);

/* The event is sound: long enough for its kind, with a known ABI and with chunks that lie within
 * it. It is valid until the next call. The first one is EVENT_START. */
enum replay_status replay_next(struct replay *replay, const struct event **event,
                               struct error *error);

/* How many bytes have been read; and how many there are, or 0 if that is not known. */
uint64_t replay_offset(const struct replay *replay);
uint64_t replay_size(const struct replay *replay);

void replay_close(struct replay *replay);

#endif
