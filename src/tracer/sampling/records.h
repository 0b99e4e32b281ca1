/* Turns the records in the rings into events. */
#ifndef TRACER_SAMPLING_RECORDS_H
#define TRACER_SAMPLING_RECORDS_H

#include "tracer/sampling/state.h"

void records_drain(struct profiler *profiler, uint64_t until);

#endif
