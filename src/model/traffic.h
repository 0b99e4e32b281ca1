/* The bytes that a call really moved, and the files at their ends. */
#ifndef MODEL_TRAFFIC_H
#define MODEL_TRAFFIC_H

#include "abi/call.h"
#include "event/evidence.h"

/* Bytes through one descriptor. */
struct transfer {
    int fd;
    bool outward;
    enum file_kind kind; /* at the call's entry */
    bool has_no_device;
    uint64_t bytes;
    /* Of those bytes, if the stream has WANT_FILE_KINDS: */
    uint64_t network_bytes;  /* to or from an address that is not loopback */
    uint64_t unplaced_bytes; /* of an Internet socket, with no address to tell by */
};

struct traffic {
    struct transfer ends[2];
    unsigned count; /* none for a call that failed, peeked, read an error queue or moves no bytes */
    bool incomplete; /* the lengths were in memory that could not be read */
};

/* Asks for all that counting bytes will need of the phase that the evidence is capturing. */
void traffic_capture(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence);

/* The row is null for an unknown call. */
void traffic_measure(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence, struct traffic *traffic);

/* Completes one that has its descriptor, direction and bytes. */
struct transfer traffic_through(const struct file_facts *file, struct transfer end);

/* The bytes that it moved, counted once if it has two ends. */
uint64_t traffic_bytes(const struct event_call *call, const struct call_row *row);

/* The descriptors that a call works on, whatever its result, with no bytes. A sync is outward. */
void traffic_find_ends(const struct event_call *call, const struct call_row *row,
                       struct traffic *traffic);

static inline bool traffic_syncs(const struct call_row *row)
{
    return row->classes & CLASS_IO && !(row->traits & (READS_BYTES | WRITES_BYTES | COPIES_BYTES));
}

/* Whether the file's bytes pass through the page cache, as far as its kind and path tell. */
bool traffic_is_cached(const struct file_facts *file);

#endif
