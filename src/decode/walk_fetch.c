/* Questions to the evidence, within the bounds on the work for one call. */
#include "decode/walk.h"

#include "base/array.h"

enum { MOST_ELEMENTS = 1 << 18 };

static const struct fetched nothing = {.bytes = (const uint8_t *)"", .status = FETCH_MISSING};

static bool may_ask(const struct walk *walk, uint64_t address)
{
    return address && walk->bytes_left && walk->search_left;
}

void walk_charge(struct walk *walk, uint64_t bytes)
{
    walk->bytes_left -= MIN(walk->bytes_left, bytes);
}

static struct fetched charge(struct walk *walk, size_t cursor_before, struct fetched found)
{
    const struct evidence *evidence = walk->evidence;
    size_t searched = evidence->cursor - cursor_before;

    if (found.status == FETCH_MISSING || evidence->cursor < cursor_before)
        searched = evidence->size;
    walk->search_left -= MIN(walk->search_left, searched);
    walk_charge(walk, found.size);
    return found;
}

struct fetched walk_fetch_data(struct walk *walk, uint64_t address, size_t size)
{
    size_t cursor = walk->evidence->cursor;

    if (!may_ask(walk, address))
        return nothing;
    return charge(walk, cursor, evidence_peek(walk->evidence, walk->phase, address, size));
}

struct fetched walk_fetch(struct walk *walk, uint64_t address, size_t size, struct buffer *copy)
{
    struct fetched found = walk->depth->shallow ? nothing : walk_fetch_data(walk, address, size);

    if (copy && walk->evidence->probe && found.size) {
        copy->size = 0;
        buffer_add(copy, found.bytes, found.size);
        found.bytes = (const uint8_t *)copy->data;
    }
    return found;
}

struct fetched walk_fetch_string(struct walk *walk, uint64_t address, size_t limit)
{
    size_t cursor = walk->evidence->cursor;

    if (!may_ask(walk, address))
        return nothing;
    return charge(walk, cursor, evidence_string(walk->evidence, walk->phase, address, limit));
}

bool walk_fetch_number(struct walk *walk, enum phase phase, uint64_t address, size_t size,
                       uint64_t *number)
{
    enum phase current = walk->phase;

    walk->phase = phase;
    struct fetched found = walk_fetch(walk, address, size, NULL);

    walk->phase = current;
    *number = found.status == FETCH_WHOLE ? walk_load(walk, found.bytes, size) : 0;
    return found.status == FETCH_WHOLE;
}

bool walk_fetch_record(struct walk *walk, struct record *record, const struct type *type,
                       uint64_t address, struct buffer *copy)
{
    struct fetched found = walk_fetch(walk, address, layout_of(type, walk->abi).size, copy);

    record_open(record, type, walk->abi, found.bytes, found.size);
    return found.status == FETCH_WHOLE;
}

uint64_t walk_number_at(struct walk *walk, const struct record *record, int position)
{
    if (!record_holds(record, position))
        return 0;
    return walk_load(walk, record->bytes + record->offsets[position],
                     MIN(record->sizes[position], sizeof(uint64_t)));
}

uint64_t walk_number(struct walk *walk, const struct record *record, const char *name)
{
    return walk_number_at(walk, record, record_find(record, name));
}

uint64_t walk_element_limit(const struct walk *walk)
{
    return walk->depth->verbose ? MOST_ELEMENTS : MIN(walk->depth->string_limit, MOST_ELEMENTS);
}

void walk_cut_short(struct walk *walk, enum fetch_status status, uint64_t address)
{
    emit_more(walk->out);
    if (status != FETCH_FAULTED || !walk->out)
        return;
    SCOPED_BUFFER text = {0};

    buffer_add_text(&text, "0x");
    buffer_add_digits(&text, address, 16, 0);
    emit_comment(walk->out, buffer_text(&text));
}
