/* Finds the mappings that a tracer has added to a program that has none such of its own. */
#ifndef ADDED_H
#define ADDED_H

#include "check.h"

enum { MOST_ADDED = 32 };

struct added {
    char *start;
    size_t size;
    int shared; /* the rings; otherwise anonymous code */
    int writable;
};

/* Returns how many there are. Fails if any mapping at all is writable and executable. */
static inline int find_added(struct added found[MOST_ADDED])
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[1024];
    int count = 0;

    CHECK(maps);
    while (fgets(line, sizeof line, maps) && count < MOST_ADDED) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16);
        uintptr_t end = strtoul(rest + 1, &rest, 16);
        int shared = strstr(rest, "/memfd:sctrace") != NULL;

        CHECK(rest[2] != 'w' || rest[3] != 'x');
        if (shared || (rest[3] == 'x' && !strpbrk(rest, "/[")))
            found[count++] = (struct added){(char *)start, end - start, shared, rest[2] == 'w'};
    }
    fclose(maps);
    return count;
}

#endif
