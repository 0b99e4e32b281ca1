/* A bound on the memory that a library may take while it reads a tracee's file, where a few bytes
 * can ask for gigabytes. Past it malloc fails, so it is only for calls that survive that. */
#ifndef OS_PROCESS_MEMORY_LIMIT_H
#define OS_PROCESS_MEMORY_LIMIT_H

#include <stddef.h>
#include <sys/resource.h>

struct allowance {
    struct rlimit former;
};

struct allowance allowance_begin(size_t bytes);
void allowance_end(const struct allowance *allowance);

#endif
