/* The table of a comparison, for people or as JSON. */
#ifndef REPORT_COMPARE_CHANGE_TABLE_H
#define REPORT_COMPARE_CHANGE_TABLE_H

#include "report/compare/changes.h"

struct table *change_table_add(struct sheet *sheet, const struct report_options *options);
/* To the table's last section. */
void change_table_add_row(struct table *table, enum topic topic, struct keyed_row *row);

#endif
