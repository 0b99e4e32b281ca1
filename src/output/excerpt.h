/* The last events of a stream, in bounded memory, for --keep-last.
 *
 * What it gives back is a stream of its own, as if a trace had attached at the moment when the last
 * dropped event was over. It begins with the tasks that were alive then and a gap that says so, and
 * defines just those frames and stacks that its events name. */
#ifndef OUTPUT_EXCERPT_H
#define OUTPUT_EXCERPT_H

#include "output/recorder.h"

#include <stdbool.h>

struct excerpt;

/* The events that are kept would take at most this many bytes of a recording. */
struct excerpt *excerpt_create(uint64_t limit);
void excerpt_free(struct excerpt *excerpt);

/* Takes each event of a sound stream. */
void excerpt_add(struct excerpt *excerpt, const struct event *event);

/* Gives the recorder a whole stream. More may be added afterwards. */
void excerpt_write(const struct excerpt *excerpt, struct recorder *recorder);

#endif
