/* What each thread did when, for the page, in bounded memory.
 *
 * A thread's calls are kept as stretches. At first each call is one. Whenever there are too many,
 * neighbours are merged, so counts and times stay exact and only their places get coarser. A
 * stretch keeps the line of its longest call. */
#ifndef OUTPUT_TIMELINE_H
#define OUTPUT_TIMELINE_H

#include "output/listing.h"

enum { TIMELINE_MAX_LANES = 4000, TIMELINE_MAX_STRETCHES = 16000, TIMELINE_MAX_SIGNALS = 2000 };

struct timeline;

struct timeline *timeline_create(const struct listing_options *options);
void timeline_free(struct timeline *timeline);

/* Takes any event that the filters pass, once the model has applied it. */
void timeline_add(struct timeline *timeline, const struct event *event, const struct model *model,
                  const struct task *task);

/* Adds the member "timeline", which page/data.d.ts describes. */
void timeline_add_json(const struct timeline *timeline, const struct model *model,
                       struct buffer *out);

#endif
