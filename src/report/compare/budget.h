/* One limit of --budget. */
#ifndef REPORT_COMPARE_BUDGET_H
#define REPORT_COMPARE_BUDGET_H

#include "report/common/scoring.h"

struct budget {
    char *name;
    struct selection *calls; /* those whose count is limited; or null, for the key */
    enum score_key key;
    uint64_t limit;
};

#endif
