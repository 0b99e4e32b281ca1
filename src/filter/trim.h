/* Takes out of a stream every byte of the program's that no view of it would use, before it is
 * recorded.
 *
 * A source copies more than is shown: whole structures with their padding, lists whose length it
 * cannot know, buffers that the kernel filled only in part. So the listing's walk and the models
 * that read memory are run on each call, on evidence that marks the bytes they use. What they do
 * not use is dropped or zeroed, as are registers that are no arguments of the call. */
#ifndef FILTER_TRIM_H
#define FILTER_TRIM_H

#include "filter/detail.h"

struct trim;

/* The stream's start tells how deep its listing goes, and `string_limit` may lower that. `dumps`
 * says of which descriptors all data is kept. */
struct trim *trim_create(uint32_t string_limit, const struct detail *dumps);
void trim_free(struct trim *trim);

/* The first event is EVENT_START. The result is valid until the next call. */
const struct event *trim_event(struct trim *trim, const struct event *event);

#endif
