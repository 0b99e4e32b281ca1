/* What to look at first: the heaviest rows of the reports' tables, taken before any is left out.
 * page/answer.js weighs them against each other, and words them. */
#ifndef OUTPUT_PAGE_LEADS_H
#define OUTPUT_PAGE_LEADS_H

#include "table/sheet.h"

/* Adds a Lead of page/data.d.ts for each thing that the sheet can point at, which may be none. */
void page_leads_add(const struct sheet *sheet, struct buffer *out);

#endif
