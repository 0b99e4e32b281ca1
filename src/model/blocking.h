/* Whether a call that usually works has waited for somebody else: a peer, a typist, the holder of a
 * lock. The kernel does not say, so this goes by the call, its files and its time. */
#ifndef MODEL_BLOCKING_H
#define MODEL_BLOCKING_H

#include "abi/call.h"

/* Of fcntl. */
bool blocking_command_waits(uint32_t command);

bool blocking_seen_in(const struct event_call *call, const struct call_row *row);

#endif
