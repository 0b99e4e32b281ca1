#include "symbols/contents.h"

#include "base/array.h"
#include "symbols/exports.h"
#include "symbols/functions.h"
#include "symbols/mapped_file.h"
#include "symbols/segments.h"

#include <dwarf.h>
#include <stdlib.h>
#include <unistd.h>

enum fit { FIT_NONE, FIT_OVERLAPS, FIT_WITHIN, FIT_EXACT, FIT_AS_LINKED };

/* Segments may share a page of the file, so a mapping can touch one that it was not made for. */
static enum fit measure_fit(const GElf_Phdr *segment, const struct mapping *mapping)
{
    uint64_t within_page = (uint64_t)getpagesize() - 1;
    uint64_t start = segment->p_offset & ~within_page;
    uint64_t end = (segment->p_offset + segment->p_filesz + within_page) & ~within_page;
    uint64_t mapped_end = mapping->offset + (mapping->end - mapping->start);

    if (!(segment->p_flags & PF_X) || !segment->p_filesz || mapping->offset >= end ||
        mapped_end <= start)
        return FIT_NONE;
    if (mapping->offset < start || mapped_end > end)
        return FIT_OVERLAPS;
    return mapping->offset == start && mapped_end == end ? FIT_EXACT : FIT_WITHIN;
}

bool contents_find_bias(const struct contents *contents, const struct mapping *mapping,
                        uint64_t *bias)
{
    enum fit best = FIT_NONE;
    bool is_sure = false;

    FOR_EACH (segment, &contents->segments) {
        enum fit fit = measure_fit(segment, mapping);
        uint64_t own = mapping->start - mapping->offset + segment->p_offset - segment->p_vaddr;

        if (fit != FIT_NONE && contents->is_fixed && own == 0)
            fit = FIT_AS_LINKED;
        if (fit > best) {
            best = fit;
            *bias = own;
            is_sure = true;
        } else if (fit == best && is_sure) {
            is_sure = own == *bias;
        }
    }
    return is_sure;
}

const struct code_ranges *contents_functions(struct contents *contents)
{
    if (!contents->functions.items) {
        vector_reserve(&contents->functions, 1);
        functions_of_elf(contents->elf, &contents->functions);
    }
    return &contents->functions;
}

/* A linker puts a program's code before that of its libraries, and the first thing that it takes
 * from libc is what calls main. */
static uint64_t find_libc_start(struct symbol_list symbols)
{
    bool saw_main = false;

    for (size_t i = 0; i < symbols.count; i++) {
        const char *name = symbols.items[i].name;

        if (strcmp(name, "__libc_start_call_main") == 0 || strcmp(name, "__libc_start_main") == 0)
            return saw_main ? symbols.items[i].address : 0;
        saw_main |= strcmp(name, "main") == 0;
    }
    return 0;
}

static void add_embedded_symbols(struct contents *contents)
{
    struct debug_file embedded = debug_file_open_embedded(contents->elf);

    if (embedded.elf)
        symbols_add_file(&contents->symbols, embedded.elf);
    debug_file_close(&embedded);
    elf_end(embedded.elf);
}

static void read_symbols(struct contents *contents, const struct mapping *mapping)
{
    struct symbols *symbols = &contents->symbols;
    bool full = symbols_add_file(symbols, contents->elf);
    uint64_t bias = 0;

    /* Stripping may leave a part of the full table. */
    if (contents->debug_file.elf)
        full |= symbols_add_file(symbols, contents->debug_file.elf);
    if (!full)
        add_embedded_symbols(contents);
    if (!symbols->all.count &&
        (!contents->image.size || contents_find_bias(contents, mapping, &bias)))
        exports_add(contents->elf, bias, symbols);
    if (!full && contents->go_table)
        go_table_add_symbols(contents->go_table, symbols);
    symbols_sort(symbols);
    contents->libc_start = full ? find_libc_start(symbols_list(symbols)) : 0;
}

static Elf_Scn *find_section(Elf *elf, const char *name)
{
    SCOPED_BUFFER compressed = {0};

    buffer_add_format(&compressed, ".z%s", name + 1);
    return debug_file_section(elf, name) ?: debug_file_section(elf, buffer_text(&compressed));
}

/* libdw would read past the end of a string that has none. */
static Dwarf *begin_dwarf(Elf *elf)
{
    static const char *const tables[] = {".debug_str", ".debug_line_str"};
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);

    for (size_t i = 0; dwarf && i < ARRAY_LENGTH(tables); i++) {
        Elf_Data *data = elf_getdata(find_section(elf, tables[i]), NULL);

        if (data && data->d_buf && data->d_size)
            ((char *)data->d_buf)[data->d_size - 1] = '\0';
    }
    return dwarf;
}

