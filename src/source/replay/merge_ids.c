#include "source/replay/merge_ids.h"

#include "base/hash.h"

struct known_definition {
    uint32_t id;
    UT_hash_handle hh;
    char event[]; /* the key: with no id and no time */
};

static bool translate(void *context, enum definition kind, uint32_t *id)
{
    const struct u32_vector *ids = &((const struct id_map *)context)->ids[kind];
    size_t place = *id - references_first_id(kind);

    if (place >= ids->count)
        return false;
    *id = ids->items[place];
    return true;
}

static enum id_outcome define(struct merged_ids *merged, struct u32_vector *ids,
                              enum definition kind, struct event *event)
{
    uint32_t *id = references_own_id(event);
    uint64_t time_ns = event->time_ns;
    struct known_definition *known;

    if (*id != references_first_id(kind) + ids->count)
        return IDS_WRONG;
    *id = 0;
    event->time_ns = 0;
    HASH_FIND(hh, merged->known, event, event->size, known);
    enum id_outcome outcome = known ? IDS_REPEATED : IDS_REWRITTEN;

    if (!known) {
        known = memory_zeroed(1, sizeof *known + event->size);
        known->id = references_first_id(kind) + merged->counts[kind]++;
        memcpy(known->event, event, event->size);
        HASH_ADD(hh, merged->known, event, event->size, known);
    }
    *id = known->id;
    event->time_ns = time_ns;
    vector_add(ids, *id);
    return outcome;
}

enum id_outcome merge_ids_rewrite(struct merged_ids *merged, struct id_map *map,
                                  struct event *event)
{
    enum definition kind;

    if (!references_rewrite(event, translate, map))
        return IDS_WRONG;
    return references_defines(event, &kind) ? define(merged, &map->ids[kind], kind, event)
                                            : IDS_REWRITTEN;
}

void merge_ids_free(struct merged_ids *merged)
{
    HASH_RELEASE(merged->known, free);
}

void id_map_free(struct id_map *map)
{
    for (size_t kind = 0; kind < DEFINITION_KINDS; kind++)
        vector_free(&map->ids[kind]);
}
