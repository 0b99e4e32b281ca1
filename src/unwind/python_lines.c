#include "unwind/python_lines.h"

/* Each pair tells how far the code and the line move on to where the next line starts. */
static uint32_t from_lnotab(const uint8_t *at, const uint8_t *end, uint32_t line, uint64_t offset)
{
    for (uint64_t start = 0; end - at >= 2 && (start += at[0]) <= offset; at += 2)
        line = (uint32_t)((int64_t)line + (int8_t)at[1]);
    return line;
}

/* Each pair gives the length of a range, and its line relative to the one before. */
static uint32_t from_ranges(const uint8_t *at, const uint8_t *end, uint32_t line, uint64_t offset)
{
    for (uint64_t past = 0; end - at >= 2; at += 2) {
        int8_t step = (int8_t)at[1];

        line = (uint32_t)((int64_t)line + (step == INT8_MIN ? 0 : step));
        if ((past += at[0]) > offset)
            return step == INT8_MIN ? 0 : line;
    }
    return 0;
}

/* Six bits in a byte, the lowest first; the lowest of all is the sign. */
static uint32_t signed_varint(const uint8_t *at, const uint8_t *end)
{
    enum { BITS = 6, MORE = 1 << BITS };
    uint32_t value = 0;

    for (unsigned shift = 0; at < end && shift < 32; at++, shift += BITS) {
        value |= (uint32_t)(*at & (MORE - 1)) << shift;
        if (!(*at & MORE))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* Only the first byte of an entry has its top bit set. It holds the form and the length. */
static uint32_t from_locations(const uint8_t *at, const uint8_t *end, uint32_t line,
                               uint64_t offset)
{
    enum { ONE_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14, NO_LOCATION = 15, UNIT = 2 };

    for (uint64_t past = 0; at < end; at++) {
        unsigned form = *at >> 3 & 0xf;

        if (!(*at & 0x80))
            continue;
        if (form == NO_COLUMNS || form == LONG_FORM)
            line += signed_varint(at + 1, end);
        else if (form >= ONE_LINE && form < NO_COLUMNS)
            line += form - ONE_LINE;
        if ((past += ((*at & 7U) + 1) * (uint64_t)UNIT) > offset)
            return form == NO_LOCATION ? 0 : line;
    }
    return 0;
}

uint32_t python_line_at(unsigned minor, const struct buffer *table, uint32_t first_line,
                        uint64_t offset)
{
    const uint8_t *start = (const uint8_t *)(table->data ?: "");

    return (minor == 9    ? from_lnotab
            : minor == 10 ? from_ranges
                          : from_locations)(start, start + table->size, first_line, offset);
}
