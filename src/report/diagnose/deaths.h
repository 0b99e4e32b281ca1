/* The processes that a signal has killed, with what sent it. */
#ifndef REPORT_DIAGNOSE_DEATHS_H
#define REPORT_DIAGNOSE_DEATHS_H

#include "report/common/input.h"
#include "report/common/keyed_table.h"

/* Zeroed, it is empty and ready. */
struct deaths {
    struct keyed_table by_name; /* and by signal */
};

void deaths_free(struct deaths *deaths);
void deaths_observe(struct deaths *deaths, const struct observation *observation);
/* Crashes come first. */
void deaths_add_table(struct deaths *deaths, const struct report_options *options,
                      struct sheet *sheet);

#endif
