/* The dynamic symbols of an object that was copied from memory, where it has no sections. */
#ifndef OS_CODE_EXPORTS_H
#define OS_CODE_EXPORTS_H

#include "os/code/symbols.h"

/* The loader may have added the bias to the addresses in the image. */
void exports_add(Elf *elf, uint64_t bias, struct symbols *symbols);

#endif
