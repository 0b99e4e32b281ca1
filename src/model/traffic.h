/* The bytes that a call really moved, and the files at their ends. */
#ifndef MODEL_TRAFFIC_H
#define MODEL_TRAFFIC_H

#include "abi/call.h"
#include "event/evidence.h"

/* Asks for all that counting bytes will need of the phase that the evidence is capturing. */
void traffic_capture(const struct event_call *call, const struct call_row *row,
                     struct evidence *evidence);

#endif
