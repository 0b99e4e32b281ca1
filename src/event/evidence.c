#include "event/evidence.h"

#include "base/array.h"

enum {
    /* Most strings are short, so a first read of this much usually finds the end. */
    STRING_FIRST_READ = 256,
    /* Memory leaves this much of an event to the files and to the call itself. */
    MEMORY_BUDGET = EVENT_MAX_SIZE - (2 << 20),
    FILE_BUDGET = EVENT_MAX_SIZE - (1 << 20),
};

struct evidence evidence_of_call(const struct event_call *call)
{
    return (struct evidence){.chunks = (const char *)(call + 1),
                             .size = call->head.size - sizeof *call};
}

struct evidence evidence_to_capture(struct buffer *store, const struct probe *probe,
                                    enum phase phase)
{
    return (struct evidence){
        .chunks = store->data, .size = store->size, .probe = probe, .store = store, .phase = phase};
}

static bool can_probe(const struct evidence *evidence, enum phase phase)
{
    return evidence->probe && evidence->phase == phase;
}

/* Returns the chunk at the cursor and moves on, round and round. */
static const struct chunk *next_chunk(struct evidence *evidence, size_t *visited)
{
    if (*visited >= evidence->size)
        return NULL;
    if (evidence->cursor >= evidence->size)
        evidence->cursor = 0;
    const struct chunk *chunk = (const void *)(evidence->chunks + evidence->cursor);
    size_t step = align_up(chunk->size, EVENT_ALIGNMENT);

    evidence->cursor += step;
    *visited += step;
    return chunk;
}

static void *begin_chunk(struct evidence *evidence, size_t room)
{
    void *chunk = buffer_reserve(evidence->store, room + EVENT_ALIGNMENT);

    evidence->chunks = evidence->store->data;
    return chunk;
}

static void end_chunk(struct evidence *evidence, struct chunk *chunk)
{
    size_t padded = align_up(chunk->size, EVENT_ALIGNMENT);

    memset((char *)chunk + chunk->size, 0, padded - chunk->size);
    evidence->store->size += padded;
    evidence->size = evidence->cursor = evidence->store->size;
}

/* What one chunk can say about `size` bytes, or about a string that ends within them. */
static struct fetched answer(const struct chunk_memory *chunk, uint64_t address, size_t size,
                             bool string)
{
    size_t held = chunk->head.size - sizeof *chunk;
    uint64_t offset = address - chunk->address;

    if (offset > held)
        return (struct fetched){.status = FETCH_MISSING};
    struct fetched found = {chunk->bytes + offset, MIN(held - offset, size), FETCH_WHOLE,
                            chunk->head.flags & MEMORY_HAS_GAPS};
    const uint8_t *nul = string ? memchr(found.bytes, '\0', found.size) : NULL;

    if (nul)
        found.size = (size_t)(nul - found.bytes);
    else if (found.size < size)
        found.status = chunk->head.flags & MEMORY_FAULTED ? FETCH_FAULTED : FETCH_MISSING;
    else if (string)
        found.status = FETCH_CUT;
    return found;
}

static const struct chunk_memory *capture_memory(struct evidence *evidence, uint64_t address,
                                                 size_t size, bool string)
{
    const struct probe *probe = evidence->probe;
    struct chunk_memory *chunk;
    size_t held = 0;
    bool faulted = false;

    size = MIN(size, MEMORY_BUDGET - evidence->size);
    for (size_t step = string ? STRING_FIRST_READ : size;; step *= 4) {
        size_t asked = MIN(step, size - held);

        chunk = begin_chunk(evidence, sizeof *chunk + held + asked);
        size_t got = probe->read(probe->context, address + held, chunk->bytes + held, asked);
        const uint8_t *nul = string ? memchr(chunk->bytes + held, '\0', got) : NULL;

        held = nul ? (size_t)(nul - chunk->bytes) + 1 : held + got;
        faulted = !nul && got < asked;
        if (nul || faulted || held == size)
            break;
    }
    chunk->head = (struct chunk){(uint32_t)(sizeof *chunk + held), CHUNK_MEMORY,
                                 (uint8_t)evidence->phase, faulted ? MEMORY_FAULTED : 0};
    chunk->address = address;
    end_chunk(evidence, &chunk->head);
    return chunk;
}

