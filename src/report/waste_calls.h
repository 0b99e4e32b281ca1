/* Counts one call towards the rules of waste. */
#ifndef REPORT_WASTE_CALLS_H
#define REPORT_WASTE_CALLS_H

#include "report/waste.h"

void waste_calls_add(struct waste *waste, struct habits *habits,
                     const struct observation *observation);

#endif
