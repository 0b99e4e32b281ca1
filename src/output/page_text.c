#include "output/page_text.h"

#include "base/escape.h"
#include "base/json.h"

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
