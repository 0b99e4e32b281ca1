/* The data that a call moved, for -e read= and -e write=. */
#include "output/listing_line.h"

#include "base/array.h"
#include "base/json.h"
#include "filter/call_data.h"

#include <inttypes.h>

enum { ROW_SIZE = 16, OFFSET_DIGITS = 5 };

struct dump {
    struct buffer *out;
    int message; /* the last that got a heading */
    bool cut;
};

static void add_row(struct buffer *out, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < ROW_SIZE; i++) {
        buffer_add_repeated(out, ' ', i % (ROW_SIZE / 2) ? 1 : 2);
        if (i < count)
            buffer_add_digits(out, bytes[i], 16, 2);
        else
            buffer_add_text(out, "  ");
    }
    buffer_add_text(out, "  ");
    for (size_t i = 0; i < count; i++)
        buffer_add_char(out, (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.'));
    buffer_add_repeated(out, ' ', ROW_SIZE - count);
    buffer_add_text(out, " |");
}

static void add_piece_as_text(void *context, const struct data_piece *piece)
{
    struct dump *dump = context;
    struct buffer *out = dump->out;
    size_t digits = OFFSET_DIGITS;

    if (piece->message != dump->message)
        buffer_add_format(out, "\n = %" PRIu64 " buffers in vector %d", piece->message_pieces,
                          piece->message);
    dump->message = piece->message;
    if (piece->buffer != NO_INDEX)
        buffer_add_format(out, "\n * %" PRIu64 " bytes in buffer %d", piece->size, piece->buffer);
    while (piece->data.size > UINT64_C(1) << 4 * digits)
        digits++;
    for (size_t at = 0; at < piece->data.size; at += ROW_SIZE) {
        buffer_add_text(out, "\n | ");
        buffer_add_digits(out, at, 16, digits);
        add_row(out, piece->data.bytes + at, MIN(piece->data.size - at, ROW_SIZE));
    }
    if (piece->data.size < piece->size)
        buffer_add_format(out, "\n | <%" PRIu64 " more bytes %s>", piece->size - piece->data.size,
                          piece->data.status == FETCH_FAULTED ? "are unreadable"
                                                              : "were not captured");
}

void listing_add_dump_text(const struct listing_line *line)
{
    const struct walk *walk = line->walk;

    call_data_visit(walk->call, walk->row, walk->evidence, add_piece_as_text,
                    &(struct dump){line->emitter->out, NO_INDEX, false});
}

static void gather_piece(void *context, const struct data_piece *piece)
{
    struct dump *dump = context;

    if (!dump->cut)
        buffer_add(dump->out, piece->data.bytes, piece->data.size);
    dump->cut |= piece->data.size < piece->size;
}

void listing_add_dump_json(const struct listing_line *line)
{
    const struct walk *walk = line->walk;
    SCOPED_BUFFER data = {0};
    struct dump dump = {.out = &data};

    call_data_visit(walk->call, walk->row, walk->evidence, gather_piece, &dump);
    if (data.size || dump.cut)
        json_bytes(line->emitter->out, "data", buffer_text(&data), data.size);
    if (dump.cut)
        json_boolean(line->emitter->out, "data_cut", true);
}
