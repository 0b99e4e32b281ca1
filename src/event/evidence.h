/* The memory and files that a call referred to.
 *
 * Code that needs them is written once and runs twice. While the tracee is stopped, a probe answers
 * what is asked about that phase, and the answer is kept as a chunk. Later the same questions are
 * answered from the chunks alone. Whatever is returned is valid only until the next question. */
#ifndef EVENT_EVIDENCE_H
#define EVENT_EVIDENCE_H

#include "base/buffer.h"
#include "sctrace/event.h"

#include <stdbool.h>

struct file_facts {
    enum file_kind kind;
    uint16_t flags; /* enum file_flag */
    uint64_t inode;
    uint32_t device_major;
    uint32_t device_minor;
    const char *path; /* neither text has a NUL */
    size_t path_size;
    const char *endpoints;
    size_t endpoints_size;
};

struct probe {
    /* Returns how many bytes could be read, from the first. Null if the memory is no longer there.
     */
    size_t (*read)(void *context, uint64_t address, void *out, size_t size);
    /* Returns whether the descriptor is open. */
    bool (*describe)(void *context, int fd, struct file_facts *facts);
    void *context;
};

/* What a reader has made of a byte. Each includes the one before it, so marks combine by OR. */
enum byte_mark {
    MARK_NONE = 0,
    MARK_ASKED = 1,  /* it matters that the byte is there, but not what it is */
    MARK_TESTED = 3, /* only whether it is 0 matters */
    MARK_READ = 7,
};

struct evidence {
    const char *chunks;
    size_t size;
    size_t cursor;  /* questions tend to come in the order of the chunks */
    uint8_t *marks; /* null, or an enum byte_mark for each byte of the chunks: see filter/trim.h */
    const struct probe *probe; /* the rest is for capturing only */
    struct buffer *store;
    enum phase phase;
};

enum fetch_status {
    FETCH_WHOLE,   /* all that was asked for */
    FETCH_CUT,     /* a string that is longer than the limit */
    FETCH_FAULTED, /* the memory after these bytes, which may be none, was unreadable */
    FETCH_MISSING, /* the memory after these bytes, which may be none, was not captured */
};

struct fetched {
    const uint8_t *bytes;
    size_t size;
    enum fetch_status status;
    bool has_gaps; /* of the chunk that they are from: MEMORY_HAS_GAPS */
};

struct evidence evidence_of_call(const struct event_call *call);
struct evidence evidence_to_capture(struct buffer *store, const struct probe *probe,
                                    enum phase phase);

struct fetched evidence_bytes(struct evidence *evidence, enum phase phase, uint64_t address,
                              size_t size);
/* For a reader that needs only some of the bytes. It must mark those, or a recording has zeros. */
struct fetched evidence_peek(struct evidence *evidence, enum phase phase, uint64_t address,
                             size_t size);
/* At most `limit` bytes of a C string, without its NUL. */
struct fetched evidence_string(struct evidence *evidence, enum phase phase, uint64_t address,
                               size_t limit);
/* All of the bytes or nothing. */
bool evidence_copy(struct evidence *evidence, enum phase phase, uint64_t address, void *out,
                   size_t size);
bool evidence_file(struct evidence *evidence, enum phase phase, int fd, struct file_facts *facts);
/* For a kind that a call has at most one of. Null if it has none. */
const struct chunk *evidence_chunk(struct evidence *evidence, enum chunk_kind kind);

/* Bytes that do not lie in the chunks are ignored. */
static inline void evidence_mark(struct evidence *evidence, const void *bytes, size_t size,
                                 enum byte_mark mark)
{
    size_t offset = (uintptr_t)bytes - (uintptr_t)evidence->chunks;

    if (!evidence->marks || offset >= evidence->size)
        return;
    for (uint8_t *at = evidence->marks + offset; size--; at++)
        *at |= (uint8_t)mark;
}

/* Gives the bytes the marks that the others have. Both lie in the chunks. */
void evidence_mark_alike(struct evidence *evidence, const void *bytes, const void *others,
                         size_t size);

/* While capturing. The head and the culprit's size are filled in here. */
void evidence_add_file(struct evidence *evidence, int fd, const struct file_facts *facts);
void evidence_add_cause(struct evidence *evidence, const struct chunk_cause *cause,
                        const struct buffer *culprit, const struct buffer *detail);

/* Whether the chunks of an untrusted call lie within it. Nothing above checks that again. */
bool evidence_is_sound(const struct event_call *call);
/* The size is a multiple of EVENT_ALIGNMENT. */
bool evidence_chunks_are_sound(const char *chunks, size_t size);

#endif
