/* A line on standard error that shows a long run to be alive. It is drawn only on a terminal, and
 * only while sctrace is in the foreground. A zeroed one shows nothing. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "cli/options.h"

struct progress {
    bool enabled;
    bool beside_command; /* which shares the terminal */
    size_t width;        /* of what is on the screen */
    uint64_t next_ns;
    uint64_t calls;
    uint64_t samples;
    uint8_t terminals; /* a bit for each standard descriptor that is one */
};

/* It stays disabled if other output will go to the terminal meanwhile. */
void progress_init(struct progress *progress, const struct options *options, uint32_t wants);

/* Of a live trace, which must send an EVENT_CLOCK now and then. */
void progress_observe(struct progress *progress, const struct event *event);

/* Of a replay. The total is 0 if it is not known. */
void progress_show_reading(struct progress *progress, uint64_t done, uint64_t total);

/* Before anything else is written to the terminal. */
void progress_clear(struct progress *progress);

#endif
