/* Which source line an instruction comes from, and which functions were inlined to put it there. */
#ifndef SYMBOLS_SOURCE_LINES_H
#define SYMBOLS_SOURCE_LINES_H

#include <elfutils/libdw.h>

enum { MOST_SOURCE_LINES = 32 };

/* Its texts are untrusted, and last as long as the DWARF. */
struct source_line {
    const char *inlined; /* the function, perhaps mangled; null for the one that has the symbol */
    const char *file;    /* null if it is not known */
    uint32_t number;
};

/* Gives a line for each inlined function, innermost first, and then one for the function that
 * holds them. Returns how many: at least one. The DWARF may be null. */
size_t source_lines_find(Dwarf *dwarf, uint64_t address,
                         struct source_line lines[MOST_SOURCE_LINES]);

#endif
