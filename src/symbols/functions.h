/* Where the functions of an ELF object begin and end, from its symbols and its unwind tables. The
 * object is untrusted; what cannot be read is left out. */
#ifndef SYMBOLS_FUNCTIONS_H
#define SYMBOLS_FUNCTIONS_H

#include "arch/code.h"
#include "base/buffer.h"

#include <libelf.h>

/* Adds a struct code_range for each, as it was linked: in order, and none within another. */
void functions_of_elf(Elf *elf, struct code_ranges *functions);

#endif
