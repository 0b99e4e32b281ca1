/* Puts in the breakpoints that an object's plan asks for, and those in what its IFUNCs choose. */
#ifndef TRACER_FUNCTIONS_PLANTING_H
#define TRACER_FUNCTIONS_PLANTING_H

#include "tracer/functions/state.h"

void planting_add_text(struct trace *trace, struct image *image, const struct text *text);

/* An IFUNC has chosen the code at this address. */
void planting_bind(struct trace *trace, struct image *image, struct func_probe *probe,
                   uint64_t address);
/* Reads from their callers what the IFUNCs of the newest texts chose before they had breakpoints.
 */
void planting_read_bindings(struct trace *trace, struct image *image, size_t first_new, pid_t tid,
                            const struct maps *maps);

#endif
