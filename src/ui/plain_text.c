#include "ui/plain_text.h"

#include "base/escape.h"

enum { ESCAPE = '\033', TAB_WIDTH = 8 };

/* Returns the last byte of the sequence that starts at `at`. One that is unended takes its line. */
static const char *skip_sequence(const char *at, const char *end)
{
    if (at + 1 == end)
        return at;
    char kind = *++at;

    while ((kind == '[' || kind == ']') && at + 1 < end) {
        char byte = *++at;

        if (kind == '[' ? byte >= '@' : byte == '\a' || (byte == '\\' && at[-1] == ESCAPE))
            break;
    }
    return (kind == '(' || kind == ')') && at + 1 < end ? at + 1 : at;
}

static void add_visible(struct buffer *line, const char *at, const char *end)
{
    for (; at < end; at++) {
        if (*at == ESCAPE)
            at = skip_sequence(at, end);
        else if (*at == '\t')
            buffer_add_repeated(line, ' ', TAB_WIDTH - line->size % TAB_WIDTH);
        else if (*at != '\r')
            buffer_add_char(line, *at);
        else if (at + 1 < end)
            line->size = 0;
    }
}

void plain_text_add(struct buffer *out, const struct buffer *written, const char *filter)
{
    SCOPED_BUFFER line = {0};

    for (size_t at = 0, end; at < written->size; at = end + 1) {
        const char *newline = memchr(written->data + at, '\n', written->size - at);

        end = newline ? (size_t)(newline - written->data) : written->size;
        line.size = 0;
        add_visible(&line, written->data + at, written->data + end);
        if (!strcasestr(buffer_text(&line), filter))
            continue;
        escape_text(out, line.data, line.size);
        buffer_add_char(out, '\n');
    }
}
