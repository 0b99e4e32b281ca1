/* What the files of this folder share. */
#ifndef TRACER_OPERATIONS_STATE_H
#define TRACER_OPERATIONS_STATE_H

#include "tracer/core/trace.h"

struct operations {
    struct trace *trace;
    struct queues *all;
    uint64_t next_look;
    uint64_t look_period;
    uint64_t mapped_bytes;         /* that may have been touched */
    uint64_t written_mapped_bytes; /* those of them that may have been written */
};

#endif
