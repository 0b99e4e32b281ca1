/* uthash, with this project's answer to running out of memory. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/memory.h"

#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>

#endif
