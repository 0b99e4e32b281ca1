#include "symbols/source_lines.h"

#include <dwarf.h>
#include <stdbool.h>

enum { DEEPEST_SCOPE = 64 };

/* The inlined calls around an address, outermost first. */
struct descent {
    uint64_t address;
    Dwarf_Die calls[MOST_SOURCE_LINES - 1];
    size_t count;
    bool looks_everywhere;
};

static int stop_at_discarded(Dwarf_Die *function, void *address)
{
    Dwarf_Addr start;

    return dwarf_lowpc(function, &start) == 0 && start == 0 &&
                   dwarf_haspc(function, *(const uint64_t *)address) > 0
               ? DWARF_CB_ABORT
               : DWARF_CB_OK;
}

/* The linker leaves the lines of a function that it discards at address 0. If they reach as far as
 * real code, libdw sorts the two together. */
static bool is_overlaid(Dwarf_Die *unit, uint64_t address)
{
    enum { LARGEST_FUNCTION = 1 << 20 };

    return address < LARGEST_FUNCTION && dwarf_getsrc_die(unit, 0) &&
           dwarf_getfuncs(unit, stop_at_discarded, &address, 0) > 0;
}

/* Not every compiler writes an index of addresses. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
    if (dwarf_addrdie(dwarf, address, unit) && !is_overlaid(unit, address))
        return true;
    for (Dwarf_CU *each = NULL; dwarf_get_units(dwarf, each, &each, NULL, NULL, unit, NULL) == 0;)
        if (unit->addr && dwarf_haspc(unit, address) > 0 && !is_overlaid(unit, address))
            return true;
    return false;
}

/* dwarf_getscopes gives up on a function that was inlined from another unit. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static bool descend(struct descent *descent, Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die child;

    if (depth == DEEPEST_SCOPE || dwarf_child(scope, &child) != 0)
        return false;
    do {
        int tag = dwarf_tag(&child);
        bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
                       tag == DW_TAG_inlined_subroutine;

        if (is_code && dwarf_haspc(&child, descent->address) > 0) {
            if (tag == DW_TAG_inlined_subroutine && descent->count < MOST_SOURCE_LINES - 1)
                descent->calls[descent->count++] = child;
            descent->looks_everywhere = false;
            descend(descent, &child, depth + 1);
            return true;
        }
        if ((tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
             descent->looks_everywhere) &&
            descend(descent, &child, depth + 1))
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static const char *name_of(Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(call, DW_AT_linkage_name, &attribute));

    /* In C it would be the name for the assembler, which no programmer writes. */
    if (!name || name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
        name = dwarf_diename(call);
    return name ?: "";
}

static struct source_line site_of(Dwarf_Die *unit, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word file;
    Dwarf_Word number;

    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &number) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct source_line){0};
    return (struct source_line){NULL, dwarf_filesrc(files, file, NULL, NULL), (uint32_t)number};
}

size_t source_lines_find(Dwarf *dwarf, uint64_t address,
                         struct source_line lines[MOST_SOURCE_LINES])
{
    struct descent descent = {.address = address};
    Dwarf_Die unit;
    int number;

    lines[0] = (struct source_line){0};
    if (!dwarf || !find_unit(dwarf, address, &unit))
        return 1;
    Dwarf_Line *line = dwarf_getsrc_die(&unit, address);

    if (line && dwarf_lineno(line, &number) == 0 && number > 0)
        lines[0] = (struct source_line){NULL, dwarf_linesrc(line, NULL, NULL), (uint32_t)number};
    /* gcc puts a lambda or a nested function within another, whose addresses do not take it in. */
    if (!descend(&descent, &unit, 0)) {
        descent.looks_everywhere = true;
        descend(&descent, &unit, 0);
    }
    for (size_t i = 0; i < descent.count; i++) {
        Dwarf_Die *call = &descent.calls[descent.count - 1 - i];

        lines[i].inlined = name_of(call);
        lines[i + 1] = site_of(&unit, call);
    }
    return descent.count + 1;
}
