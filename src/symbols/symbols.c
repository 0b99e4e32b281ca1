#include "config.h"

#include "symbols/symbols.h"

#include "base/memory.h"

#include <gelf.h>
#include <stdlib.h>

#ifdef HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#endif

void symbols_add(struct symbols *symbols, const struct symbol *symbol)
{
    vector_add(&symbols->all, *symbol);
}

static char *keep_names(struct symbols *symbols, const Elf_Data *names)
{
    char *text = memory_zeroed(1, names->d_size + 1);

    memcpy(text, names->d_buf, names->d_size);
    vector_add(&symbols->texts, text);
    return text;
}

void symbols_add_table(struct symbols *symbols, Elf_Data *table, const Elf_Data *names)
{
    if (!table || !table->d_buf || !names || !names->d_buf)
        return;
    char *text = keep_names(symbols, names);
    GElf_Sym entry;

    for (int i = 0; gelf_getsym(table, i, &entry); i++) {
        unsigned type = GELF_ST_TYPE(entry.st_info);

        /* aarch64's vDSO gives no type to the code that a handler returns to. */
        if (type == STT_NOTYPE && entry.st_name < names->d_size &&
            strcmp(text + entry.st_name, "__kernel_rt_sigreturn") == 0)
            type = STT_FUNC;
        if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT) ||
            entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_ABS ||
            entry.st_name >= names->d_size || !text[entry.st_name])
            continue;
        /* A full table has the version in the name. */
        *strchrnul(text + entry.st_name, '@') = '\0';
        symbols_add(symbols, &(struct symbol){
                                 .address = entry.st_value,
                                 .size = entry.st_size,
                                 .name = text + entry.st_name,
                                 .is_function = type != STT_OBJECT,
                                 .is_indirect = type == STT_GNU_IFUNC,
                                 .binding = GELF_ST_BIND(entry.st_info),
                             });
    }
}

/* libelf gives a compressed section's bytes as they are. */
static Elf_Data *expanded_data(Elf_Scn *section)
{
    GElf_Shdr header;

    if (!gelf_getshdr(section, &header) ||
        (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
        return NULL;
    return elf_getdata(section, NULL);
}

bool symbols_add_file(struct symbols *symbols, Elf *elf)
{
    bool full = false;
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        symbols_add_table(symbols, expanded_data(section),
                          expanded_data(elf_getscn(elf, header.sh_link)));
        full |= header.sh_type == SHT_SYMTAB;
    }
    return full;
}

static int compare_numbers(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

/* Of aliases, `write` is better known than `__write` or `__GI___libc_write`. */
static int compare_symbols(const void *first, const void *second)
{
    const struct symbol *one = first;
    const struct symbol *other = second;
    int order = compare_numbers(one->address, other->address);

    order = order ?: compare_numbers(other->size, one->size);
    order = order ?: compare_numbers(one->binding == STB_LOCAL, other->binding == STB_LOCAL);
    order = order ?: compare_numbers(strspn(one->name, "_"), strspn(other->name, "_"));
    order = order ?: compare_numbers(strlen(one->name), strlen(other->name));
    return order ?: strcmp(one->name, other->name);
}

void symbols_sort(struct symbols *symbols)
{
    struct symbol *items = symbols->all.items;
    size_t count = symbols->all.count;
    size_t kept = 0;

    if (count)
        qsort(items, count, sizeof *items, compare_symbols);
    for (size_t i = 0; i < count; i++)
        if (!kept || compare_symbols(&items[kept - 1], &items[i]) != 0)
            items[kept++] = items[i];
    symbols->all.count = kept;
}

void symbols_free(struct symbols *symbols)
{
    FOR_EACH (text, &symbols->texts)
        free(*text);
    vector_free(&symbols->texts);
    vector_free(&symbols->all);
}

struct symbol_list symbols_list(const struct symbols *symbols)
{
    return (struct symbol_list){symbols->all.items, symbols->all.count};
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
    /* Aliases, and symbols within a function, may stand between it and the address. */
    enum { MOST_PASSED = 32 };
    struct symbol_list list = symbols_list(symbols);
    const struct symbol *found = NULL;
    size_t above = 0;

    for (size_t end = list.count; above < end;) {
        size_t middle = above + (end - above) / 2;

        if (list.items[middle].address <= address)
            above = middle + 1;
        else
            end = middle;
    }
    for (size_t i = above; i-- > 0 && above - i <= MOST_PASSED;) {
        if (found && list.items[i].address != found->address)
            break;
        if (address - list.items[i].address < list.items[i].size)
            found = &list.items[i];
    }
    return found;
}

#ifdef HAVE_LIBIBERTY
static void add_piece(const char *text, size_t size, void *out)
{
    buffer_add(out, text, size);
}
#endif

void symbol_add_demangled(const char *name, struct buffer *out)
{
#ifdef HAVE_LIBIBERTY
    size_t size = out->size;

    /* Rust's older names are valid C++ names too. */
    if (rust_demangle_callback(name, DMGL_ANSI, add_piece, out))
        return;
    out->size = size;
    if (cplus_demangle_v3_callback(name, DMGL_ANSI, add_piece, out))
        return;
    out->size = size;
#endif
    buffer_add_text(out, name);
}
