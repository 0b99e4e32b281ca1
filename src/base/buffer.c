#include "base/buffer.h"

#include "base/array.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 64, MAX_DIGITS = 64 };

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_grow(struct buffer *buffer, size_t extra)
{
    if (extra > SIZE_MAX / 2 - buffer->size)
        memory_exhausted();
    buffer->capacity = MAX(MAX(2 * buffer->capacity, buffer->size + extra), FIRST_CAPACITY);
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

void buffer_add_repeated(struct buffer *buffer, char character, size_t count)
{
    memset(buffer_reserve(buffer, count), character, count);
    buffer->size += count;
}

static inline void add_digits(struct buffer *buffer, uint64_t value, unsigned base, size_t width)
{
    char digits[MAX_DIGITS];
    size_t count = 0;

    do {
        digits[sizeof digits - ++count] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    if (width > count)
        buffer_add_repeated(buffer, '0', width - count);
    buffer_add(buffer, digits + sizeof digits - count, count);
}

void buffer_add_digits(struct buffer *buffer, uint64_t value, unsigned base, size_t width)
{
    /* A constant base spares the divisions. */
    if (base == 10)
        add_digits(buffer, value, 10, width);
    else if (base == 16)
        add_digits(buffer, value, 16, width);
    else
        add_digits(buffer, value, base, width);
}

void buffer_add_unsigned(struct buffer *buffer, uint64_t value)
{
    if (value < 10)
        buffer_add_char(buffer, (char)('0' + value));
    else
        add_digits(buffer, value, 10, 0);
}

void buffer_add_signed(struct buffer *buffer, int64_t value)
{
    if (value < 0)
        buffer_add_char(buffer, '-');
    buffer_add_unsigned(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void buffer_add_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length <= 0)
        return;
    va_start(arguments, format);
    vsnprintf(buffer_reserve(buffer, (size_t)length + 1), (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->size += (size_t)length;
}

char *buffer_text(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}
