/* A sheet as the page's script reads it: the text of each cell, and the number behind it. */
#ifndef OUTPUT_PAGE_SHEET_H
#define OUTPUT_PAGE_SHEET_H

#include "table/sheet.h"

/* Adds a Sheet of page/data.d.ts. One that is too large loses its last rows, and says so. */
void page_sheet_add(const struct sheet *sheet, struct buffer *out);

#endif
