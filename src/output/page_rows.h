/* Which rows of a long table the page needs: the first ones in each order that a reader can choose.
 */
#ifndef OUTPUT_PAGE_ROWS_H
#define OUTPUT_PAGE_ROWS_H

#include "table/table.h"

/* The column whose cells put that one in order, or -1 if none can. A figure that its report has
 * formatted goes by the column before it, if that is a number with no heading. */
ssize_t page_rows_sorter(const struct table *table, size_t column);

/* Gives each row its best place, from 0, among the rows of its section: in the report's order, or
 * in either direction of any column. A detail has the place of its row, and a total has 0. */
struct u64_vector page_rows_place(const struct table *table);

/* Zero for a cell that holds no figure. */
double page_rows_value(const struct table *table, const struct row *row, size_t column);

#endif
