#include "base/escape.h"

#include <stdbool.h>

size_t utf8_decode(const void *bytes, size_t size, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *byte = bytes;

    if (size == 0)
        return 0;
    *code_point = byte[0];
    if (byte[0] < 0x80)
        return 1;
    size_t length = byte[0] >= 0xf0 ? 4 : byte[0] >= 0xe0 ? 3 : 2;
    if (byte[0] < 0xc0 || byte[0] >= 0xf8 || length > size)
        return 0;
    uint32_t value = byte[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((byte[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (byte[i] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return length;
}

static bool is_printable(uint32_t code_point)
{
    bool control = code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0);
    bool layout = code_point == 0x61c || (code_point >= 0x200b && code_point <= 0x200f) ||
                  (code_point >= 0x2028 && code_point <= 0x202e) ||
                  (code_point >= 0x2060 && code_point <= 0x2069) || code_point == 0xfeff;

    return !control && !layout && code_point != '\\';
}

static void escape_byte(struct buffer *out, uint8_t byte)
{
    static const char special[] = "\\\n\t\r";
    const char *found = memchr(special, byte, sizeof special - 1);

    buffer_add_char(out, '\\');
    if (found)
        buffer_add_char(out, "\\ntr"[found - special]);
    else
        buffer_add_digits(out, byte, 8, 3);
}

void escape_text(struct buffer *out, const void *bytes, size_t size)
{
    const uint8_t *byte = bytes;

    for (size_t at = 0; at < size;) {
        uint32_t code_point;
        size_t length = utf8_decode(byte + at, size - at, &code_point);

        if (length && is_printable(code_point)) {
            buffer_add(out, byte + at, length);
            at += length;
        } else {
            escape_byte(out, byte[at++]);
        }
    }
}
