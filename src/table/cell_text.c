#include "table/cell_text.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>

/* The main blocks of combining and of double-width characters. A miss only bends a column. */
static size_t width_of(uint32_t code_point)
{
    static const struct {
        uint32_t first, last, width;
    } blocks[] = {
        {0x300, 0x36f, 0},     {0x1100, 0x115f, 2},   {0x1ab0, 0x1aff, 0}, {0x1dc0, 0x1dff, 0},
        {0x20d0, 0x20ff, 0},   {0x2e80, 0xa4cf, 2},   {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2},
        {0xfe00, 0xfe0f, 0},   {0xfe30, 0xfe6f, 2},   {0xff00, 0xff60, 2}, {0xffe0, 0xffe6, 2},
        {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(blocks) && code_point >= blocks[i].first; i++)
        if (code_point <= blocks[i].last)
            return blocks[i].width;
    return 1;
}

size_t cell_text_width(const char *text, size_t size)
{
    size_t width = 0;

    for (size_t at = 0; at < size;) {
        uint32_t code_point;
        size_t length = text[at] & 0x80 ? utf8_decode(text + at, size - at, &code_point) : 0;

        width += length ? width_of(code_point) : 1;
        at += MAX(length, 1);
    }
    return width;
}

/* The bytes of the first character or escape in escaped text, neither of which may be split. */
static size_t unit_size(const char *text, size_t size)
{
    uint32_t code_point;

    if (text[0] == '\\')
        return text[1] >= '0' && text[1] <= '7' ? ESCAPE_MAX_GROWTH : 2;
    return utf8_decode(text, size, &code_point);
}

/* The end of a path tells more than its start, so it gets two thirds. */
static void add_path(struct buffer *out, const struct buffer *path, size_t width)
{
    static const char dots[] = "...";
    SCOPED_BUFFER text = {0};

    escape_text(&text, path->data, path->size);
    size_t whole = cell_text_width(text.data, text.size);
    size_t kept = MAX(width, strlen(dots)) - strlen(dots);
    size_t passed = 0;
    size_t head = 0;
    size_t head_width = 0;
    size_t tail = 0;

    if (whole <= width) {
        buffer_add(out, text.data, text.size);
        return;
    }
    while (whole - passed > kept - head_width) {
        size_t size = unit_size(text.data + tail, text.size - tail);

        passed += cell_text_width(text.data + tail, size);
        tail += size;
        if (passed <= kept / 3) {
            head = tail;
            head_width = passed;
        }
    }
    buffer_add(out, text.data, head);
    buffer_add_text(out, dots);
    buffer_add(out, text.data + tail, text.size - tail);
}

static bool opens_arguments(const char *name, size_t at)
{
    static const char word[] = "operator";

    return name[at] == '<' && at && (isalnum((unsigned char)name[at - 1]) || name[at - 1] == '_') &&
           (at < strlen(word) || memcmp(name + at - strlen(word), word, strlen(word)) != 0);
}

static void add_without_arguments(struct buffer *out, const char *name, size_t size)
{
    size_t depth = 0;

    for (size_t at = 0; at < size; at++) {
        if (depth)
            depth = depth + (name[at] == '<') - (name[at] == '>' && name[at - 1] != '-');
        else if ((depth = opens_arguments(name, at)))
            buffer_add_text(out, "<...>");
        else
            buffer_add_char(out, name[at]);
    }
}

static size_t start_of_character(const struct buffer *text, size_t at)
{
    while (at < text->size && (text->data[at] & 0xc0) == 0x80)
        at++;
    return at;
}

void cell_text_add_brief(struct buffer *out, const char *name, size_t size)
{
    enum { HEAD = 12, DOTS = 3 };
    SCOPED_BUFFER text = {0};

    if (size <= BRIEF_SYMBOL_SIZE || name[0] == '/') {
        buffer_add(out, name, size);
        return;
    }
    add_without_arguments(&text, name, size);
    size_t head = text.size;
    size_t tail = text.size;

    if (text.size > BRIEF_SYMBOL_SIZE) {
        head = MIN(start_of_character(&text, HEAD), HEAD + DOTS);
        tail = start_of_character(&text, text.size - (BRIEF_SYMBOL_SIZE - head - DOTS));
    }
    buffer_add(out, text.data, head);
    buffer_add_repeated(out, '.', head < tail ? DOTS : 0);
    buffer_add(out, text.data + tail, text.size - tail);
}

static void add_parts(struct buffer *out, const struct cell *cell, size_t width)
{
    static const char more[] = ", ...";
    size_t start = out->size;
    size_t count;
    const struct cell_part *parts = cell_parts(cell, &count);

    for (size_t i = 0; i < count; i++) {
        size_t before = out->size;

        buffer_add_format(out, "%s%s %" PRIu64, i ? ", " : "", parts[i].name, parts[i].count);
        if (i && out->size - start + (i + 1 < count ? strlen(more) : 0) > width) {
            out->size = before;
            buffer_add_text(out, more);
            return;
        }
    }
}

static void add_words(struct buffer *out, const struct buffer *words, size_t width)
{
    static const char dots[] = "...";
    SCOPED_BUFFER text = {0};
    size_t kept = 0;

    for (size_t at = 0, size; at < words->size; at += size + 1) {
        size = strnlen(words->data + at, words->size - at);
        buffer_add_text(&text, at ? " " : "");
        escape_text(&text, words->data + at, size);
    }
    if (cell_text_width(text.data, text.size) <= width) {
        buffer_add(out, text.data, text.size);
        return;
    }
    for (size_t used = strlen(dots), size; kept < text.size; kept += size) {
        size = unit_size(text.data + kept, text.size - kept);
        used += cell_text_width(text.data + kept, size);
        if (used > width)
            break;
    }
    buffer_add(out, text.data, kept);
    buffer_add_text(out, dots);
}

void cell_text_add(struct buffer *out, enum cell_type type, const struct cell *cell, size_t width)
{
    if (cell->state == CELL_UNSET || cell->state == CELL_HOLDS_NULL)
        return;
    switch (type) {
    case CELL_RATE:
        buffer_add_format(out, "%.*f", (cell->real < 99.95) + (cell->real < 0.995), cell->real);
        break;
    case CELL_FLAG:
        buffer_add_text(out, cell->number ? "*" : "");
        break;
    case CELL_WORDS:
        add_words(out, cell->data, width);
        break;
    case CELL_FORMATTED:
    case CELL_FIGURE_TEXT:
    case CELL_REMARK:
    case CELL_TEXT:
        escape_text(out, cell->data->data, cell->data->size);
        break;
    case CELL_PATH:
        add_path(out, cell->data, width);
        break;
    case CELL_COUNT:
    case CELL_FAILURES:
        buffer_add_unsigned(out, cell->number);
        break;
    case CELL_BYTES:
        units_add_bytes(out, cell->number);
        break;
    case CELL_DURATION:
        units_add_duration(out, cell->number);
        break;
    case CELL_CPU_TIME:
        buffer_add_format(out, "%.2fs", (double)cell->number / (double)SECOND);
        break;
    case CELL_PERCENT:
        units_add_percent(out, cell->real);
        break;
    case CELL_PARTS:
        add_parts(out, cell, width);
        break;
    case CELL_SIGNED:
    case CELL_NUMBERS:
    case CELL_BUCKETS:
        break;
    }
}
