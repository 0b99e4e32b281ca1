/* The CPU's own events, as libpfm4 names them. Relocating the library's tables takes longer than
 * tracing a small command, so it is loaded only when such a name is asked for. */
#ifndef OS_PERF_PERF_LIBRARY_H
#define OS_PERF_PERF_LIBRARY_H

#include "os/perf/perf.h"

/* Sets the type, the configs and the modes. The fault is set only if the library is of no use here.
 */
bool perf_library_encode(const char *name, struct perf_event_attr *attr, struct error *fault);

/* Appends the events of this CPU, as EVENT or EVENT:MASK, each ended by a NUL. */
bool perf_library_add_names(struct buffer *names, struct error *fault);

#endif
