#include "base/json.h"

#include "base/escape.h"

#include <math.h>

static void begin_suffixed(struct buffer *out, const char *key, const char *suffix)
{
    if (out->size) {
        char last = out->data[out->size - 1];

        if (last != '{' && last != '[' && last != '\n')
            buffer_add_char(out, ',');
    }
    if (!key)
        return;
    buffer_add_char(out, '"');
    buffer_add_text(out, key);
    buffer_add_text(out, suffix);
    buffer_add_text(out, "\":");
}

static void begin_value(struct buffer *out, const char *key)
{
    begin_suffixed(out, key, "");
}

void json_open_object(struct buffer *out, const char *key)
{
    begin_value(out, key);
    buffer_add_char(out, '{');
}

void json_close_object(struct buffer *out)
{
    buffer_add_char(out, '}');
}

void json_open_array(struct buffer *out, const char *key)
{
    begin_value(out, key);
    buffer_add_char(out, '[');
}

void json_close_array(struct buffer *out)
{
    buffer_add_char(out, ']');
}

void json_null(struct buffer *out, const char *key)
{
    begin_value(out, key);
    buffer_add_text(out, "null");
}

void json_boolean(struct buffer *out, const char *key, bool value)
{
    begin_value(out, key);
    buffer_add_text(out, value ? "true" : "false");
}

void json_signed(struct buffer *out, const char *key, int64_t value)
{
    begin_value(out, key);
    buffer_add_signed(out, value);
}

void json_unsigned(struct buffer *out, const char *key, uint64_t value)
{
    begin_value(out, key);
    buffer_add_unsigned(out, value);
}

void json_real(struct buffer *out, const char *key, double value)
{
    begin_value(out, key);
    if (isfinite(value))
        buffer_add_format(out, "%.9g", value);
    else
        buffer_add_text(out, "null");
}

void json_text(struct buffer *out, const char *key, const char *text)
{
    json_bytes(out, key, text, strlen(text));
}

static bool is_utf8(const uint8_t *bytes, size_t size)
{
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t code_point;

        length = bytes[at] < 0x80 ? 1 : utf8_decode(bytes + at, size - at, &code_point);
        if (length == 0)
            return false;
    }
    return true;
}

/* Beyond what JSON demands: whatever could drive a terminal or split a line. */
static bool needs_escape(uint32_t code_point)
{
    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0) ||
           (code_point >= 0x2028 && code_point <= 0x202e) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

static void add_string(struct buffer *out, const uint8_t *bytes, size_t size)
{
    static const char special[] = "\"\\\n\t\r";

    buffer_add_char(out, '"');
    for (size_t at = 0; at < size;) {
        uint32_t code_point;
        size_t length = utf8_decode(bytes + at, size - at, &code_point);
        const char *found = memchr(special, bytes[at], sizeof special - 1);

        if (found) {
            buffer_add_char(out, '\\');
            buffer_add_char(out, "\"\\ntr"[found - special]);
        } else if (length == 0 || needs_escape(code_point)) {
            buffer_add_text(out, "\\u");
            buffer_add_digits(out, length ? code_point : 0xfffd, 16, 4);
        } else {
            buffer_add(out, bytes + at, length);
        }
        at += length ? length : 1;
    }
    buffer_add_char(out, '"');
}

static void add_with_hex(struct buffer *out, const char *key, const uint8_t *bytes, size_t size)
{
    begin_value(out, key);
    add_string(out, bytes, size);
    begin_suffixed(out, key, "_hex");
    buffer_add_char(out, '"');
    for (size_t i = 0; i < size; i++)
        buffer_add_digits(out, bytes[i], 16, 2);
    buffer_add_char(out, '"');
}

void json_bytes(struct buffer *out, const char *key, const void *bytes, size_t size)
{
    if (is_utf8(bytes, size)) {
        begin_value(out, key);
        add_string(out, bytes, size);
    } else if (key) {
        add_with_hex(out, key, bytes, size);
    } else {
        json_open_object(out, NULL);
        add_with_hex(out, "text", bytes, size);
        json_close_object(out);
    }
}
