/* An ELF object as the loader sees it, which needs no sections. */
#ifndef SYMBOLS_SEGMENTS_H
#define SYMBOLS_SEGMENTS_H

#include <gelf.h>
#include <stdbool.h>

/* The first of that type. */
bool segments_find(Elf *elf, uint32_t type, GElf_Phdr *segment);
/* From the address, as much of that size as its segment has. Null if none has the address. */
Elf_Data *segments_data_at(Elf *elf, uint64_t address, uint64_t size, Elf_Type type);

#endif
