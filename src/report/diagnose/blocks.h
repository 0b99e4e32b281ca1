/* The blocks of one heap, by address. There can be millions, so they lie in one array with no
 * header each. Zeroed, it is empty and ready. */
#ifndef REPORT_DIAGNOSE_BLOCKS_H
#define REPORT_DIAGNOSE_BLOCKS_H

#include "base/vector.h"

struct block {
    uint64_t address; /* 0 in an empty slot */
    uint64_t size;
    uint64_t made_ns;
    struct holding_site *site;
};

struct blocks {
    VECTOR(struct block) slots;
    size_t count;
};

/* Null if there is none. It lasts until the next change. */
struct block *blocks_find(const struct blocks *blocks, uint64_t address);
/* No block may have that address yet. */
void blocks_add(struct blocks *blocks, struct block block);
void blocks_remove(struct blocks *blocks, struct block *block);

#endif
