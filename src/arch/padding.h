/* Finds dead padding near a call site: nops or traps that no jump reaches and nothing falls into.
 */
#ifndef ARCH_PADDING_H
#define ARCH_PADDING_H

#include "base/buffer.h"

#include <stdbool.h>

struct code {
    const uint8_t *bytes;
    uint64_t address;
    size_t size;
};

struct code_range {
    uint64_t start;
    uint64_t end;
};

/* The functions are in order, and lie wholly within the code. Adds a struct code_range for each
 * run. Returns whether the site is an instruction of its own that makes a call. */
bool padding_find(const struct code *code, const struct code_range *functions, size_t count,
                  uint64_t site, struct buffer *runs);

#endif
