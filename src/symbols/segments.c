#include "symbols/segments.h"

#include "base/array.h"

bool segments_find(Elf *elf, uint32_t type, GElf_Phdr *segment)
{
    for (int i = 0; gelf_getphdr(elf, i, segment); i++)
        if (segment->p_type == type)
            return true;
    return false;
}

Elf_Data *segments_data_at(Elf *elf, uint64_t address, uint64_t size, Elf_Type type)
{
    GElf_Phdr segment;

    for (int i = 0; address && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t within = address - segment.p_vaddr;

        if (segment.p_type == PT_LOAD && within < segment.p_filesz)
            return elf_getdata_rawchunk(elf, (int64_t)(segment.p_offset + within),
                                        MIN(size, segment.p_filesz - within), type);
    }
    return NULL;
}
