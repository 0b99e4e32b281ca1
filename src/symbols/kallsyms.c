#include "symbols/kallsyms.h"

#include "os/proc/procfs.h"

#include <stdlib.h>

/* The list gives no sizes, and nameless code may lie far behind the last function of a module. */
enum { LONGEST_FUNCTION = 256 << 10 };

static int compare_symbols(const void *left, const void *right)
{
    const struct kernel_symbol *first = left;
    const struct kernel_symbol *second = right;

    if (first->address != second->address)
        return first->address < second->address ? -1 : 1;
    return (first->name > second->name) - (first->name < second->name);
}

void kallsyms_parse(struct kallsyms *table)
{
    for (char *rest = buffer_text(&table->text); rest;) {
        char *line = strsep(&rest, "\n");
        struct kernel_symbol symbol = {.address = strtoull(line, &line, 16)};

        if (!symbol.address || line[0] != ' ' || !line[1] || !strchr("tTwW", line[1]) ||
            line[2] != ' ')
            continue;
        line += 3;
        symbol.name = strsep(&line, "\t");
        symbol.module = line ? line : "[kernel]";
        vector_add(&table->symbols, symbol);
    }
    if (table->symbols.count)
        qsort(table->symbols.items, table->symbols.count, sizeof(struct kernel_symbol),
              compare_symbols);
}

void kallsyms_read(struct kallsyms *table)
{
    procfs_read_path("/proc/kallsyms", &table->text);
    kallsyms_parse(table);
}

const struct kernel_symbol *kallsyms_find(const struct kallsyms *table, uint64_t address)
{
    const struct kernel_symbol *symbols = table->symbols.items;
    size_t low = 0;

    for (size_t high = table->symbols.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (symbols[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address - symbols[low - 1].address < LONGEST_FUNCTION ? &symbols[low - 1] : NULL;
}

void kallsyms_free(struct kallsyms *table)
{
    buffer_free(&table->text);
    vector_free(&table->symbols);
}
