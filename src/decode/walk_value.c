/* Values whose bytes are at hand. */
#include "decode/walk.h"

#include "base/array.h"

void walk_scalar(struct walk *walk, const struct type *type, uint64_t number,
                 const struct record *siblings)
{
    if (type->kind == TYPE_POINTER)
        walk_pointer(walk, type, number, siblings);
    else if (type->kind == TYPE_IRREGULAR)
        type->show(walk, &(struct value){.type = type, .number = number});
    else if (walk_visits_all(walk))
        walk_integer(walk, type, number);
}

static bool is_scalar(const struct type *type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_POINTER || type->kind == TYPE_IRREGULAR;
}

/* NOLINTBEGIN(misc-no-recursion): types nest, but only as deep as their tables do. */
static void walk_member_at(struct walk *walk, const struct record *record, int position)
{
    const struct member *member = &record->type->members[position];
    const uint8_t *bytes = record->bytes + record->offsets[position];
    size_t size = record->sizes[position];

    if (member->flattened) {
        struct record inner;

        record_open(&inner, member->type, record->abi, bytes, size);
        walk_members(walk, &inner);
        return;
    }
    emit_key(walk->out, member->name);
    if (member->folded && !walk->depth->verbose)
        emit_pointer(walk->out, walk_load(walk, bytes, size));
    else if (is_scalar(member->type))
        walk_scalar(walk, member->type, walk_load(walk, bytes, size), record);
    else
        walk_bytes(walk, member->type, bytes, size);
}

void walk_member(struct walk *walk, const struct record *record, const char *name)
{
    int position = record_find(record, name);

    if (record_holds(record, position))
        walk_member_at(walk, record, position);
}

static bool is_zero(struct walk *walk, const uint8_t *bytes, size_t size)
{
    uint8_t bits = 0;

    walk_mark(walk, bytes, size, MARK_READ);
    while (size--)
        bits |= bytes[size];
    return !bits;
}

bool walk_member_is_due(struct walk *walk, const struct record *record, int position)
{
    if (!record_holds(record, position))
        return false;
    const struct member *member = &record->type->members[position];
    const struct test *test = &member->test;

    if (member->role == ROLE_HIDDEN)
        return false;
    if (test->mask && test_holds(test, walk_number_at(walk, record, test->sibling)))
        return true;
    if (member->sparse)
        return !is_zero(walk, record->bytes + record->offsets[position], record->sizes[position]);
    return !test->mask;
}

void walk_tail(struct walk *walk, const struct record *record)
{
    const uint8_t *bytes = record->bytes;
    size_t end = record->size;

    if (!record->type->grows)
        return;
    size_t start = record_end(record);

    while (start < end && !bytes[start])
        start++;
    if (start == end)
        return;
    while (!bytes[end - 1])
        end--;
    size_t shown = MIN(end - start, walk->depth->string_limit);

    walk_mark(walk, bytes + start, 1, MARK_TESTED);
    walk_mark(walk, bytes + end - 1, 1, MARK_TESTED);
    emit_key(walk->out, "tail");
    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, "offset");
    emit_number(walk->out, start, FORMAT_UNSIGNED);
    emit_key(walk->out, "bytes");
    emit_string(walk->out, bytes + start, shown, TEXT_HEX | (start + shown < end ? TEXT_CUT : 0));
    emit_close(walk->out);
}

void walk_members(struct walk *walk, const struct record *record)
{
    const struct type *type = record->type;
    bool abridged = false;

    for (int i = 0; type->order ? type->order[i] != NULL : type->members[i].type != NULL; i++) {
        int position = type->order ? record_find(record, type->order[i]) : i;

        if (!walk_member_is_due(walk, record, position))
            continue;
        if (type->members[position].verbose && !walk->depth->verbose)
            abridged = true;
        else
            walk_member_at(walk, record, position);
    }
    walk_tail(walk, record);
    if (abridged)
        emit_more(walk->out);
}

static void walk_struct(struct walk *walk, const struct type *type, const uint8_t *bytes,
                        size_t size)
{
    struct record record;

    record_open(&record, type, walk->abi, bytes, size);
    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, &record);
    emit_close(walk->out);
}

static void walk_fixed_array(struct walk *walk, const struct type *element, const uint8_t *bytes,
                             size_t size)
{
    size_t step = layout_of(element, walk->abi).size;

    emit_open(walk->out, GROUP_ARRAY);
    for (size_t at = 0; size - at >= step; at += step)
        walk_bytes(walk, element, bytes + at, step);
    emit_close(walk->out);
}

void walk_bytes(struct walk *walk, const struct type *type, const uint8_t *bytes, size_t size)
{
    if (is_scalar(type)) {
        size = MIN(size, layout_scalar_size(type, walk->abi));
        walk_scalar(walk, type, walk_load(walk, bytes, size), NULL);
    } else if (type->show) {
        type->show(walk, &(struct value){.type = type, .bytes = bytes, .size = size});
    } else if (type->kind == TYPE_STRUCT) {
        walk_struct(walk, type, bytes, size);
    } else if (type->kind == TYPE_ARRAY) {
        walk_fixed_array(walk, type->target, bytes, size);
    } else if (type->kind == TYPE_STRING) {
        size_t length = strnlen((const char *)bytes, size);

        emit_string(walk->out, bytes, length, length == size ? TEXT_CUT : 0);
    } else {
        emit_string(walk->out, bytes, size, type->style);
    }
}
/* NOLINTEND(misc-no-recursion) */
