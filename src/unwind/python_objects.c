#include "unwind/python_objects.h"

#include "base/array.h"
#include "os/ptrace/tracee_memory.h"

enum {
    OBJECT_TYPE = 8,
    OBJECT_LENGTH = 16,
    TYPE_NAME = 24,
    TEXT_STATE = 32,
    BYTES_CONTENTS = 32,
    CODE_HEAD = 208,
    FIRST_READ = 256,
    LONGEST_TEXT = 4096,
    LONGEST_LINE_TABLE = 4 << 20,
};

static const uint8_t *page_at(const struct python *python, uint64_t start)
{
    struct python_pages *pages = python->pages;
    size_t slot = start / PYTHON_PAGE % PYTHON_PAGES;

    if (pages->tags[slot] != start + 1)
        pages->tags[slot] = tracee_memory_read(python->tid, start, pages->bytes[slot], PYTHON_PAGE,
                                               &(bool){0}) == PYTHON_PAGE
                                ? start + 1
                                : 0;
    return pages->tags[slot] ? pages->bytes[slot] : NULL;
}

/* Returns how many bytes could be read, from the first. */
static size_t read_some(const struct python *python, uint64_t address, void *out, size_t size)
{
    size_t offset = address % PYTHON_PAGE;

    if (!python->pages || size > PYTHON_PAGE - offset)
        return tracee_memory_read(python->tid, address, out, size, &(bool){0});
    const uint8_t *page = page_at(python, address - offset);

    if (page)
        memcpy(out, page + offset, size);
    return page ? size : 0;
}

bool python_read(const struct python *python, uint64_t address, void *out, size_t size)
{
    return read_some(python, address, out, size) == size;
}

uint64_t python_read_word(const struct python *python, uint64_t address)
{
    uint64_t word;

    return python_read(python, address, &word, sizeof word) ? word : 0;
}

/* Makes `object` hold at least that much of it. One read is enough for most. */
static bool read_up_to(const struct python *python, uint64_t address, size_t size,
                       struct buffer *object)
{
    size_t wanted = MAX(size, (size_t)FIRST_READ);

    if (object->size < size)
        object->size +=
            read_some(python, address + object->size, buffer_reserve(object, wanted - object->size),
                      wanted - object->size);
    return object->data && object->size >= size;
}

/* A file's name keeps each byte that is no UTF-8 as a surrogate. */
static void add_utf8(struct buffer *out, uint32_t point)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    bool is_byte = point < 0x80 || (point >= 0xdc80 && point <= 0xdcff);
    unsigned tail = is_byte ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;

    buffer_add_char(out, (char)(leads[tail] | point >> 6 * tail));
    while (tail--)
        buffer_add_char(out, (char)(0x80 | (point >> 6 * tail & 0x3f)));
}

static bool read_text(const struct python *python, uint64_t address, struct buffer *out)
{
    enum { IS_COMPACT = 1 << 5, IS_ASCII = 1 << 6 };
    SCOPED_BUFFER object = {0};

    if (!read_up_to(python, address, python->layout.text.ascii, &object))
        return false;
    uint8_t state = (uint8_t)object.data[TEXT_STATE];
    size_t width = state >> 2 & 7;
    size_t start = state & IS_ASCII ? python->layout.text.ascii : python->layout.text.compact;
    size_t length = MIN(python_word_in((uint8_t *)object.data, OBJECT_LENGTH), LONGEST_TEXT + 1U);

    if (!(state & IS_COMPACT) || (width != 1 && width != 2 && width != 4) ||
        !read_up_to(python, address, start + length * width, &object))
        return false;
    out->size = 0;
    for (size_t i = 0; i < length; i++) {
        uint32_t point = 0;

        memcpy(&point, object.data + start + i * width, width);
        add_utf8(out, point);
    }
    return true;
}

static bool read_bytes(const struct python *python, uint64_t address, struct buffer *out)
{
    out->size = 0;
    if (!read_up_to(python, address, BYTES_CONTENTS, out))
        return false;
    uint64_t length = python_word_in((uint8_t *)out->data, OBJECT_LENGTH);

    if (length > LONGEST_LINE_TABLE || !read_up_to(python, address, BYTES_CONTENTS + length, out))
        return false;
    memmove(out->data, out->data + BYTES_CONTENTS, length);
    out->size = length;
    return true;
}

/* By its name, since a program that embeds Python may hold a copy of the symbol. */
static bool is_code_type(struct python *python, uint64_t type)
{
    char name[sizeof "code"];

    if (type != python->code_type &&
        python_read(python, python_read_word(python, type + TYPE_NAME), name, sizeof name) &&
        memcmp(name, "code", sizeof name) == 0)
        python->code_type = type;
    return type && type == python->code_type;
}

bool python_read_code(struct python *python, uint64_t address, struct python_code *code)
{
    const struct python_layout *layout = &python->layout;
    uint8_t head[CODE_HEAD] = {0};

    if (address && address == code->address)
        return true;
    if (!python_read(python, address, head,
                     MAX((size_t)layout->code.instructions, layout->code.line_table + 8U)) ||
        !is_code_type(python, python_word_in(head, OBJECT_TYPE)))
        return false;
    uint64_t filename = python_word_in(head, layout->code.filename);

    if (!filename ||
        (filename != code->filename_address && !read_text(python, filename, &code->filename)) ||
        !read_text(python, python_word_in(head, layout->code.name), &code->name) ||
        !read_bytes(python, python_word_in(head, layout->code.line_table), &code->line_table))
        return false;
    code->address = address;
    code->filename_address = filename;
    code->first_line = (uint32_t)python_word_in(head, layout->code.first_line);
    code->first_traceable = (uint32_t)python_word_in(head, layout->code.first_traceable);
    return true;
}

void python_code_free(struct python_code *code)
{
    buffer_free(&code->name);
    buffer_free(&code->filename);
    buffer_free(&code->line_table);
}
