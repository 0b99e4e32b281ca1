/* Gives what several recordings define one series of ids. */
#ifndef SOURCE_REPLAY_MERGE_IDS_H
#define SOURCE_REPLAY_MERGE_IDS_H

#include "base/vector.h"
#include "event/references.h"

/* Zeroed, each of these is empty and ready. */
struct merged_ids {
    struct known_definition *known;
    uint32_t counts[DEFINITION_KINDS];
};

/* Of one recording: arrays of the merged id for each of its own. */
struct id_map {
    struct u32_vector ids[DEFINITION_KINDS];
};

enum id_outcome {
    IDS_REWRITTEN,
    IDS_REPEATED, /* the stream has had such a definition, so the event is to be dropped */
    IDS_WRONG,    /* it names what is not defined, or is defined out of turn */
};

enum id_outcome merge_ids_rewrite(struct merged_ids *merged, struct id_map *map,
                                  struct event *event);

void merge_ids_free(struct merged_ids *merged);
void id_map_free(struct id_map *map);

#endif
