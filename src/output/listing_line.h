/* What the two forms of the listing share. Each adds one line, without its newline. */
#ifndef OUTPUT_LISTING_LINE_H
#define OUTPUT_LISTING_LINE_H

#include "decode/walk.h"
#include "output/listing.h"

/* Working out the time of day is slow, and the answer holds for a second. */
struct wall_clock {
    uint64_t second;
    char text[sizeof "00:00:00"];
};

struct listing_line {
    const struct listing_options *options;
    const struct event *event;
    const struct model *model;
    const struct task *task;
    struct emitter *emitter;
    struct wall_clock *clock;
    struct walk *walk; /* of a call, ready to start on its arguments */
    uint64_t time_ns;  /* for a call, when it began */
};

void listing_add_text(const struct listing_line *line);
void listing_add_json(const struct listing_line *line);

#endif
