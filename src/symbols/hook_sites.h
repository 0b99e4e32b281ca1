/* Plans the hooks of an ELF object's system calls, and of the functions that are asked for. The
 * object is untrusted. This keeps no state, so any thread may use it. */
#ifndef SYMBOLS_SYSCALL_SITES_H
#define SYMBOLS_SYSCALL_SITES_H

#include "symbols/function_search.h"

/* Where the object has its code, as it was linked and in its file. */
struct code_segment {
    uint64_t address;
    uint64_t offset;
    uint64_t size;
};

enum { SITES_MAX_SEGMENTS = 4 };

struct object_sites {
    struct hook_plan *plan;
    struct code_segment segments[SITES_MAX_SEGMENTS];
    size_t segment_count;
    uint64_t start; /* all of its loaded segments lie between these two */
    uint64_t end;
};

/* From the bytes of its file, or from mapped_file_copy. Fails if it is no native ELF object. The
 * search may be null. */
bool sites_of_image(void *image, size_t size, struct function_search *search,
                    struct object_sites *sites);
/* A file that shrinks meanwhile does no harm. */
bool sites_of_file(int fd, struct function_search *search, struct object_sites *sites);

#endif
