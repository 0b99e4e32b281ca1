/* The dynamic symbols of an object that has no sections, such as one copied from memory. */
#ifndef SYMBOLS_EXPORTS_H
#define SYMBOLS_EXPORTS_H

#include "symbols/symbols.h"

/* The loader may have added the bias to the addresses in such a copy; for a file it is 0. */
void exports_add(Elf *elf, uint64_t bias, struct symbols *symbols);

#endif
