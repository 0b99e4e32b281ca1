/* Holds back what the command and sctrace write to the terminal while the live view is on it.
 *
 * They get a pseudo-terminal in its place. A process of its own, the keeper, empties that into a
 * nameless file, so no writer waits for the viewer, and later passes everything on. It stays for as
 * long as there is a writer, and restores the terminal if the viewer dies without doing so. */
#ifndef UI_SPOOL_H
#define UI_SPOOL_H

#include "base/buffer.h"

#include <stdbool.h>

struct spool {
    int terminal;
    int master;
    int slave;
    int file;
    int keeper; /* a socket */
    int alarm;  /* readable once the file has no more room; writers then wait for a release */
};

/* It begins by holding. `farewell` is what takes the view off the terminal. Sets errno on failure.
 */
bool spool_open(struct spool *spool, int terminal, const struct buffer *farewell);

/* After a fork, in the writer: replaces each standard descriptor that is this terminal. */
void spool_become_writer(const struct spool *spool);
void spool_become_viewer(const struct spool *spool);

/* To be called before the view is shown. */
void spool_hold(const struct spool *spool);
/* Once it is hidden. Returns when all that was held has been passed on. */
void spool_release(const struct spool *spool);
/* The same, but the keeper hides the view. A signal handler may call this. */
void spool_rescue(int keeper);

void spool_copy_size(const struct spool *spool);
/* Passes on a line that was typed. Returns false if the terminal has gone. */
bool spool_forward_input(const struct spool *spool);

/* How many bytes have been held in all, and the last of them. */
uint64_t spool_size(const struct spool *spool);
void spool_read_end(const struct spool *spool, struct buffer *end);

#endif
