/* What excerpt.c keeps and excerpt_write.c reads. */
#ifndef OUTPUT_EXCERPT_STATE_H
#define OUTPUT_EXCERPT_STATE_H

#include "base/hash.h"
#include "base/vector.h"
#include "event/references.h"
#include "output/excerpt.h"

/* Whole events, one after another. */
struct block {
    struct block *next;
    size_t first; /* where the oldest that is still kept begins */
    size_t size;
    size_t capacity;
    uint64_t events[];
};

/* A task that was alive when the last dropped event was over, as it was then. */
struct survivor {
    struct event_task task;
    struct buffer command; /* an EVENT_COMMAND, or nothing */
    uint64_t sampled_ns;   /* its birth, or its last EVENT_SCHEDULE */
    UT_hash_handle hh;
};

/* An event that is kept to the end. Each process may send the same again, which adds nothing. */
struct standing {
    UT_hash_handle hh;
    uint64_t event[]; /* the key: with no time */
};

struct excerpt {
    uint64_t limit;
    uint64_t size;
    struct block *oldest;
    struct block *newest;
    struct buffer start;
    struct standing *standing;
    struct buffer definitions;               /* events, which are never dropped */
    VECTOR(size_t) places[DEFINITION_KINDS]; /* of size_t: where each id's is among them */
    struct survivor *survivors;
    uint64_t dropped;
    uint64_t dropped_until_ns;
    uint64_t dropped_clock_ns; /* of the last EVENT_CLOCK among them */
    uint64_t latest_ns;
    bool ended;
};

static inline const struct event *event_at(const void *events, size_t offset)
{
    return (const void *)((const char *)events + offset);
}

static inline struct survivor *excerpt_find_survivor(const struct excerpt *excerpt, uint64_t serial)
{
    struct survivor *survivor;

    HASH_FIND(hh, excerpt->survivors, &serial, sizeof serial, survivor);
    return survivor;
}

#endif
