#include "abi/ioctl_names.h"

#include "base/array.h"

#include <stddef.h>

/* aarch64 encodes requests as x86-64 does. The few that only it has are left without names. */
enum {
    IN_X86_64 = 1 << ABI_X86_64 | 1 << ABI_AARCH64,
    IN_I386 = 1 << ABI_I386,
    IN_BOTH = IN_X86_64 | IN_I386
};

/* Offsets into one block of text, where thousands of pointers would be relocated at each start. */
static const struct names {
#define REQUEST(number, abis, name) char abis##_##number[sizeof(name)];
#include "abi/ioctl_names.def"
#undef REQUEST
} names = {
#define REQUEST(number, abis, name) name,
#include "abi/ioctl_names.def"
#undef REQUEST
};

static const struct request {
    uint32_t number;
    uint32_t name : 24;
    uint32_t abis : 8;
} requests[] = {
#define REQUEST(number, abis, name) {number, offsetof(struct names, abis##_##number), IN_##abis},
#include "abi/ioctl_names.def"
#undef REQUEST
};

const char *ioctl_name(enum abi abi, uint32_t request)
{
    size_t low = 0;

    for (size_t high = ARRAY_LENGTH(requests); low < high;) {
        size_t middle = (low + high) / 2;

        if (requests[middle].number < request)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < ARRAY_LENGTH(requests) && requests[low].number == request; low++) {
        if (requests[low].abis & 1U << abi)
            return (const char *)&names + requests[low].name;
    }
    return NULL;
}
