/* What a call of the stat family saw, boiled down to a number that changes when the file does. */
#ifndef MODEL_VERSION_H
#define MODEL_VERSION_H

#include "abi/call.h"
#include "event/evidence.h"

/* From the inode, size and time of modification. 0 if the call does not tell. */
uint64_t version_seen(const struct event_call *call, const struct call_row *row,
                      struct evidence *evidence);

#endif