static struct fetched fetch(struct evidence *evidence, enum phase phase, uint64_t address,
                            size_t size, bool string)
{
    /* Searching all that was captured so far would make a long list of strings quadratic. */
    enum { SEARCH_BEFORE_PROBING = 16 << 10 };
    struct fetched best = {.bytes = (const uint8_t *)"",
                           .status = size ? FETCH_MISSING : FETCH_WHOLE};
    bool live = can_probe(evidence, phase) && evidence->probe->read;
    size_t visited = 0;

    if (size == 0 || (live && evidence->size >= MEMORY_BUDGET))
        return best;
    for (const struct chunk *chunk;
         (!live || visited < SEARCH_BEFORE_PROBING) && (chunk = next_chunk(evidence, &visited));) {
        if (chunk->kind != CHUNK_MEMORY || chunk->phase != phase)
            continue;
        struct fetched found = answer((const void *)chunk, address, size, string);

        if (found.status != FETCH_MISSING) {
            evidence->cursor = (size_t)((const char *)chunk - evidence->chunks);
            if (found.status == FETCH_FAULTED)
                evidence_mark(evidence, &chunk->flags, 1, MARK_READ);
            return found;
        }
        if (found.size > best.size)
            best = found;
    }
    return live ? answer(capture_memory(evidence, address, size, string), address, size, string)
                : best;
}

struct fetched evidence_bytes(struct evidence *evidence, enum phase phase, uint64_t address,
                              size_t size)
{
    struct fetched found = fetch(evidence, phase, address, size, false);

    evidence_mark(evidence, found.bytes, found.size, MARK_READ);
    return found;
}

struct fetched evidence_peek(struct evidence *evidence, enum phase phase, uint64_t address,
                             size_t size)
{
    struct fetched found = fetch(evidence, phase, address, size, false);

    evidence_mark(evidence, found.bytes, found.size, MARK_ASKED);
    return found;
}

struct fetched evidence_string(struct evidence *evidence, enum phase phase, uint64_t address,
                               size_t limit)
{
    /* One byte more tells a string of just that length from a longer one. */
    struct fetched found = fetch(evidence, phase, address, MIN(limit, EVENT_MAX_SIZE) + 1, true);

    evidence_mark(evidence, found.bytes, found.size + (found.status == FETCH_WHOLE), MARK_TESTED);
    found.size = MIN(found.size, limit);
    if (found.status != FETCH_FAULTED)
        evidence_mark(evidence, found.bytes, found.size, MARK_READ);
    return found;
}

bool evidence_copy(struct evidence *evidence, enum phase phase, uint64_t address, void *out,
                   size_t size)
{
    struct fetched found = fetch(evidence, phase, address, size, false);

    if (found.status != FETCH_WHOLE)
        return false;
    evidence_mark(evidence, found.bytes, size, MARK_READ);
    memcpy(out, found.bytes, size);
    return true;
}

void evidence_mark_alike(struct evidence *evidence, const void *bytes, const void *others,
                         size_t size)
{
    for (size_t i = 0; evidence->marks && i < size; i++)
        evidence->marks[(const char *)bytes + i - evidence->chunks] |=
            evidence->marks[(const char *)others + i - evidence->chunks];
}

void evidence_add_file(struct evidence *evidence, int fd, const struct file_facts *facts)
{
    size_t path_size = MIN(facts->path_size, UINT16_MAX);
    size_t size = sizeof(struct chunk_file) + path_size + facts->endpoints_size;
    struct chunk_file *chunk = begin_chunk(evidence, size);

    *chunk = (struct chunk_file){
        .head = {(uint32_t)size, CHUNK_FILE, (uint8_t)evidence->phase, facts->flags},
        .fd = fd,
        .kind = (uint16_t)facts->kind,
        .path_size = (uint16_t)path_size,
        .inode = facts->inode,
        .device_major = facts->device_major,
        .device_minor = facts->device_minor,
    };
    if (path_size)
        memcpy(chunk->text, facts->path, path_size);
    if (facts->endpoints_size)
        memcpy(chunk->text + path_size, facts->endpoints, facts->endpoints_size);
    end_chunk(evidence, &chunk->head);
}

