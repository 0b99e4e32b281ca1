/* A recording: a header, then the events of one stream. All of it is little-endian. It is only ever
 * appended to, so it can go through a pipe, and one that was cut off is good up to its last whole
 * block. Checksums are CRC-32C.
 *
 * New kinds of events, chunks and properties need no new version, since readers skip them. */
#ifndef SCTRACE_RECORDING_H
#define SCTRACE_RECORDING_H

#include "sctrace/event.h"

/* The first byte is not text, so that no tool takes the file for some. */
#define RECORDING_MAGIC "\211SCTRACE"

enum { RECORDING_MAGIC_SIZE = 8, RECORDING_VERSION = 2 };
enum { RECORDING_MAX_BLOCK = EVENT_MAX_SIZE + (1 << 20) };

/* The same in every version. */
struct recording_header {
    char magic[RECORDING_MAGIC_SIZE];
    uint32_t version;
    uint32_t checksum; /* of the fields above */
};

/* From version 2. One Zstandard frame follows, which holds whole events. The time of each is given
 * as the difference from the one before it in the block, modulo 2^64. */
struct recording_block {
    uint32_t size; /* of the events */
    uint32_t packed_size;
    uint32_t packed_checksum;
    uint32_t checksum; /* of the fields above, so that a damaged size cannot pass for a cut */
};

/* Version 1 has no blocks, and this before each event. */
struct recording_frame {
    /* The event's size with every bit flipped. Without it, a damaged size that points beyond the
     * end of the file would pass for a file that was cut off. */
    uint32_t inverted_size;
    uint32_t checksum; /* of the whole event, which follows */
};

#endif
