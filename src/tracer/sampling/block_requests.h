/* Each block request from its queue to its completion, from the block tracepoints. */
#ifndef TRACER_SAMPLING_BLOCK_REQUESTS_H
#define TRACER_SAMPLING_BLOCK_REQUESTS_H

#include "tracer/sampling/state.h"

bool block_requests_open(struct profiler *profiler, struct error *reason);
/* Those that are under way. These two take null. */
void block_requests_forget(struct block_requests *requests);
void block_requests_free(struct block_requests *requests);

#endif
