/* Turns the ids that tasks use in their pid namespaces into those on the listing's lines. */
#ifndef OUTPUT_LISTING_IDS_H
#define OUTPUT_LISTING_IDS_H

#include "decode/decode.h"

/* An id outlives its task, since wait4 and SIGCHLD come later. This many of them are kept. */
enum { LISTING_ENDED_TASKS = 1024 };

/* Zeroed, it is empty and ready. */
struct listing_ids {
    struct inner_task *tasks;
    struct known_id *ids;
    struct inner_task *ended[LISTING_ENDED_TASKS];
    size_t next_ended;
};

void listing_ids_free(struct listing_ids *ids);
void listing_ids_observe(struct listing_ids *ids, const struct event *event);
/* Makes the decoder read ids as that task means them, until the next event. */
void listing_ids_lend(struct listing_ids *ids, uint64_t task, struct decode_depth *depth);

#endif
