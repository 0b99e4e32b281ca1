/* An interpreter's frames can be read only at a stop, and perf events make none. The sampler is
 * chosen before a command runs, so this goes by names. */
#ifndef TRACER_SAMPLING_INTERPRETED_H
#define TRACER_SAMPLING_INTERPRETED_H

#include "tracer/live.h"

/* Whether the command, or a process that is to be attached to, seems to be an interpreter. */
bool interpreted_is_likely(const struct live_options *options);

#endif
