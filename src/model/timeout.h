/* The timeout that a call was given as an argument. */
#ifndef MODEL_TIMEOUT_H
#define MODEL_TIMEOUT_H

#include "abi/call.h"
#include "event/evidence.h"

/* False if it has none, or that cannot be read. Some calls take a time of their clock instead. */
bool timeout_of_call(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence, uint64_t *nanoseconds);

#endif
