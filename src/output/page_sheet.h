/* A sheet as the page's script reads it: the text of each cell, and the number behind it. */
#ifndef OUTPUT_PAGE_SHEET_H
#define OUTPUT_PAGE_SHEET_H

#include "table/sheet.h"

/* Adds a Sheet of page/data.d.ts. A table that is too large keeps its first rows in each order, and
 * says so. `rows` is how many those are, or 0 for as many as fit. */
void page_sheet_add(const struct sheet *sheet, size_t rows, struct buffer *out);

/* Adds a Cell. */
void page_sheet_add_cell(struct buffer *out, const char *key, enum cell_type type,
                         const struct cell *cell);

#endif
