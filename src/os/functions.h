/* Where the functions of a mapped ELF file begin and end, from its symbols and its unwind table.
 * The file is untrusted; what cannot be read is left out. */
#ifndef OS_FUNCTIONS_H
#define OS_FUNCTIONS_H

#include "arch/padding.h"
#include "os/maps.h"

#include <libelf.h>

/* Adds a struct code_range, in order, for each function, at the address that it was linked at. */
void functions_of_elf(Elf *elf, struct buffer *functions);

/* Remembers the files that it has read. A zeroed cache is empty and ready. */
struct function_cache {
    struct function_table *tables;
};

void function_cache_free(struct function_cache *cache);

/* Adds a struct code_range, in order, for each function of the mapping that overlaps the range.
 * Returns false if the file is not the one that is mapped, or is not ELF. */
bool functions_in_range(struct function_cache *cache, pid_t tid, const struct mapping *mapping,
                        struct code_range range, struct buffer *functions);

#endif
