/* The loop that waits for stops, serves them, and does what is due at certain times. */
#ifndef SOURCE_LIVE_LOOP_H
#define SOURCE_LIVE_LOOP_H

#include "source/live/trace.h"

/* Until the tracees are gone or it is time to leave them. The last events are left queued. */
void loop_trace(struct trace *trace);

/* Until the tracees are gone. Reports nothing, and heeds no signal. */
void loop_serve_survivors(struct trace *trace);

#endif
