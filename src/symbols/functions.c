#include "symbols/functions.h"

#include "base/array.h"
#include "symbols/debug_file.h"
#include "symbols/go_table.h"
#include "symbols/segments.h"

#include <dwarf.h>
#include <stdlib.h>

/* How compilers and linkers give an address: as four bytes, relative to their own place. */
enum { USUAL_ENCODING = DW_EH_PE_pcrel | DW_EH_PE_sdata4 };

static void add_range(struct code_ranges *ranges, uint64_t start, uint64_t size)
{
    struct code_range range = {start, start + size};

    if (range.end > range.start)
        vector_add(ranges, range);
}

static void add_symbols(Elf *elf, struct code_ranges *ranges)
{
    GElf_Shdr header;
    GElf_Sym symbol;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);

        for (int i = 0; data && data->d_buf && gelf_getsym(data, i, &symbol); i++)
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
                add_range(ranges, symbol.st_value, symbol.st_size);
    }
}

/* The encoding comes last. A signal frame's entry starts a byte before its code. */
static bool has_usual_encoding(const Dwarf_CIE *common)
{
    return (strcmp(common->augmentation, "zR") == 0 || strcmp(common->augmentation, "zPLR") == 0) &&
           common->augmentation_data_size &&
           common->augmentation_data[common->augmentation_data_size - 1] == USUAL_ENCODING;
}

/* Without sections, only the table's index tells where it is. */
static Elf_Data *find_frames(Elf *elf, uint64_t *address)
{
    struct {
        uint8_t version;
        uint8_t encodings[3];
        int32_t distance;
    } index;
    Elf_Scn *section = debug_file_section(elf, ".eh_frame");
    GElf_Shdr header;
    GElf_Phdr segment;

    if (gelf_getshdr(section, &header)) {
        *address = header.sh_addr;
        return elf_getdata(section, NULL);
    }
    Elf_Data *data = segments_find(elf, PT_GNU_EH_FRAME, &segment)
                         ? segments_data_at(elf, segment.p_vaddr, sizeof index, ELF_T_BYTE)
                         : NULL;

    if (!data || data->d_size != sizeof index)
        return NULL;
    memcpy(&index, data->d_buf, sizeof index);
    *address =
        segment.p_vaddr + sizeof index - sizeof index.distance + (uint64_t)(int64_t)index.distance;
    return index.version == 1 && index.encodings[0] == USUAL_ENCODING
               ? segments_data_at(elf, *address, UINT64_MAX, ELF_T_BYTE)
               : NULL;
}

static void add_frames(Elf *elf, struct code_ranges *ranges)
{
    uint64_t address = 0;
    Elf_Data *data = find_frames(elf, &address);
    const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);
    Dwarf_CFI_Entry entry;
    Dwarf_CFI_Entry common;
    Dwarf_Off ignored;
    int32_t fields[2];

    if (!data || !data->d_buf)
        return;
    for (Dwarf_Off at = 0; dwarf_next_cfi(ident, data, true, at, &at, &entry) == 0;) {
        if (dwarf_cfi_cie_p(&entry) || (size_t)(entry.fde.end - entry.fde.start) < sizeof fields ||
            dwarf_next_cfi(ident, data, true, entry.fde.CIE_pointer, &ignored, &common) != 0 ||
            !dwarf_cfi_cie_p(&common) || !has_usual_encoding(&common.cie))
            continue;
        uint64_t place = address + (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf);

        memcpy(fields, entry.fde.start, sizeof fields);
        add_range(ranges, place + (uint64_t)(int64_t)fields[0], (uint32_t)fields[1]);
    }
}

static void add_go_functions(Elf *elf, struct code_ranges *ranges)
{
    struct go_table *table = go_table_read(elf);
    struct symbols symbols = {0};

    if (table)
        go_table_add_symbols(table, &symbols);
    struct symbol_list list = symbols_list(&symbols);

    for (size_t i = 0; i < list.count; i++)
        add_range(ranges, list.items[i].address, list.items[i].size);
    symbols_free(&symbols);
    free(table);
}

static int compare_ranges(const void *first, const void *second)
{
    const struct code_range *one = first;
    const struct code_range *other = second;

    if (one->start != other->start)
        return one->start < other->start ? -1 : 1;
    return (one->end < other->end) - (one->end > other->end);
}

static void sort_and_merge(struct code_ranges *functions)
{
    struct code_range *ranges = functions->items;
    size_t count = functions->count;
    size_t kept = 0;

    if (count)
        qsort(ranges, count, sizeof *ranges, compare_ranges);
    for (size_t i = 0; i < count; i++) {
        if (kept && ranges[i].start < ranges[kept - 1].end)
            ranges[kept - 1].end = MAX(ranges[kept - 1].end, ranges[i].end);
        else
            ranges[kept++] = ranges[i];
    }
    functions->count = kept;
}

void functions_of_elf(Elf *elf, struct code_ranges *functions)
{
    add_symbols(elf, functions);
    if (!debug_file_section(elf, ".symtab"))
        add_go_functions(elf, functions);
    add_frames(elf, functions);
    sort_and_merge(functions);
}
