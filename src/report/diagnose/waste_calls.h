/* Counts one call towards the rules of waste. */
#ifndef REPORT_DIAGNOSE_WASTE_CALLS_H
#define REPORT_DIAGNOSE_WASTE_CALLS_H

#include "report/diagnose/waste.h"

void waste_calls_add(struct waste *waste, struct file_usage *usage,
                     const struct observation *observation);

#endif
