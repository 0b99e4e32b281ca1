/* The first event of a stream, and its properties. */
#ifndef EVENT_START_H
#define EVENT_START_H

#include "base/buffer.h"
#include "sctrace/event.h"

#define PROPERTY_EXECNAME "execname" /* what the score block calls the program */
#define PROPERTY_CALLS "calls"       /* the selection, from selection_describe */
#define PROPERTY_VERBOSE "verbose"   /* likewise, the calls captured with whole structures */
#define PROPERTY_EXEC "exec" /* "arguments" or "environment": how far exec's lists are whole */
#define PROPERTY_FUNCTIONS "functions" /* what --funcs asked for, if anything */
#define PROPERTY_COUNTERS "counters"   /* likewise */
#define PROPERTY_PORTS "ports" /* those on which TCP listened when we attached, with commas */
#define PROPERTY_UDP_PORTS "udp_ports" /* likewise, those that UDP had bound to one address */
#define PROPERTY_TRACER "tracer"       /* the id of the process that traced */
#define PROPERTY_EXCERPT "excerpt"     /* "last" or "first": the stream is that part of a run */

void start_add_property(struct buffer *properties, const char *key, const char *value);

/* Null if there is none. */
const char *start_property(const struct event_start *start, const char *key);

/* The length of the ticks in which the kernel accounts CPU time. */
uint64_t start_tick_ns(const struct event_start *start);

const char *engine_name(enum engine engine);

#endif
