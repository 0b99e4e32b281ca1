/* -U: which columns of the summary's main table the text shows, and in what order. The call's name
 * is always the first. */
#ifndef REPORT_CALLS_CALL_COLUMNS_H
#define REPORT_CALLS_CALL_COLUMNS_H

#include "base/diagnostic.h"
#include "table/table.h"

/* A zeroed one leaves a table as it is. */
struct call_columns {
    struct column_list chosen;   /* of struct column, with only keys and headings */
    struct column_list arranged; /* of struct column: those of the last table */
};

bool call_columns_parse(struct call_columns *columns, const char *list, struct error *error);
void call_columns_free(struct call_columns *columns);

/* The table is valid until this is called again. */
void call_columns_arrange(struct call_columns *columns, struct table *table);

#endif
