/* The way from the process that has the events to the one that draws them.
 *
 * It is a mailbox in shared memory. A live trace never waits for it: while the last snapshot has
 * not been taken, no other is made. A replay does wait, and so plays at the viewer's pace. */
#ifndef UI_FEED_H
#define UI_FEED_H

#include "base/buffer.h"

#include <stdbool.h>

enum { FEED_CAPACITY = 16 << 20 };

struct feed;

/* Before the fork. Null, with errno, on failure. */
struct feed *feed_create(void);
/* After it, on each side. */
void feed_become_sender(struct feed *feed);
void feed_become_viewer(struct feed *feed);
void feed_free(struct feed *feed);

/* The sender's side. There is always room for the last snapshot. */
bool feed_has_room(struct feed *feed, bool waits);
void feed_send(struct feed *feed, const struct buffer *snapshot, bool last);
bool feed_is_abandoned(const struct feed *feed);

/* The viewer's side. The descriptor becomes readable when a snapshot is sent, and is -1 once no
 * more can be. */
int feed_descriptor(const struct feed *feed);
void feed_acknowledge(struct feed *feed);
/* The next snapshot, which stays until it is dropped; or null. */
const void *feed_peek(const struct feed *feed);
bool feed_has_last(const struct feed *feed);
void feed_drop(struct feed *feed);
void feed_abandon(struct feed *feed);

#endif
