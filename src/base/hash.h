/* uthash, with this project's answer to running out of memory. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/memory.h"

#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>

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
