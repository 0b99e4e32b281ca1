#include "symbols/function_search.h"

#include "arch/flow.h"
#include "base/memory.h"

#include <gelf.h>

/* A word of the GOT, and what the loader puts there. */
struct binding {
    uint64_t word;
    const char *name;  /* or null, if... */
    uint64_t resolver; /* ...this IFUNC of the same object chooses */
};

struct bindings VECTOR_OF(struct binding);

static void read_table(Elf *elf, Elf_Data *table, Elf_Scn *symbol_section,
                       struct bindings *bindings)
{
    Elf_Data *symbols = elf_getdata(symbol_section, NULL);
    GElf_Shdr header = {0};
    GElf_Rela entry;
    GElf_Sym symbol;

    gelf_getshdr(symbol_section, &header);
    for (int i = 0; table && table->d_buf && gelf_getrela(table, i, &entry); i++) {
        uint64_t type = GELF_R_TYPE(entry.r_info);
        struct binding binding = {entry.r_offset, NULL, (uint64_t)entry.r_addend};

        if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) && symbols &&
            symbols->d_buf && gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
            binding.name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (binding.name || type == R_X86_64_IRELATIVE)
            vector_add(bindings, binding);
    }
}

static int compare_bindings(const void *first, const void *second)
{
    uint64_t one = ((const struct binding *)first)->word;
    uint64_t other = ((const struct binding *)second)->word;

    return (one > other) - (one < other);
}

static void read_bindings(Elf *elf, struct bindings *bindings)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            read_table(elf, elf_getdata(section, NULL), elf_getscn(elf, header.sh_link), bindings);
    vector_sort(bindings, compare_bindings);
}

static void follow_words(struct function_search *search, Elf *elf, struct flow *flow)
{
    SCOPED struct bindings bindings = {0};

    if (flow->words.count)
        read_bindings(elf, &bindings);
    for (size_t i = 0; i < flow->words.count; i++) {
        const struct binding *binding = vector_search(
            &bindings, &(struct binding){.word = flow->words.items[i]}, compare_bindings);
        SCOPED struct u64_vector choices = {0};

        if (binding && binding->name)
            vector_add(&search->tail_names, memory_copy_text(binding->name, strlen(binding->name)));
        else if (binding)
            flow_find_choices(flow, binding->resolver, &choices);
        FOR_EACH (choice, &choices)
            flow_find_returns(flow, *choice);
    }
}

static void add_function(struct function_search *search, size_t index, struct flow *flow,
                         struct function_sites *sites)
{
    const struct wanted_function *wanted = &search->wanted.items[index];
    SCOPED struct u64_vector choices = {0};

    if (wanted->address - flow->code->address >= flow->code->size)
        return;
    if (wanted->is_indirect)
        flow_find_choices(flow, wanted->address, &choices);
    else
        vector_add(&choices, wanted->address);
    FOR_EACH (function, &choices) {
        struct function_site entry = flow_find_entry(flow, *function);

        entry.flags = wanted->flags;
        if (wanted->wants_entry && entry.address - flow->code->address < flow->code->size) {
            vector_add(&search->entries, (struct found_entry){entry.address, index, entry.lead});
            vector_add(sites, entry);
        }
        if (wanted->wants_returns)
            flow_find_returns(flow, *function);
    }
}

static int compare_sites(const void *first, const void *second)
{
    const struct function_site *one = first;
    const struct function_site *other = second;

    if (one->address != other->address)
        return one->address > other->address ? 1 : -1;
    return (one->flags & SITE_IS_RETURN) - (other->flags & SITE_IS_RETURN);
}

static void merge_equal(struct function_sites *sites)
{
    size_t kept = 0;

    vector_sort(sites, compare_sites);
    FOR_EACH (site, sites) {
        if (kept && compare_sites(&sites->items[kept - 1], site) == 0)
            sites->items[kept - 1].flags |= site->flags;
        else
            sites->items[kept++] = *site;
    }
    sites->count = kept;
}

void function_search_add_sites(struct function_search *search, Elf *elf,
                               struct hook_request *request)
{
    struct flow flow = {.code = &request->code, .functions = request->functions};

    for (size_t i = 0; i < search->wanted.count; i++)
        add_function(search, i, &flow, &request->sites);
    follow_words(search, elf, &flow);
    vector_add_all(&request->sites, flow.returns.items, flow.returns.count);
    merge_equal(&request->sites);
    request->symbols = search->symbols;
    flow_free(&flow);
}

void function_search_free(struct function_search *search)
{
    vector_free(&search->wanted);
    vector_free(&search->symbols);
    vector_free(&search->entries);
    FOR_EACH (name, &search->tail_names)
        free(*name);
    vector_free(&search->tail_names);
}
