/* One or more recordings, read as one stream in the order of real time.
 *
 * The stream starts when the earliest run did. Each task's serial tells which recording it is from
 * (serial_run), and what several of them define alike, such as a stack, gets one id. */
#ifndef SOURCE_REPLAY_MERGE_H
#define SOURCE_REPLAY_MERGE_H

#include "source/replay/replay.h"

#include <stddef.h>

struct merge;

/* Null if one cannot be opened, or if they hold different things. The paths must outlive it. */
struct merge *merge_open(const char *const *paths, size_t count, struct error *error);

/* As replay_next, but REPLAY_CUT_OFF is of one recording, and the stream goes on. */
enum replay_status merge_next(struct merge *merge, const struct event **event, struct error *error);

/* The recording that the last event came from. */
const char *merge_current_path(const struct merge *merge);
/* One that is known to hold only a part of its run, or null. */
const char *merge_partial_path(const struct merge *merge);
/* How many bytes have been read, and how many there are: 0 if that is not known. */
void merge_progress(const struct merge *merge, uint64_t *done, uint64_t *total);

void merge_close(struct merge *merge);

#endif
