#include "symbols/exports.h"

#include "base/array.h"
#include "symbols/segments.h"

struct image {
    Elf *elf;
    uint64_t bias;
    Elf_Data *dynamic;
};

static uint64_t value_of(const struct image *image, int64_t tag)
{
    GElf_Dyn entry;

    for (int i = 0; gelf_getdyn(image->dynamic, i, &entry) && entry.d_tag != DT_NULL; i++)
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    return 0;
}

static Elf_Data *data_of(const struct image *image, int64_t tag, uint64_t size, Elf_Type type)
{
    uint64_t address = value_of(image, tag);

    return segments_data_at(image->elf, address - (address >= image->bias ? image->bias : 0), size,
                            type);
}

/* Only a hash table tells how many there are. In GNU's, the last chain ends at the last one. */
static uint64_t count_symbols(const struct image *image)
{
    enum { BUCKETS, FIRST_HASHED, FILTER_SIZE, HEADER_WORDS = 4 };
    Elf_Data *data = data_of(image, DT_HASH, 2 * sizeof(uint32_t), ELF_T_WORD);

    if (data && data->d_size == 2 * sizeof(uint32_t))
        return ((const uint32_t *)data->d_buf)[1];
    data = data_of(image, DT_GNU_HASH, UINT64_MAX, ELF_T_WORD);
    size_t count = data ? data->d_size / sizeof(uint32_t) : 0;

    if (count < HEADER_WORDS)
        return 0;
    const uint32_t *words = data->d_buf;
    uint64_t buckets = HEADER_WORDS + (uint64_t)words[FILTER_SIZE] *
                                          (gelf_getclass(image->elf) == ELFCLASS64 ? 2 : 1);
    uint64_t chains = buckets + words[BUCKETS];
    uint64_t last = 0;

    for (uint64_t i = buckets; i < MIN(chains, count); i++)
        last = MAX(last, words[i]);
    for (; last >= words[FIRST_HASHED] && chains + last - words[FIRST_HASHED] < count; last++)
        if (words[chains + last - words[FIRST_HASHED]] & 1)
            return last + 1;
    return 0;
}

void exports_add(Elf *elf, uint64_t bias, struct symbols *symbols)
{
    struct image image = {elf, bias, NULL};
    GElf_Phdr segment;

    if (segments_find(elf, PT_DYNAMIC, &segment))
        image.dynamic =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_DYN);
    uint64_t size = count_symbols(&image) * gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);

    symbols_add_table(symbols, data_of(&image, DT_SYMTAB, size, ELF_T_SYM),
                      data_of(&image, DT_STRTAB, value_of(&image, DT_STRSZ), ELF_T_BYTE));
}
