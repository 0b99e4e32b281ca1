/* The main table of the summary: a row for each call of each group, with work apart from waiting.
 */
#ifndef REPORT_COMMON_CALL_TABLE_H
#define REPORT_COMMON_CALL_TABLE_H

#include "report/common/groups.h"
#include "table/sheet.h"

enum call_order {
    ORDER_WORK_FIRST, /* then by total time */
    ORDER_TOTAL,
    ORDER_MEAN,
    ORDER_MIN,
    ORDER_P50,
    ORDER_P99,
    ORDER_MAX,
    ORDER_CALLS,
    ORDER_ERRORS,
    ORDER_NAME,
    ORDER_FIRST_USE,
};

/* The key is what follows -S, or null. */
bool call_order_parse(const char *key, enum call_order *order, struct error *error);

/* At most `rows` rows for each group, or all if that is 0. */
struct table *call_table_add(struct sheet *sheet, struct groups *groups, enum call_order order,
                             size_t rows, bool any_fast);

/* An error that has no name is given its number. */
const char *call_table_errno_name(int number, char room[PART_NAME_SIZE]);

#endif
