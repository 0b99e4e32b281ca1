/* One limit of --budget. */
#ifndef REPORT_BUDGET_H
#define REPORT_BUDGET_H

#include "report/scoring.h"

struct budget {
    char *name;
    struct selection *calls; /* those whose count is limited; or null, for the key */
    enum score_key key;
    uint64_t limit;
};

#endif
