/* Machine code, at the addresses at which its object was linked. */
#ifndef ARCH_CODE_H
#define ARCH_CODE_H

#include "base/vector.h"

#include <stddef.h>
#include <stdint.h>

struct code {
    const uint8_t *bytes;
    uint64_t address;
    size_t size;
};

struct code_range {
    uint64_t start;
    uint64_t end;
};

struct code_ranges VECTOR_OF(struct code_range);

#endif
