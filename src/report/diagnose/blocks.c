#include "report/diagnose/blocks.h"

#include "base/array.h"
#include "base/hash.h"

#include <sys/random.h>

enum { FEWEST_SLOTS = 64 };

/* A recording chooses the addresses, so it must not be able to choose their slots. */
static size_t home_of(const struct blocks *blocks, uint64_t address)
{
    static uint64_t seed;

    if (!seed && getrandom(&seed, sizeof seed, 0) < 0)
        seed = 1;
    return hash_mix(hash_mix(seed, address), 0) & (blocks->slots.count - 1);
}

static size_t following(const struct blocks *blocks, size_t index)
{
    return (index + 1) & (blocks->slots.count - 1);
}

/* Its own slot, or the empty one where it would go. */
static struct block *slot_for(const struct blocks *blocks, uint64_t address)
{
    size_t index = home_of(blocks, address);

    while (blocks->slots.items[index].address && blocks->slots.items[index].address != address)
        index = following(blocks, index);
    return &blocks->slots.items[index];
}

struct block *blocks_find(const struct blocks *blocks, uint64_t address)
{
    struct block *slot = blocks->count ? slot_for(blocks, address) : NULL;

    return slot && slot->address ? slot : NULL;
}

void blocks_add(struct blocks *blocks, struct block block)
{
    if (2 * blocks->count >= blocks->slots.count) {
        size_t count = MAX(2 * blocks->slots.count, FEWEST_SLOTS);
        struct blocks larger = {{memory_zeroed(count, sizeof block), count, count}, blocks->count};

        FOR_EACH (each, &blocks->slots)
            if (each->address)
                *slot_for(&larger, each->address) = *each;
        vector_free(&blocks->slots);
        *blocks = larger;
    }
    *slot_for(blocks, block.address) = block;
    blocks->count++;
}

/* Each later block of the run moves back, unless that would put it before its home. */
void blocks_remove(struct blocks *blocks, struct block *block)
{
    struct block *slots = blocks->slots.items;
    size_t mask = blocks->slots.count - 1;
    size_t hole = (size_t)(block - slots);

    for (size_t i = following(blocks, hole); slots[i].address; i = following(blocks, i)) {
        if (((i - home_of(blocks, slots[i].address)) & mask) >= ((i - hole) & mask)) {
            slots[hole] = slots[i];
            hole = i;
        }
    }
    slots[hole].address = 0;
    blocks->count--;
}
