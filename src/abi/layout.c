#include "abi/layout.h"

#include "base/array.h"

#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): types nest, but only as deep as their tables do. */
static inline struct layout measure(const struct type *type, enum abi abi);

/* Also notes the place of each member, if there is a record. */
static struct layout place_members(const struct type *type, enum abi abi, struct record *record)
{
    struct layout whole = {.alignment = 1};

    for (size_t i = 0; type->members[i].type; i++) {
        const struct member *member = &type->members[i];
        struct layout part = member_is_in_abi(member, abi) ? measure(member->type, abi)
                                                           : (struct layout){.alignment = 1};
        uint8_t alignment = type->alignment == 1 ? 1 : part.alignment;
        uint32_t offset = type->is_union ? 0 : (uint32_t)align_up(whole.size, alignment);

        if (record) {
            record->offsets[i] = (uint16_t)offset;
            record->sizes[i] = (uint16_t)part.size;
        }
        whole.size = MAX(whole.size, offset + part.size);
        whole.alignment = MAX(whole.alignment, alignment);
        whole.has_pointers |= part.has_pointers;
    }
    whole.alignment = MAX(whole.alignment, type->alignment);
    whole.size = (uint32_t)align_up(whole.size, whole.alignment);
    return whole;
}

static inline struct layout measure(const struct type *type, enum abi abi)
{
    struct layout layout = {.size = type->count, .alignment = 1};

    switch (type->kind) {
    case TYPE_STRUCT:
        return place_members(type, abi, NULL);
    case TYPE_ARRAY:
        layout = layout_of(type->target, abi);
        layout.size *= type->count;
        break;
    case TYPE_INTEGER:
    case TYPE_POINTER:
    case TYPE_IRREGULAR:
        layout.size = layout_scalar_size(type, abi);
        layout.alignment = (uint8_t)MIN(layout.size, abi_word_size(abi));
        layout.has_pointers = type->kind != TYPE_INTEGER;
        break;
    default:
        break;
    }
    if (type->alignment)
        layout.alignment = type->alignment;
    return layout;
}

struct layout layout_of(const struct type *type, enum abi abi)
{
    return measure(type, abi);
}

/* NOLINTEND(misc-no-recursion) */

void record_open(struct record *record, const struct type *type, enum abi abi, const uint8_t *bytes,
                 size_t size)
{
    record->type = type;
    record->abi = abi;
    record->bytes = bytes;
    record->size = size;
    place_members(type, abi, record);
}

int record_find(const struct record *record, const char *name)
{
    const struct member *members = record->type->members;

    for (int i = 0; members[i].type; i++) {
        if (record->sizes[i] && strcmp(members[i].name, name) == 0)
            return i;
    }
    return -1;
}

bool record_holds(const struct record *record, int position)
{
    return position >= 0 && record->sizes[position] &&
           (size_t)record->offsets[position] + record->sizes[position] <= record->size;
}

size_t record_end(const struct record *record)
{
    size_t end = 0;

    for (int i = 0; record->type->members[i].type; i++) {
        if (record_holds(record, i))
            end = MAX(end, (size_t)record->offsets[i] + record->sizes[i]);
    }
    return end;
}

uint64_t record_number_at(const struct record *record, int position)
{
    if (!record_holds(record, position))
        return 0;
    return layout_load(record->bytes + record->offsets[position],
                       MIN(record->sizes[position], sizeof(uint64_t)));
}

uint64_t record_number(const struct record *record, const char *name)
{
    return record_number_at(record, record_find(record, name));
}
