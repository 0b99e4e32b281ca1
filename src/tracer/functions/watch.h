/* The few system calls that must stop a program that otherwise runs free between breakpoints. With
 * no filter to catch them, they get breakpoints too, wherever the code shows their numbers. */
#ifndef TRACER_FUNCTIONS_WATCH_H
#define TRACER_FUNCTIONS_WATCH_H

#include "tracer/functions/state.h"

/* Adds the address, as a uint64_t, of each place in the mapping that may make one. */
void watch_find_sites(struct object *object, const struct image *image,
                      const struct mapping *mapping, struct u64_vector *sites);

/* Whether this use of the call must be followed to its exit. */
bool watch_is_needed(const struct image *image, const struct event_call *call);
/* Whether it closes the memory of the process, and of its children, to us. */
bool watch_closes_memory(const struct event_call *call);

#endif