static struct file_facts facts_in_chunk(const struct chunk_file *chunk)
{
    return (struct file_facts){
        .kind = chunk->kind,
        .flags = chunk->head.flags,
        .inode = chunk->inode,
        .device_major = chunk->device_major,
        .device_minor = chunk->device_minor,
        .path = chunk->text,
        .path_size = chunk->path_size,
        .endpoints = chunk->text + chunk->path_size,
        .endpoints_size = chunk->head.size - sizeof *chunk - chunk->path_size,
    };
}

bool evidence_file(struct evidence *evidence, enum phase phase, int fd, struct file_facts *facts)
{
    size_t visited = 0;

    for (const struct chunk *chunk; (chunk = next_chunk(evidence, &visited));) {
        const struct chunk_file *file = (const void *)chunk;

        if (chunk->kind == CHUNK_FILE && chunk->phase == phase && file->fd == fd) {
            *facts = facts_in_chunk(file);
            return true;
        }
    }
    *facts = (struct file_facts){0};
    if (!can_probe(evidence, phase) || evidence->size >= FILE_BUDGET ||
        !evidence->probe->describe(evidence->probe->context, fd, facts))
        return false;
    evidence_add_file(evidence, fd, facts);
    return true;
}

const struct chunk *evidence_chunk(struct evidence *evidence, enum chunk_kind kind)
{
    const struct chunk *chunk;
    size_t visited = 0;

    while ((chunk = next_chunk(evidence, &visited)) && chunk->kind != kind) {
    }
    return chunk;
}

void evidence_add_cause(struct evidence *evidence, const struct chunk_cause *cause,
                        const struct buffer *culprit, const struct buffer *detail)
{
    uint16_t culprit_size = (uint16_t)MIN(culprit->size, UINT16_MAX);
    size_t size = sizeof *cause + culprit_size + detail->size;
    struct chunk_cause *chunk = begin_chunk(evidence, size);

    *chunk = *cause;
    chunk->culprit_size = culprit_size;
    chunk->head = (struct chunk){(uint32_t)size, CHUNK_CAUSE, (uint8_t)evidence->phase, 0};
    if (culprit->size)
        memcpy(chunk->text, culprit->data, culprit_size);
    if (detail->size)
        memcpy(chunk->text + culprit_size, detail->data, detail->size);
    end_chunk(evidence, &chunk->head);
}

static bool chunk_is_sound(const struct chunk *chunk)
{
    const struct chunk_cause *cause = (const void *)chunk;
    const struct chunk_file *file = (const void *)chunk;

    if (chunk->kind == CHUNK_MEMORY)
        return chunk->size >= sizeof(struct chunk_memory);
    if (chunk->kind == CHUNK_DISK)
        return chunk->size >= sizeof(struct chunk_disk);
    if (chunk->kind == CHUNK_FILE)
        return chunk->size >= sizeof *file && file->path_size <= chunk->size - sizeof *file;
    if (chunk->kind == CHUNK_CAUSE)
        return chunk->size >= sizeof *cause && cause->culprit_size <= chunk->size - sizeof *cause;
    return chunk->size >= sizeof *chunk;
}

bool evidence_chunks_are_sound(const char *chunks, size_t size)
{
    for (size_t at = 0; at < size;) {
        const struct chunk *chunk = (const void *)(chunks + at);

        if (chunk->size > size - at || !chunk_is_sound(chunk))
            return false;
        at += align_up(chunk->size, EVENT_ALIGNMENT);
    }
    return true;
}

bool evidence_is_sound(const struct event_call *call)
{
    return call->head.size >= sizeof *call && call->head.size % EVENT_ALIGNMENT == 0 &&
           evidence_chunks_are_sound((const char *)(call + 1), call->head.size - sizeof *call);
}
