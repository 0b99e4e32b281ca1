#include "os/functions.h"

#include "base/array.h"
#include "base/hash.h"
#include "os/procfs.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TABLES = 64 };

struct file_identity {
    uint64_t device;
    uint64_t inode;
    int64_t seconds;
    int64_t nanoseconds;
};

struct function_table {
    struct file_identity identity;
    struct buffer ranges; /* as offsets in the file, in order, and none within another */
    bool is_elf;
    UT_hash_handle hh;
};

static void add_range(struct buffer *ranges, uint64_t start, uint64_t size)
{
    struct code_range range = {start, start + size};

    if (range.end > range.start)
        buffer_add(ranges, &range, sizeof range);
}

static void add_symbols(Elf_Data *data, struct buffer *ranges)
{
    GElf_Sym symbol;

    for (int i = 0; gelf_getsym(data, i, &symbol); i++)
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
            add_range(ranges, symbol.st_value, symbol.st_size);
}

/* Compilers give addresses as four bytes relative to their own place, and say so last. A signal
 * frame's entry starts a byte before its code. */
static bool has_usual_encoding(const Dwarf_CIE *common)
{
    return (strcmp(common->augmentation, "zR") == 0 || strcmp(common->augmentation, "zPLR") == 0) &&
           common->augmentation_data_size &&
           common->augmentation_data[common->augmentation_data_size - 1] ==
               (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

static void add_frames(Elf *elf, Elf_Data *data, uint64_t address, struct buffer *ranges)
{
    const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);
    Dwarf_CFI_Entry entry;
    Dwarf_CFI_Entry common;
    Dwarf_Off ignored;
    int32_t fields[2];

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

static void add_sections(Elf *elf, struct buffer *ranges)
{
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        bool symbols = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;
        bool frames = name && strcmp(name, ".eh_frame") == 0;
        Elf_Data *data = symbols || frames ? elf_getdata(section, NULL) : NULL;

        if (data && data->d_buf && symbols)
            add_symbols(data, ranges);
        else if (data && data->d_buf)
            add_frames(elf, data, header.sh_addr, ranges);
    }
}

static int compare_ranges(const void *first, const void *second)
{
    const struct code_range *one = first;
    const struct code_range *other = second;

    if (one->start != other->start)
        return one->start < other->start ? -1 : 1;
    return (one->end < other->end) - (one->end > other->end);
}

static void add_offsets(const struct buffer *addresses, const GElf_Phdr *segment,
                        struct buffer *offsets)
{
    const struct code_range *ranges = (const void *)addresses->data;

    for (size_t i = 0; i < addresses->size / sizeof *ranges; i++)
        if (ranges[i].start >= segment->p_vaddr &&
            ranges[i].end - segment->p_vaddr <= segment->p_filesz)
            add_range(offsets, ranges[i].start - segment->p_vaddr + segment->p_offset,
                      ranges[i].end - ranges[i].start);
}

static void sort_and_merge(struct buffer *offsets)
{
    struct code_range *ranges = (void *)offsets->data;
    size_t count = offsets->size / sizeof *ranges;
    size_t kept = 0;

    if (count)
        qsort(ranges, count, sizeof *ranges, compare_ranges);
    for (size_t i = 0; i < count; i++) {
        if (kept && ranges[i].start < ranges[kept - 1].end)
            ranges[kept - 1].end = MAX(ranges[kept - 1].end, ranges[i].end);
        else
            ranges[kept++] = ranges[i];
    }
    offsets->size = kept * sizeof *ranges;
}

void functions_of_elf(Elf *elf, struct buffer *functions)
{
    add_sections(elf, functions);
    sort_and_merge(functions);
}

static bool read_functions(const char *path, struct buffer *offsets)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    SCOPED_BUFFER addresses = {0};
    GElf_Phdr segment;

    if (fd < 0)
        return false;
    elf_version(EV_CURRENT);
    /* Read, not mapped: a file that shrinks under a mapping would kill us. */
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    bool is_elf = elf && elf_kind(elf) == ELF_K_ELF;

    if (is_elf)
        add_sections(elf, &addresses);
    for (int i = 0; is_elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            add_offsets(&addresses, &segment, offsets);
    sort_and_merge(offsets);
    elf_end(elf);
    close(fd);
    return is_elf;
}

static void drop_oldest(struct function_cache *cache)
{
    struct function_table *table = cache->tables;

    HASH_DEL(cache->tables, table);
    buffer_free(&table->ranges);
    free(table);
}

void function_cache_free(struct function_cache *cache)
{
    while (cache->tables)
        drop_oldest(cache);
}

static const struct function_table *find_table(struct function_cache *cache, pid_t tid,
                                               const struct mapping *mapping)
{
    char root[PROCFS_PATH_SIZE];
    SCOPED_BUFFER path = {0};
    struct function_table *table;
    struct stat file;

    buffer_add_format(&path, "%s%s", procfs_path(root, tid, "root"), mapping->path);
    if (stat(buffer_text(&path), &file) != 0 || !S_ISREG(file.st_mode) ||
        file.st_ino != mapping->inode)
        return NULL;
    struct file_identity identity = {file.st_dev, file.st_ino, file.st_ctim.tv_sec,
                                     file.st_ctim.tv_nsec};

    HASH_FIND(hh, cache->tables, &identity, sizeof identity, table);
    if (table)
        return table;
    if (HASH_COUNT(cache->tables) >= MOST_TABLES)
        drop_oldest(cache);
    table = memory_zeroed(1, sizeof *table);
    table->identity = identity;
    table->is_elf = read_functions(path.data, &table->ranges);
    HASH_ADD(hh, cache->tables, identity, sizeof identity, table);
    return table;
}

bool functions_in_range(struct function_cache *cache, pid_t tid, const struct mapping *mapping,
                        struct code_range range, struct buffer *functions)
{
    const struct function_table *table = find_table(cache, tid, mapping);
    uint64_t bias = mapping->start - mapping->offset;

    if (!table || !table->is_elf)
        return false;
    const struct code_range *offsets = (const void *)table->ranges.data;

    for (size_t i = 0; i < table->ranges.size / sizeof *offsets; i++)
        if (offsets[i].start + bias < range.end && offsets[i].end + bias > range.start)
            add_range(functions, offsets[i].start + bias, offsets[i].end - offsets[i].start);
    return true;
}
