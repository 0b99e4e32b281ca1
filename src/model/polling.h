/* Waits that ended because their time ran out, by family. */
#ifndef MODEL_POLLING_H
#define MODEL_POLLING_H

#include "abi/call.h"
#include "event/evidence.h"

/* Asks for all that telling a timeout will need of the phase that the evidence is capturing. */
void polling_capture(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence);

#endif
