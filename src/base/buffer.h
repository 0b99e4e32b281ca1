/* A growing array of bytes. A zeroed buffer is empty and ready. Adding may move the data. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

/* For a local variable that frees itself: `SCOPED_BUFFER text = {0};`. */
#define SCOPED_BUFFER __attribute__((cleanup(buffer_free))) struct buffer

void buffer_free(struct buffer *buffer);
void buffer_grow(struct buffer *buffer, size_t extra);

/* Returns room for `extra` bytes at the end, and leaves the size as it is. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (!buffer->data || buffer->capacity - buffer->size < extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
}

static inline void buffer_add_char(struct buffer *buffer, char character)
{
    *buffer_reserve(buffer, 1) = character;
    buffer->size++;
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_repeated(struct buffer *buffer, char character, size_t count);
void buffer_add_unsigned(struct buffer *buffer, uint64_t value);
void buffer_add_signed(struct buffer *buffer, int64_t value);
/* Lower-case digits with no prefix, zero-padded to `width`. The base is at most 16. */
void buffer_add_digits(struct buffer *buffer, uint64_t value, unsigned base, size_t width);
void buffer_add_format(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The contents as a C string. Its NUL is not counted in the size. */
char *buffer_text(struct buffer *buffer);

#endif
