#include "output/page_text.h"

#include "base/array.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/memory.h"

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

void page_text_clip(struct buffer *text, size_t limit)
{
    static const char dots[] = "\u2026";
    const size_t dots_size = sizeof dots - 1;

    if (text->size <= limit)
        return;
    size_t head = (limit - dots_size) * 2 / 3;
    size_t tail = text->size - (limit - dots_size - head);

    while (head && continues_character(text->data[head]))
        head--;
    while (tail < text->size && continues_character(text->data[tail]))
        tail++;
    memcpy(text->data + head, dots, dots_size);
    memmove(text->data + head + dots_size, text->data + tail, text->size - tail);
    text->size -= tail - head - dots_size;
}

void page_text_add(struct buffer *out, const char *key, const void *bytes, size_t size)
{
    SCOPED_BUFFER text = {0};

    escape_text(&text, bytes, size);
    page_text_clip(&text, PAGE_TEXT_LIMIT);
    json_text(out, key, buffer_text(&text));
}

static void add_word(struct buffer *out, const char *word, size_t size)
{
    SCOPED_BUFFER text = {0};

    escape_text(&text, word, size);
    const char *escaped = buffer_text(&text);
    bool is_plain = size && !strpbrk(escaped, " '\"\\$`&|;<>()*?");
    const char *quote = is_plain ? "" : strchr(escaped, '\'') ? "\"" : "'";

    buffer_add_format(out, "%s%s%s%s", out->size ? " " : "", quote, escaped, quote);
}

char *page_text_of_command(const struct event_command *command, bool brief)
{
    const char *word = command->words;
    const char *end = word + command->size;
    SCOPED_BUFFER text = {0};
    size_t size = strnlen(word, command->size);
    const char *slash =
        brief && size && *word == '/' && !memchr(word, ' ', size) ? memrchr(word, '/', size) : NULL;

    /* A program that sets its title leaves the rest of its words empty. */
    while (end > word && !end[-1])
        end--;
    for (word = slash ? slash + 1 : word; word < end; word += size + 1) {
        size = strnlen(word, (size_t)(end - word));
        if (word == command->words && word + size == end)
            escape_text(&text, word, size);
        else
            add_word(&text, word, size);
    }
    buffer_add_text(&text, command->head.flags & COMMAND_CUT ? "\u2026" : "");
    page_text_clip(&text, PAGE_TEXT_LIMIT);
    return memory_copy_text(buffer_text(&text), text.size);
}

/* Reads the escapes of bytes from 0200 on, up to a character's worth. */
static size_t read_high_bytes(const char *text, size_t size, char bytes[4])
{
    size_t count = 0;

    for (; count < 4 && size >= ESCAPE_MAX_GROWTH; size -= ESCAPE_MAX_GROWTH) {
        if (text[0] != '\\' || (text[1] & ~1) != '2' || (text[2] & ~7) != '0' ||
            (text[3] & ~7) != '0')
            break;
        bytes[count++] = (char)((text[1] & 7) << 6 | (text[2] & 7) << 3 | (text[3] & 7));
        text += ESCAPE_MAX_GROWTH;
    }
    return count;
}

void page_text_restore_characters(struct buffer *line)
{
    SCOPED_BUFFER shown = {0};
    size_t to = 0;

    for (size_t from = 0; from < line->size;) {
        char bytes[4];
        uint32_t code_point;
        size_t count = read_high_bytes(line->data + from, line->size - from, bytes);
        size_t length = count ? utf8_decode(bytes, count, &code_point) : 0;

        shown.size = 0;
        escape_text(&shown, bytes, length);
        if (length && shown.size == length) {
            memcpy(line->data + to, bytes, length);
            to += length;
            from += length * ESCAPE_MAX_GROWTH;
            continue;
        }
        /* What follows a backslash may be another, which begins no escape. */
        for (size_t end = MIN(from + 1 + (line->data[from] == '\\'), line->size); from < end;)
            line->data[to++] = line->data[from++];
    }
    line->size = to;
}
