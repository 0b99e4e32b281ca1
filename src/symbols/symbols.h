/* The named functions and variables of one object. A zeroed table is empty and ready. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "base/buffer.h"
#include "base/vector.h"

#include <libelf.h>
#include <stdbool.h>

struct symbol {
    uint64_t address; /* as the object was linked */
    uint64_t size;    /* may be 0, and then no address is within it */
    const char *name; /* mangled and untrusted */
    bool is_function;
    bool is_indirect; /* an IFUNC: the address is that of the code that chooses the function */
    uint8_t binding;  /* STB_ */
};

/* By address. Aliases are all there, the best known first. */
struct symbol_list {
    const struct symbol *items;
    size_t count;
};

struct symbols {
    VECTOR(struct symbol) all;
    VECTOR(char *) texts; /* pointers to the blocks that hold the names */
};

/* The names of the symbols must outlive the table. */
void symbols_add(struct symbols *symbols, const struct symbol *symbol);
/* Adds those of the file's tables, and keeps no pointer into it. Returns whether it had a full
 * table, and not only the dynamic one. */
bool symbols_add_file(struct symbols *symbols, Elf *elf);
/* Adds those of one table. Either may be null. */
void symbols_add_table(struct symbols *symbols, Elf_Data *table, const Elf_Data *names);
/* Ends the adding. */
void symbols_sort(struct symbols *symbols);
void symbols_free(struct symbols *symbols);

struct symbol_list symbols_list(const struct symbols *symbols);
/* The symbol whose size takes in the address, or null. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);

/* Appends a name as its programmer would write it: C++ without parameters, Rust without hash. */
void symbol_add_demangled(const char *name, struct buffer *out);

#endif
