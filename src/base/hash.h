/* uthash, with this project's answer to running out of memory. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/memory.h"

#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>

#include <stdint.h>

/* Adds a word to a hash of 64 bits. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* Empties a table whose handle is called hh, and passes each of its items to `release`. */
#define HASH_RELEASE(table, release)                                        \
    do {                                                                    \
        __typeof__(table) released = (table);                               \
                                                                            \
        HASH_CLEAR(hh, table);                                              \
        for (__typeof__(table) following; released; released = following) { \
            following = released->hh.next;                                  \
            release(released);                                              \
        }                                                                   \
    } while (0)

#endif
