/* Cuts a call's chunks down to the memory that their readers have marked (see enum byte_mark). */
#ifndef EVENT_MARKS_H
#define EVENT_MARKS_H

#include "event/evidence.h"

/* What is kept of a byte. */
static inline uint8_t marks_keep_byte(uint8_t byte, enum byte_mark mark)
{
    enum { NOT_ZERO = '?' };

    if (mark == MARK_READ)
        return byte;
    return mark == MARK_TESTED && byte ? NOT_ZERO : 0;
}

/* Whether every byte of memory has MARK_READ, so that there is nothing to cut. */
bool marks_cover_all(const struct evidence *evidence);

/* Adds the chunks to the buffer, in their order. Of memory, it adds a chunk for each run of marked
 * bytes; or, if that would take more room, for the runs together with the zeros between them. So
 * the chunks never grow. */
void marks_copy_chunks(struct evidence *evidence, struct buffer *out);

#endif
