/* --perfetto: the run in the Trace Event Format, written as it goes, with one event a line. */
#ifndef OUTPUT_PERFETTO_H
#define OUTPUT_PERFETTO_H

#include "output/listing.h"

enum { PERFETTO_WANTS = WANT_CALLS | WANT_ARGUMENTS | WANT_TRAFFIC | WANT_PATHS };

struct perfetto;

/* The options say how much of each argument is shown. */
struct perfetto *perfetto_create(const struct listing_options *options, struct writer *out);
/* Takes any event that the filters pass, once the model has applied it. */
void perfetto_add(struct perfetto *perfetto, const struct event *event, const struct model *model,
                  const struct task *task);
/* Ends the document, if it was begun, and frees the rest. */
void perfetto_close(struct perfetto *perfetto, const struct model *model);

#endif
