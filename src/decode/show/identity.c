#include "abi/calls/identity.h"

#include "decode/walk.h"

enum { VERSION_2 = 0x20071026, VERSION_3 = 0x20080522 };

static void walk_capability_set(struct walk *walk, uint64_t set)
{
    SCOPED_BUFFER name = {0};
    uint64_t left = set;

    emit_open_parts(walk->out, GROUP_FLAGS, set);
    for (const struct constant *capability = capabilities; capability->name; capability++) {
        uint64_t bit = UINT64_C(1) << capability->value;

        if (!(set & bit))
            continue;
        name.size = 0;
        buffer_add_text(&name, "1<<");
        buffer_add_text(&name, capability->name);
        emit_symbol(walk->out, buffer_text(&name), bit);
        left -= bit;
    }
    if (left)
        emit_number(walk->out, left, FORMAT_HEX);
    emit_close(walk->out);
}

/* The later versions have a second structure, for the capabilities from 32 on. */
void show_capability_sets(struct walk *walk, const struct value *value)
{
    size_t size = layout_of(&type_capability_sets, walk->abi).size;
    struct fetched sets = {.status = FETCH_MISSING};
    uint64_t version;

    if (walk_fetch_number(walk, PHASE_ENTRY, walk->registers[0], sizeof(uint32_t), &version) &&
        walk_enter(walk, value->type->direction))
        sets = walk_fetch(walk, value->number,
                          version == VERSION_2 || version == VERSION_3 ? 2 * size : size, NULL);
    if (sets.status != FETCH_WHOLE || !walk->out) {
        emit_pointer(walk->out, value->number);
        return;
    }
    struct record low;
    struct record high;

    record_open(&low, &type_capability_sets, walk->abi, sets.bytes, size);
    record_open(&high, &type_capability_sets, walk->abi, sets.bytes + size, sets.size - size);
    emit_open(walk->out, GROUP_STRUCT);
    for (int i = 0; type_capability_sets.members[i].type; i++) {
        emit_key(walk->out, type_capability_sets.members[i].name);
        walk_capability_set(walk,
                            walk_number_at(walk, &high, i) << 32 | walk_number_at(walk, &low, i));
    }
    emit_close(walk->out);
}
