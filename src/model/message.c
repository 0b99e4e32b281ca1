#include "model/message.h"

#include <arpa/inet.h>

#include "base/array.h"

/* Every member of these structures takes one word, whether it fills it or not. */
enum { IOVEC_BASE, IOVEC_LENGTH, IOVEC_WORDS };
enum {
    MESSAGE_NAME,
    MESSAGE_NAME_SIZE,
    MESSAGE_BUFFERS,
    MESSAGE_BUFFER_COUNT,
    MESSAGE_WORDS = 7,
    BATCH_LENGTH = MESSAGE_WORDS,
    BATCH_WORDS,
};

enum { MOST_BUFFERS = 1024 }; /* the kernel refuses a longer vector */

static size_t word_size(enum abi abi)
{
    return abi == ABI_I386 ? sizeof(uint32_t) : sizeof(uint64_t);
}

static uint64_t load(struct evidence *evidence, const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;

    evidence_mark(evidence, bytes, size, MARK_READ);
    memcpy(&number, bytes, size);
    return number;
}

static uint64_t word_at(struct evidence *evidence, const uint8_t *words, enum abi abi, size_t index)
{
    return load(evidence, words + index * word_size(abi), word_size(abi));
}

static uint32_t int_at(struct evidence *evidence, const uint8_t *words, enum abi abi, size_t index)
{
    return (uint32_t)load(evidence, words + index * word_size(abi), sizeof(uint32_t));
}

static const uint8_t *fetch_words(struct evidence *evidence, enum abi abi, uint64_t address,
                                  size_t count)
{
    struct fetched found = evidence_peek(evidence, PHASE_EXIT, address, count * word_size(abi));

    return found.status == FETCH_WHOLE ? found.bytes : NULL;
}

static bool read_buffer(struct evidence *evidence, enum abi abi, struct iovecs vector, size_t index,
                        uint64_t *base, uint64_t *length)
{
    const uint8_t *words = vector.count > MOST_BUFFERS ? NULL
                                                       : fetch_words(evidence, abi, vector.address,
                                                                     vector.count * IOVEC_WORDS);

    if (!words)
        return false;
    *base = word_at(evidence, words, abi, index * IOVEC_WORDS + IOVEC_BASE);
    *length = word_at(evidence, words, abi, index * IOVEC_WORDS + IOVEC_LENGTH);
    return true;
}

bool iovecs_capacity(struct evidence *evidence, enum abi abi, struct iovecs vector,
                     uint64_t *capacity)
{
    uint64_t base;
    uint64_t length;

    *capacity = 0;
    for (size_t i = 0; i < vector.count; i++) {
        if (!read_buffer(evidence, abi, vector, i, &base, &length))
            return false;
        *capacity += MIN(length, UINT64_MAX - *capacity);
    }
    return true;
}

bool iovecs_copy(struct evidence *evidence, enum abi abi, struct iovecs vector, uint64_t offset,
                 void *out, size_t size)
{
    uint8_t *next = out;
    uint64_t base;
    uint64_t length;

    for (size_t i = 0; size && i < vector.count; i++) {
        if (!read_buffer(evidence, abi, vector, i, &base, &length))
            return false;
        uint64_t skipped = MIN(offset, length);
        size_t part = MIN(size, length - skipped);

        if (!evidence_copy(evidence, PHASE_EXIT, base + skipped, next, part))
            return false;
        offset -= skipped;
        next += part;
        size -= part;
    }
    return size == 0;
}

static struct message message_in(struct evidence *evidence, const uint8_t *words, enum abi abi)
{
    return (struct message){
        .name = word_at(evidence, words, abi, MESSAGE_NAME),
        .name_size = int_at(evidence, words, abi, MESSAGE_NAME_SIZE),
        .buffers = {word_at(evidence, words, abi, MESSAGE_BUFFERS),
                    word_at(evidence, words, abi, MESSAGE_BUFFER_COUNT)},
    };
}

bool message_read(struct evidence *evidence, enum abi abi, uint64_t address,
                  struct message *message)
{
    const uint8_t *words = fetch_words(evidence, abi, address, MESSAGE_WORDS);

    if (words)
        *message = message_in(evidence, words, abi);
    return words;
}

bool message_read_batch(struct evidence *evidence, enum abi abi, uint64_t address, uint64_t count,
                        struct messages *messages)
{
    const uint8_t *words =
        count > EVENT_MAX_SIZE ? NULL : fetch_words(evidence, abi, address, count * BATCH_WORDS);

    if (!words)
        return false;
    for (size_t i = 0; i < count; i++, words += BATCH_WORDS * word_size(abi)) {
        struct message message = message_in(evidence, words, abi);

        message.length = int_at(evidence, words, abi, BATCH_LENGTH);
        vector_add(messages, message);
    }
    return true;
}

static size_t address_size(const union socket_address *name)
{
    switch (name->local.sun_family) {
    case AF_INET:
        return offsetof(struct sockaddr_in, sin_zero);
    case AF_INET6:
        return offsetof(struct sockaddr_in6, sin6_scope_id);
    case AF_UNIX:
        return sizeof(sa_family_t) + strnlen(name->local.sun_path, sizeof name->local.sun_path);
    default:
        return sizeof(sa_family_t);
    }
}

bool message_read_address(struct evidence *evidence, enum phase phase, uint64_t address,
                          size_t size, union socket_address *name)
{
    struct fetched found = evidence_peek(evidence, phase, address, MIN(size, sizeof *name));

    if (found.status != FETCH_WHOLE)
        return false;
    memset(name, 0, sizeof *name);
    memcpy(name, found.bytes, found.size);
    evidence_mark(evidence, found.bytes, MIN(found.size, address_size(name)), MARK_READ);
    return true;
}

bool message_add_internet_address(const union socket_address *name, struct buffer *out)
{
    char text[INET6_ADDRSTRLEN];

    if (name->ipv4.sin_family == AF_INET)
        buffer_add_text(out, inet_ntop(AF_INET, &name->ipv4.sin_addr, text, sizeof text));
    else if (name->ipv6.sin6_family == AF_INET6)
        buffer_add_format(out, "[%s]",
                          inet_ntop(AF_INET6, &name->ipv6.sin6_addr, text, sizeof text));
    else
        return false;
    buffer_add_format(out, ":%u", ntohs(name->ipv4.sin_port));
    return true;
}
