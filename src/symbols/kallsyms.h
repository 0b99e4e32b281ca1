/* The names of the running kernel's functions, and of its modules'. */
#ifndef SYMBOLS_KALLSYMS_H
#define SYMBOLS_KALLSYMS_H

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>

struct kernel_symbol {
    uint64_t address;
    const char *name;
    const char *module; /* with its brackets: "[kernel]" or "[ext4]" */
};

/* Zeroed, it is empty. */
struct kallsyms {
    struct buffer text;
    VECTOR(struct kernel_symbol) symbols;
};

/* Leaves it empty if the kernel hides its addresses from us. */
void kallsyms_read(struct kallsyms *table);
/* Takes the symbols from the table's text, which is in the form of /proc/kallsyms. */
void kallsyms_parse(struct kallsyms *table);
/* The function that holds the address, or null. */
const struct kernel_symbol *kallsyms_find(const struct kallsyms *table, uint64_t address);
void kallsyms_free(struct kallsyms *table);

#endif
