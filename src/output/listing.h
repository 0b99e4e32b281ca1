/* The listing: a line of text or JSON for each call, signal and exit that it is given. */
#ifndef OUTPUT_LISTING_H
#define OUTPUT_LISTING_H

#include "abi/call.h"
#include "base/writer.h"
#include "model/model.h"
#include "sink/selection.h"

enum timestamps {
    TIMESTAMPS_NONE,
    TIMESTAMPS_SECONDS,      /* --timestamps */
    TIMESTAMPS_MICROSECONDS, /* -tt */
    TIMESTAMPS_EPOCH,        /* -ttt */
};

struct listing_options {
    const struct selection *verbose; /* -v */
    uint32_t string_limit;           /* -s */
    enum timestamps timestamps;
    bool durations;  /* -T */
    bool always_pid; /* -f */
    bool to_file;    /* with -f, "PID " then stands for "[pid PID] " */
    bool paths;      /* -y */
    bool json;
    bool color;
};

struct listing;

struct listing *listing_create(const struct listing_options *options, struct writer *out);
void listing_free(struct listing *listing);

/* Takes any event, once the model has applied it. */
void listing_show(struct listing *listing, const struct event *event, const struct model *model,
                  const struct task *task);

#endif
