/* A bound on the memory that a library may take while it reads a tracee's file, where a few bytes
 * can ask for gigabytes. Past it malloc fails, so it is only for calls that survive that. */
#ifndef OS_PROCESS_MEMORY_LIMIT_H
#define OS_PROCESS_MEMORY_LIMIT_H

#include <stddef.h>
#include <sys/resource.h>

struct memory_limit {
    struct rlimit former;
};

struct memory_limit memory_limit_begin(size_t bytes);
void memory_limit_end(const struct memory_limit *memory_limit);

#endif