/* All of it is read and expanded at once, so it is left alone unless it has something for us. */
static void read_dwarf(struct contents *contents, int fd, pid_t tid, bool with_lines)
{
    Elf *elf = contents->debug_file.elf ?: contents->elf;

    if (!(with_lines && find_section(elf, ".debug_line")) &&
        (contents->go_table || !find_section(elf, ".debug_frame")))
        return;
    contents->dwarf = begin_dwarf(elf);
    if (!contents->dwarf || !with_lines)
        return;
    bool whole = debug_file_open_shared(contents->dwarf,
                                        contents->debug_file.elf ? contents->debug_file.fd : fd,
                                        tid, &contents->shared_file);

    if (contents->shared_file.elf) {
        contents->shared_dwarf = begin_dwarf(contents->shared_file.elf);
        dwarf_setalt(contents->dwarf, contents->shared_dwarf);
        whole = contents->shared_dwarf != NULL;
    }
    /* libdw would look for the shared part itself, and take any file of its name. */
    if (!whole) {
        dwarf_end(contents->dwarf);
        contents->dwarf = NULL;
    }
}

static bool has_usual_index(Elf *elf)
{
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    GElf_Phdr segment;
    const Elf_Data *data = segments_find(elf, PT_GNU_EH_FRAME, &segment)
                               ? segments_data_at(elf, segment.p_vaddr, sizeof usual, ELF_T_BYTE)
                               : NULL;

    return data && data->d_size == sizeof usual && memcmp(data->d_buf, usual, sizeof usual) == 0;
}

bool contents_read(struct contents *contents, int fd, pid_t tid, const struct mapping *mapping,
                   enum reading_depth depth)
{
    GElf_Ehdr header;
    GElf_Phdr segment;

    /* Read, not mapped: a file that shrinks under a mapping would kill us with SIGBUS. */
    if (fd >= 0)
        contents->elf = elf_begin(fd, ELF_C_READ, NULL);
    else if (mapped_file_copy(tid, mapping, &contents->image))
        contents->elf = elf_memory(contents->image.data, contents->image.size);
    if (!contents->elf || !gelf_getehdr(contents->elf, &header))
        return false;
    contents->is_fixed = header.e_type == ET_EXEC;
    contents->entry = mapping->inode ? header.e_entry : 0;
    for (int i = 0; gelf_getphdr(contents->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            vector_add(&contents->segments, segment);
    if (!find_section(contents->elf, ".debug_info"))
        contents->debug_file = debug_file_open(contents->elf, tid, mapping->path);
    contents->go_table = go_table_read(contents->elf);
    contents->unwind_table = dwarf_getcfi_elf(contents->elf);
    contents->has_usual_index = has_usual_index(contents->elf);
    read_symbols(contents, mapping);
    read_dwarf(contents, fd, tid, depth == READ_LINES);
    debug_file_close(&contents->debug_file);
    debug_file_close(&contents->shared_file);
    elf_cntl(contents->elf, ELF_C_FDDONE);
    return true;
}

void contents_free(struct contents *contents)
{
    dwarf_end(contents->dwarf);
    dwarf_end(contents->shared_dwarf);
    dwarf_cfi_end(contents->unwind_table);
    elf_end(contents->shared_file.elf);
    elf_end(contents->debug_file.elf);
    elf_end(contents->elf);
    free(contents->go_table);
    symbols_free(&contents->symbols);
    vector_free(&contents->segments);
    vector_free(&contents->functions);
    buffer_free(&contents->image);
}

/* Rules are asked for by the byte before a return address. */
static struct frame_rules *read_signal_rules(const struct contents *contents, uint64_t address)
{
    const struct symbol *symbol = symbols_find(&contents->symbols, address + 1);
    struct signal_context context = {0};

    if (!symbol)
        symbol = symbols_find(&contents->symbols, address);
    return symbol && frame_find_signal_context(symbol->name, &context) &&
                   (symbol->address == address + 1 || context.holds_throughout)
               ? rules_of_signal(&context)
               : NULL;
}

struct frame_rules *contents_read_rules(struct contents *contents, uint64_t address)
{
    /* The loader's first instructions are in no table. */
    enum { ENTRY_CODE_SIZE = 64 };
    struct frame_rules *rules =
        contents->go_table ? go_table_read_rules(contents->go_table, address) : NULL;

    if (!rules)
        rules = rules_read(contents->unwind_table, address);
    if (!rules && contents->dwarf)
        rules = rules_read(dwarf_getcfi(contents->dwarf), address);
    if (!rules)
        rules = read_signal_rules(contents, address);
    if (!rules && contents->entry && address - contents->entry < ENTRY_CODE_SIZE)
        rules = rules_of_outermost();
    return rules;
}
