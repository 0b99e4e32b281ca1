/* The members that every event of the Trace Event Format has. */
#ifndef OUTPUT_PERFETTO_EVENT_H
#define OUTPUT_PERFETTO_EVENT_H

#include "base/buffer.h"

void trace_event_open(struct buffer *out, const char *phase, const char *name, int32_t pid,
                      int32_t tid, uint64_t time_ns);
/* In microseconds, to the nanosecond. */
void trace_event_add_time(struct buffer *out, const char *key, uint64_t nanoseconds);
/* Closes its "args" too. */
void trace_event_close(struct buffer *out);
/* The same, where no listing adds the newline. */
void trace_event_end_line(struct buffer *out);

#endif
