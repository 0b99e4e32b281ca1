#include "unwind/quick.h"

#include "base/array.h"
#include "base/hash.h"

#include <string.h>

enum { ENTRIES = 4096, MOST_INLINED = 5 };

enum role { ROLE_IRREGULAR, ROLE_PLAIN, ROLE_OUTERMOST };

struct quick_entry {
    uint64_t key; /* the address, with its kind in the top bit */
    uint64_t map_version;
    struct plain_rules rules;
    uint8_t role;
    uint8_t frame_count;
    uint32_t frames[MOST_INLINED + 1];
};

struct named_stack {
    uint64_t hash; /* of its addresses and the map's version */
    uint32_t id;
};

struct quick_table {
    struct quick_entry entries[ENTRIES];
    struct named_stack stacks[ENTRIES];
};

struct quick_table *quick_table_create(void)
{
    return memory_zeroed(1, sizeof(struct quick_table));
}

static enum role find_role(const struct unwinding *unwinding, uint64_t within,
                           struct plain_rules *plain)
{
    const struct region *region = code_map_find_code(unwinding->map, within);

    if (!region || !region->object || object_is_go(region->object))
        return ROLE_IRREGULAR;
    const struct frame_rules *rules = object_find_rules(region->object, within - region->bias);

    if (rules && rules_are_outermost(rules))
        return ROLE_OUTERMOST;
    return rules && rules_make_plain(rules, &unwinding->registers, plain) ? ROLE_PLAIN
                                                                          : ROLE_IRREGULAR;
}

static void fill(struct quick_entry *entry, struct stack_interner *interner,
                 const struct unwinding *unwinding, uint64_t address, enum address_kind kind)
{
    SCOPED struct u32_vector frames = {0};

    entry->role = (uint8_t)find_role(unwinding, address - (kind == ADDRESS_RETURN), &entry->rules);
    if (entry->role == ROLE_IRREGULAR)
        return;
    interner_add_frames_at(interner, unwinding->map, address, kind, false, &frames);
    if (frames.count > MOST_INLINED + 1) {
        entry->role = ROLE_IRREGULAR;
        return;
    }
    entry->frame_count = (uint8_t)frames.count;
    memcpy(entry->frames, frames.items, frames.count * sizeof *frames.items);
}

static bool walk(struct stack_interner *interner, struct unwinding *unwinding,
                 struct u32_vector *frames)
{
    const struct frame_registers *registers = &unwinding->registers;
    struct quick_table *table = interner_quick_table(interner);
    size_t limit = frames->count + interner_frame_limit(interner);
    uint64_t version = code_map_version(unwinding->map);
    uint64_t address = registers->instruction;
    uint64_t stack = registers->values[registers->stack_pointer];
    uint64_t frame = registers->values[registers->frame_pointer];
    bool knows_frame = registers->known & 1U << registers->frame_pointer;

    for (enum address_kind kind = unwinding->kind;; kind = ADDRESS_RETURN) {
        uint64_t key = address ^ (uint64_t)(kind == ADDRESS_RETURN) << 63;
        struct quick_entry *entry = &table->entries[(address ^ address >> 12) % ENTRIES];

        if (entry->key != key || entry->map_version != version) {
            *entry = (struct quick_entry){.key = key, .map_version = version};
            fill(entry, interner, unwinding, address, kind);
        }
        if (entry->role == ROLE_IRREGULAR || frames->count + entry->frame_count >= limit)
            return false;
        vector_add_all(frames, entry->frames, entry->frame_count);
        if (unwinding->walked && kind == ADDRESS_RETURN)
            vector_add(unwinding->walked,
                       (struct walked_frame){address, entry->rules, entry->role == ROLE_OUTERMOST});
        if (entry->role == ROLE_OUTERMOST) {
            unwinding->stack_end = stack;
            return true;
        }
        const struct plain_rules *rules = &entry->rules;
        uint64_t top = (rules->is_from_frame_pointer ? frame : stack) + (uint64_t)rules->top;

        if ((rules->is_from_frame_pointer && !knows_frame) || top <= stack ||
            !stack_memory_read(unwinding->memory, top + (uint64_t)rules->return_address,
                               registers->word_size, &address) ||
            (rules->saves_frame_pointer &&
             !stack_memory_read(unwinding->memory, top + (uint64_t)rules->frame_pointer,
                                registers->word_size, &frame)))
            return false;
        knows_frame |= rules->saves_frame_pointer;
        address = frame_code_address(address);
        stack = top;
    }
}

bool quick_walk(struct stack_interner *interner, struct unwinding *unwinding,
                struct u32_vector *frames)
{
    size_t before = frames->count;

    if (walk(interner, unwinding, frames))
        return true;
    frames->count = before;
    return false;
}

uint32_t quick_name_stack(struct stack_interner *interner, const struct unwinding *unwinding,
                          const uint64_t *addresses, size_t count)
{
    uint64_t hash =
        hash_mix(hash_mix(hash_mix(0, code_map_version(unwinding->map)), unwinding->kind),
                 unwinding->registers.instruction);

    for (size_t i = 0; i < count; i++)
        hash = hash_mix(hash, addresses[i]);
    struct named_stack *named = &interner_quick_table(interner)->stacks[(hash >> 32) % ENTRIES];

    if (named->id && named->hash == hash)
        return named->id;
    SCOPED struct u32_vector frames = {0};
    size_t limit = interner_frame_limit(interner);

    interner_add_frames_at(interner, unwinding->map, unwinding->registers.instruction,
                           unwinding->kind, false, &frames);
    for (size_t i = 0; i < count && frames.count <= limit; i++)
        interner_add_frames_at(interner, unwinding->map, addresses[i], ADDRESS_RETURN, false,
                               &frames);
    *named =
        (struct named_stack){hash, interner_stack(interner, frames.items, MIN(frames.count, limit),
                                                  frames.count > limit ? STACK_CUT : 0)};
    return named->id;
}
