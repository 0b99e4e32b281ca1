/* What is read of one ELF object: its segments, symbols, unwind tables and source lines. */
#ifndef SYMBOLS_CONTENTS_H
#define SYMBOLS_CONTENTS_H

#include "arch/code.h"
#include "base/vector.h"
#include "os/proc/maps.h"
#include "symbols/debug_file.h"
#include "symbols/go_table.h"

enum reading_depth {
    READ_NAMES, /* symbols and unwind tables */
    READ_LINES,
};

struct contents {
    struct buffer image; /* if it was read from memory */
    Elf *elf;
    VECTOR(GElf_Phdr) segments; /* of GElf_Phdr */
    bool is_fixed;              /* it is loaded at the addresses that it was linked at */
    uint64_t entry;
    struct code_ranges functions; /* read when first asked for */
    struct symbols symbols;
    uint64_t libc_start; /* in a static program, where the C library's code begins; otherwise 0 */
    Dwarf_CFI *unwind_table;
    bool has_usual_index;
    struct go_table *go_table;
    struct debug_file debug_file;
    struct debug_file shared_file;
    Dwarf *dwarf;
    Dwarf *shared_dwarf;
};

/* From the descriptor, which may be closed afterwards, or from memory if that is -1. The contents
 * are zeroed at first, and are to be freed even if this fails. */
bool contents_read(struct contents *contents, int fd, pid_t tid, const struct mapping *mapping,
                   enum reading_depth depth);
void contents_free(struct contents *contents);

/* Fails if no segment of code fits the mapping, or two do that lie apart. */
bool contents_find_bias(const struct contents *contents, const struct mapping *mapping,
                        uint64_t *bias);
/* As functions_of_elf gives them. */
const struct code_ranges *contents_functions(struct contents *contents);
/* As rules_read, from whichever table has the address. */
struct frame_rules *contents_read_rules(struct contents *contents, uint64_t address);

#endif
