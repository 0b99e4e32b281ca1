/* Turns the records in the rings into events. */
#ifndef SOURCE_METER_RECORDS_H
#define SOURCE_METER_RECORDS_H

#include "source/meter/state.h"

void records_drain(struct trace *trace, uint64_t until);

#endif
