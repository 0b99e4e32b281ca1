#include "decode/quote.h"

#include "base/escape.h"

static bool is_printable(uint8_t byte)
{
    return byte >= ' ' && byte <= '~';
}

static bool has_letter(uint8_t byte)
{
    return byte >= '\t' && byte <= '\r';
}

static bool is_plain_text(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (!is_printable(bytes[i]) && !has_letter(bytes[i]))
            return false;
    return true;
}

/* As short as it can be without swallowing a digit that follows. */
static char *put_octal(char *to, uint8_t byte, bool before_digit)
{
    if (before_digit || byte >= 0100)
        *to++ = (char)('0' + (byte >> 6));
    if (before_digit || byte >= 010)
        *to++ = (char)('0' + (byte >> 3 & 7));
    *to++ = (char)('0' + (byte & 7));
    return to;
}

static char *put_hex(char *to, uint8_t byte)
{
    static const char digits[] = "0123456789abcdef";

    *to++ = 'x';
    *to++ = digits[byte >> 4];
    *to++ = digits[byte & 0xf];
    return to;
}

void quote_add(struct buffer *out, const void *text, size_t size, enum hex_style style,
               bool in_angles)
{
    const uint8_t *bytes = text;
    bool all_hex = style == HEX_ALWAYS || (style == HEX_BINARY_TEXT && !is_plain_text(bytes, size));
    char *to = buffer_reserve(out, size * ESCAPE_MAX_GROWTH);

    for (size_t i = 0; i < size; i++) {
        uint8_t byte = bytes[i];

        if (!all_hex && is_printable(byte) && !(in_angles && (byte == '<' || byte == '>'))) {
            if (byte == '"' || byte == '\\')
                *to++ = '\\';
            *to++ = (char)byte;
            continue;
        }
        *to++ = '\\';
        if (!all_hex && has_letter(byte))
            *to++ = "tnvfr"[byte - '\t'];
        else if (all_hex || style == HEX_ESCAPES)
            to = put_hex(to, byte);
        else
            to = put_octal(to, byte, i + 1 < size && bytes[i + 1] >= '0' && bytes[i + 1] <= '7');
    }
    out->size = (size_t)(to - out->data);
}

void quote_add_endpoints(struct buffer *out, const char *text, size_t size, enum hex_style style)
{
    const char *first = memchr(text, '"', size);
    const char *last = memrchr(text, '"', size);

    if (first == last) {
        quote_add(out, text, size, HEX_NEVER, false);
        return;
    }
    quote_add(out, text, (size_t)(first - text), HEX_NEVER, false);
    buffer_add_char(out, '"');
    quote_add(out, first + 1, (size_t)(last - first) - 1, style, false);
    buffer_add_char(out, '"');
    quote_add(out, last + 1, size - (size_t)(last - text) - 1, HEX_NEVER, false);
}
