/* Finds the instructions at which an object's wanted functions are entered and left. Addresses are
 * those at which it was linked. */
#ifndef SYMBOLS_FUNCTION_SEARCH_H
#define SYMBOLS_FUNCTION_SEARCH_H

#include "arch/hook.h"

#include <libelf.h>

struct wanted_function {
    uint64_t address;
    uint8_t flags;    /* enum site_flag, for its entry */
    bool is_indirect; /* an IFUNC: each function that it may choose stands for it */
    bool wants_entry;
    bool wants_returns; /* its own, and those of the functions that it ends by jumping to */
};

struct found_entry {
    uint64_t address;
    size_t wanted; /* an index */
    bool stack_moves;
};

struct function_search {
    VECTOR(struct wanted_function) wanted;
    struct u64_vector symbols; /* the addresses of all its functions */
    bool skips_calls;          /* system calls get no hooks */

    VECTOR(struct found_entry) entries;
    VECTOR(char *) tail_names; /* of what those jump to through the GOT, in any object */
};

/* Adds to the search's results, and gives the request its sites, which the caller frees. */
void function_search_add_sites(struct function_search *search, Elf *elf,
                               struct hook_request *request);
void function_search_free(struct function_search *search);

#endif
