#include "symbols/bindings.h"

#include "base/array.h"
#include "symbols/mapped_file.h"

#include <gelf.h>
#include <unistd.h>

struct reading {
    Elf *elf;
    uint64_t bias;
    struct binding binding;
    binding_visitor *visit;
    void *context;
};

static void find_stubs(struct reading *reading)
{
    struct binding *binding = &reading->binding;
    GElf_Shdr header;
    size_t names = 0;

    binding->stubs_start = UINT64_MAX;
    elf_getshdrstrndx(reading->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reading->elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(reading->elf, names, header.sh_name) : NULL;

        if (!name || (strncmp(name, ".plt", strlen(".plt")) != 0 && strcmp(name, ".iplt") != 0))
            continue;
        uint64_t start = header.sh_addr + reading->bias;

        binding->stubs_start = MIN(binding->stubs_start, start);
        binding->stubs_end = MAX(binding->stubs_end, start + header.sh_size);
    }
}

static void visit_table(struct reading *reading, Elf_Data *table, Elf_Scn *symbol_section)
{
    struct binding *binding = &reading->binding;
    Elf_Data *symbols = elf_getdata(symbol_section, NULL);
    GElf_Shdr header = {0};
    GElf_Rela entry;
    GElf_Sym symbol;

    gelf_getshdr(symbol_section, &header);
    for (int i = 0; gelf_getrela(table, i, &entry); i++) {
        uint64_t type = GELF_R_TYPE(entry.r_info);

        binding->word = entry.r_offset + reading->bias;
        binding->resolver = (uint64_t)entry.r_addend + reading->bias;
        binding->name = NULL;
        if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64) &&
            !entry.r_addend && gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
            binding->name = elf_strptr(reading->elf, header.sh_link, symbol.st_name);
        if (binding->name || type == R_X86_64_IRELATIVE)
            reading->visit(reading->context, binding);
    }
}

void bindings_visit(pid_t tid, const struct mapping *mapping, uint64_t bias, binding_visitor *visit,
                    void *context)
{
    struct reading reading = {.bias = bias, .visit = visit, .context = context};
    struct stat file;
    GElf_Shdr header;
    int fd = mapped_file_open(tid, mapping, &file);

    if (fd < 0)
        return;
    reading.elf = elf_begin(fd, ELF_C_READ, NULL);
    find_stubs(&reading);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reading.elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            visit_table(&reading, elf_getdata(section, NULL),
                        elf_getscn(reading.elf, header.sh_link));
    elf_end(reading.elf);
    close(fd);
}
