/* A process's mappings, as /proc lists them at one moment. */
#ifndef OS_PROC_MAPS_H
#define OS_PROC_MAPS_H

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>
#include <sys/types.h>

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t device;
    uint64_t inode; /* 0 if it is of no file */
    char permissions[5];
    const char *path; /* may be empty */
};

/* In the order of their addresses. */
struct maps {
    struct buffer text;
    VECTOR(struct mapping) mappings;
};

#define SCOPED_MAPS __attribute__((cleanup(maps_free))) struct maps

bool maps_read(pid_t tid, struct maps *maps);
void maps_free(struct maps *maps);

const struct mapping *maps_find(const struct maps *maps, uint64_t address);
/* The first that ends above the address, or null. */
const struct mapping *maps_next(const struct maps *maps, uint64_t address);
/* The highest free page below the address, or 0. */
uint64_t maps_free_page_below(const struct maps *maps, uint64_t address, size_t page_size);

/* How many bytes of the range have pages in the process, which are those that it has touched. */
uint64_t maps_present_size(pid_t tid, uint64_t start, uint64_t end);

#endif
