/* The table by which a program of Go 1.18 or later walks its own stacks. Stripping leaves it, and
 * Go's code has no other unwind table that is sure to be there. */
#ifndef SYMBOLS_GO_TABLE_H
#define SYMBOLS_GO_TABLE_H

#include "symbols/rules.h"
#include "symbols/source_lines.h"
#include "symbols/symbols.h"

struct go_table;

/* Null if the file has none that we can read. It points into the ELF. The caller frees it. */
struct go_table *go_table_read(Elf *elf);

void go_table_add_symbols(const struct go_table *table, struct symbols *symbols);
/* As rules_read. */
struct frame_rules *go_table_read_rules(const struct go_table *table, uint64_t address);
/* Returns whether the address is in Go's code. */
bool go_table_find_line(const struct go_table *table, uint64_t address, struct source_line *line);

#endif
