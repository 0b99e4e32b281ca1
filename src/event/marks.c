#include "event/marks.h"

#include "base/array.h"
#include "base/vector.h"

#include <stdlib.h>

/* The memory of one chunk. */
struct extent {
    uint64_t address;
    uint8_t *marks;
    uint32_t size;
    uint8_t phase;
};

static const struct chunk *chunk_at(const struct evidence *evidence, size_t offset)
{
    return offset < evidence->size ? (const void *)(evidence->chunks + offset) : NULL;
}

static size_t chunk_room(const struct chunk *chunk)
{
    return align_up(chunk->size, EVENT_ALIGNMENT);
}

static struct extent extent_at(const struct evidence *evidence, size_t offset)
{
    const struct chunk_memory *chunk = (const void *)(evidence->chunks + offset);

    return (struct extent){chunk->address, evidence->marks + offset + sizeof *chunk,
                           chunk->head.size - (uint32_t)sizeof *chunk, chunk->head.phase};
}

bool marks_cover_all(const struct evidence *evidence)
{
    const struct chunk *chunk;

    for (size_t at = 0; (chunk = chunk_at(evidence, at)); at += chunk_room(chunk)) {
        if (chunk->kind != CHUNK_MEMORY)
            continue;
        struct extent extent = extent_at(evidence, at);

        for (size_t i = 0; i < extent.size; i++)
            if (extent.marks[i] != MARK_READ)
                return false;
    }
    return true;
}

static int compare_extents(const void *first, const void *second)
{
    const struct extent *a = first;
    const struct extent *b = second;

    if (a->phase != b->phase)
        return a->phase - b->phase;
    return (a->address > b->address) - (a->address < b->address);
}

/* The extents are in order, and together cover `size` bytes without a gap. */
static void unite_marks(const struct extent *first, const struct extent *end, size_t size)
{
    SCOPED_BUFFER room = {0};
    uint8_t *united = memset(buffer_reserve(&room, size), MARK_NONE, size);

    for (const struct extent *each = first; each < end; each++)
        for (size_t i = 0; i < each->size; i++)
            united[each->address - first->address + i] |= each->marks[i];
    for (const struct extent *each = first; each < end; each++)
        for (size_t i = 0; i < each->size; i++)
            if (each->marks[i])
                each->marks[i] = united[each->address - first->address + i];
}

/* A later question may be answered from any chunk that has its address, so where chunks overlap,
 * each must keep what was read of the others. */
static void share_marks(const struct evidence *evidence)
{
    SCOPED VECTOR(struct extent) list = {0};
    const struct chunk *chunk;

    for (size_t at = 0; (chunk = chunk_at(evidence, at)); at += chunk_room(chunk)) {
        if (chunk->kind != CHUNK_MEMORY)
            continue;
        struct extent extent = extent_at(evidence, at);

        vector_add(&list, extent);
    }
    struct extent *extents = list.items;
    size_t count = list.count;

    if (count > 1)
        qsort(extents, count, sizeof *extents, compare_extents);
    for (size_t next = 0; next < count;) {
        const struct extent *first = &extents[next];
        uint64_t size = first->size;

        while (++next < count && extents[next].phase == first->phase &&
               extents[next].address - first->address < size)
            size = MAX(size, extents[next].address - first->address + extents[next].size);
        if (extents + next - first > 1)
            unite_marks(first, extents + next, size);
    }
}

static void copy_run(const struct chunk_memory *chunk, const uint8_t *marks, size_t start,
                     size_t end, struct buffer *out)
{
    bool is_last = sizeof *chunk + end == chunk->head.size;
    unsigned flags = is_last ? chunk->head.flags : chunk->head.flags & MEMORY_HAS_GAPS;

    for (size_t i = start; i < end; i++)
        flags |= marks[i] == MARK_READ ? 0 : MEMORY_HAS_GAPS;
    struct chunk_memory head = {
        {(uint32_t)(sizeof head + end - start), CHUNK_MEMORY, chunk->head.phase, (uint16_t)flags},
        chunk->address + start};
    size_t padded = align_up(end - start, EVENT_ALIGNMENT);

    buffer_add(out, &head, sizeof head);
    uint8_t *bytes = memset(buffer_reserve(out, padded), 0, padded);

    for (size_t i = start; i < end; i++)
        bytes[i - start] = marks_keep_byte(chunk->bytes[i], marks[i]);
    out->size += padded;
}

static void copy_memory(const struct evidence *evidence, size_t offset, struct buffer *out)
{
    /* A gap of this size pays for the head and the padding of the chunk after it. */
    enum { LEAST_GAP = sizeof(struct chunk_memory) + EVENT_ALIGNMENT };
    const struct chunk_memory *chunk = (const void *)(evidence->chunks + offset);
    struct extent extent = extent_at(evidence, offset);
    /* A reader that met the fault after the last byte has marked the flags. */
    bool faulted = evidence->marks[offset + offsetof(struct chunk, flags)];
    size_t start = 0;
    size_t end = 0;
    bool begun = false;

    for (size_t at = 0; at <= extent.size; at++) {
        if (at < extent.size ? !extent.marks[at] : !faulted)
            continue;
        if (begun && at - end >= LEAST_GAP) {
            copy_run(chunk, extent.marks, start, end, out);
            begun = false;
        }
        start = begun ? start : at;
        end = MIN(at + 1, extent.size);
        begun = true;
    }
    if (begun)
        copy_run(chunk, extent.marks, start, end, out);
}

void marks_copy_chunks(struct evidence *evidence, struct buffer *out)
{
    const struct chunk *chunk;

    share_marks(evidence);
    for (size_t at = 0; (chunk = chunk_at(evidence, at)); at += chunk_room(chunk)) {
        if (chunk->kind == CHUNK_MEMORY)
            copy_memory(evidence, at, out);
        else
            buffer_add(out, chunk, chunk_room(chunk));
    }
}
